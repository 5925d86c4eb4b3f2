/* A plugin as written for release 1.0. It has one of each thing that a table can list. */
#include <vmapcheck/vmapcheck.h>

static void cube_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS))
    vc_infer_like_first(c, call);
}

static void cube_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  for (int64_t i = 0; i < vc_array_count(x); i++) {
    double value = vc_read(x, i);
    vc_write(vc_array_of(c, out[0]), i, vc_real_arg(call, 1) * value * value * value);
  }
}

static void cube_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  out[0].value = vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(x.value), vc_arg(call, 1)));
  out[0].position = x.position;
}

static void cube_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *squares = vc_square(c, vc_tensor_arg(call, 0));
  vc_tensor *slopes = vc_mul_scalar(c, squares, vc_real(3 * vc_real_arg(call, 1)));
  out[0] = vc_mul(c, slopes, vc_tangent_arg(call, 0));
}

static const vc_op cube_op = {
    .schema = "old::cube(Tensor x, float scale=1.0) -> Tensor",
    .infer = cube_infer,
    .kernel = cube_kernel,
    .rule = cube_rule,
    .jvp = cube_jvp,
    .samples = VC_SAMPLES("[2, 3] nonzero", "f64: [], scale=0.5", "i64[2] -> not_floats"),
};

/* Its vmap is wrong, as the results and expectations of this folder record. */
static void identity(vc_foreign_call *call) { vc_foreign_return(call, vc_foreign_input(call, 0)); }

static const vc_foreign_op identity_op = {
    .schema = "old::identity(Tensor(a) x) -> Tensor(a)",
    .samples = VC_SAMPLES("[2]"),
    .run = identity,
    .dtypes = VC_DTYPE_BIT(VC_F32),
    .flags = VC_OP_EXACT | VC_FOREIGN_NO_NEGATIVE_STRIDES,
    .skip = "nesting, chunks",
};

VC_PLUGIN(.ops = VC_OPS(&cube_op), .rules = VC_RULES({"vc::neg", vc_rule_pointwise}),
          .derivatives = VC_DERIVATIVES({"vc::neg", vc_jvp_linear, NULL}),
          .foreign_ops = VC_FOREIGN_OPS(&identity_op));
