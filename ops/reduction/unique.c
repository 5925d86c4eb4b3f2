/* unique: the distinct elements, in rising order. No NaN equals another. */
#include "ops/idioms.h"
#include "ops/reduction/reduction.h"

static void infer_unique(vc_ctx *c, vc_call *call) { vc_declare_data_dependent(call); }

/* Whether each element of a sorted vector differs from the one before. */
static vc_tensor *run_starts(vc_ctx *c, vc_tensor *sorted) {
  int64_t count = vc_count(sorted);
  vc_tensor *repeats =
      vc_eq(c, vc_slice(c, sorted, 0, 1, count, 1), vc_slice(c, sorted, 0, 0, -1, 1));
  vc_tensor *first = vc_full(c, VC_INTS(count > 0), vc_bool(true), VC_BOOL);
  return vc_cat(c, VC_TENSORS(first, vc_logical_not(c, repeats)), 0);
}

/* A vector of `length` in which element i is the sum of the terms whose index is i. */
static vc_tensor *sum_by_index(vc_ctx *c, int64_t length, vc_tensor *index, vc_tensor *terms) {
  vc_tensor *zeros = vc_full(c, VC_INTS(length), vc_int(0), vc_dtype_of(terms));
  return vc_scatter_add(c, zeros, 0, index, terms);
}

static void unique_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_indexed sorted = vc_sort(c, vc_flattened(c, self), 0, false);
  vc_tensor *starts = run_starts(c, sorted.values);
  vc_tensor *runs = vc_add_scalar(c, vc_cumsum(c, starts, 0), vc_int(-1));
  out[0] = vc_index_select(c, sorted.values, 0, vc_flattened(c, vc_nonzero(c, starts)));
  out[1] =
      vc_bool_arg(call, 2)
          ? vc_reshape(c, sum_by_index(c, vc_count(self), sorted.indices, runs), vc_shape(self))
          : vc_empty(c, VC_I64, VC_INTS(0));
  out[2] = vc_bool_arg(call, 3) ? sum_by_index(c, vc_count(out[0]), runs,
                                               vc_full(c, vc_shape(runs), vc_int(1), VC_I64))
                                : vc_empty(c, VC_I64, VC_INTS(0));
}

/* Equal elements share the derivative, as they do in amax. */
static void jvp_unique(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_distinct distinct = vc_unique(c, vc_tensor_arg(call, 0));
  vc_tensor *sums = sum_by_index(c, vc_count(distinct.values), vc_flattened(c, distinct.inverse),
                                 vc_flattened(c, vc_tangent_arg(call, 0)));
  out[0] = vc_div(c, sums, distinct.counts);
}

const vc_op vc_unique_op = {
    .schema = "vc::unique(Tensor self, bool sorted=True, bool return_inverse=False, "
              "bool return_counts=False) -> (Tensor values, Tensor inverse, Tensor counts)",
    .infer = infer_unique,
    .kernel = unique_kernel,
    .jvp = jvp_unique,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4] distinct", "i32[2, 5] range(0, 3), False, True, True",
                          "[], return_inverse=True", "[0, 3], True, True, True"),
};

vc_distinct vc_unique(vc_ctx *c, vc_tensor *self) {
  vc_tensors results = vc_apply_all(
      c, &vc_unique_op, VC_ARGS(vc_operand(self), vc_bool(true), vc_bool(true), vc_bool(true)));
  return (vc_distinct){results.items[0], results.items[1], results.items[2]};
}
