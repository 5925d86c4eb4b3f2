// Every macro of the public headers, as C++17 uses it.
#include <vmapcheck/vmapcheck.h>

namespace {

// The rows of x twice over: x of [n, ...] gives [2 * n, ...].
void twice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_cat(c, VC_TENSORS(x, x), 0);
}

void negate(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *) {
  out[0] = vc_apply(c, vc_find_op(c, "vc::mul.Scalar"), VC_ARGS(vc_operand(in[0]), vc_int(-1)));
}

// Minus the sum of x, by way of lists that outlive their statements.
void loss(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  auto column = VC_INTS(-1, sizeof(char));
  vc_vmap_options options{};
  options.in_dims = VC_DIMS(1);
  vc_tensor *x = vc_reshape(c, vc_tensor_arg(call, 0), column);
  vc_vmap(c, {negate, 1, 1, nullptr}, options, &x, out);
  out[0] = vc_sum(c, out[0], VC_NO_INTS, false);
}

// Its vmap is wrong: it leaves the batch axis where it was.
void identity(vc_foreign_call *call) { vc_foreign_return(call, vc_foreign_input(call, 0)); }

const vc_op twice_op = VC_FIELDS(vc_op, .schema = "cpp::twice(Tensor x) -> Tensor",
                                 .decompose = twice, .samples = VC_SAMPLES("[2, 3]", "[4]"));
const vc_op loss_op = VC_FIELDS(vc_op, .samples = VC_SAMPLES("[2, 3]"), .decompose = loss,
                                .schema = "cpp::loss(Tensor x) -> Tensor", );
const vc_foreign_op identity_op = VC_FIELDS(
    vc_foreign_op, .schema = "cpp::identity(Tensor(a) x) -> Tensor(a)",
    .samples = VC_SAMPLES("[2]"), .run = identity, .flags = VC_OP_EXACT | VC_FOREIGN_FIXED_SHAPES);

} // namespace

VC_PLUGIN(.ops = VC_OPS(&twice_op, &loss_op), .rules = VC_RULES({"vc::neg", vc_rule_pointwise}),
          .derivatives = VC_DERIVATIVES({"vc::neg", vc_jvp_linear, nullptr}),
          .foreign_ops = VC_FOREIGN_OPS(&identity_op));
