#include "ops/pointwise/family.h"

#include "base/array.h"
#include "base/text.h"
#include "base/walk.h"
#include "ops/pointwise/map.h"

/* The arguments that take part in promotion. */
static int operand_count(const vc_call *call, const vc_pointwise *op) {
  return vc_arg_count(call) - (op->unscaled != VC_NO_FORMULA);
}

static vc_dtype computing_dtype(const vc_call *call, const vc_pointwise *op) {
  vc_dtype dtype = op->typing == VC_TYPING_FLOATING ? VC_F32 : VC_BOOL;
  for (int i = 0, count = operand_count(call, op); i < count; i++) {
    vc_value arg = vc_arg(call, i);
    dtype = arg.kind == VC_VALUE_TENSOR ? vc_promote(dtype, vc_dtype_of(arg.tensor))
                                        : vc_promote_scalar(dtype, arg);
  }
  return dtype == VC_BOOL && op->typing == VC_TYPING_COUNTING ? VC_I64 : dtype;
}

static void check_alpha(vc_ctx *c, vc_scalar alpha, vc_dtype dtype) {
  if (alpha.kind == VC_VALUE_BOOL && dtype != VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT, "alpha may be a bool only if the result is, and that is %s",
            vc_dtype_name(dtype));
  if (alpha.kind == VC_VALUE_REAL && vc_dtype_is_discrete(dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "alpha may be a float only if the result is, and that is %s",
            vc_dtype_name(dtype));
}

static vc_dtype check_result_dtype(vc_ctx *c, const vc_call *call) {
  const vc_pointwise *op = vc_op_data(call);
  if (op->typing == VC_TYPING_PREDICATE)
    return VC_BOOL;
  for (int i = 0; op->typing == VC_TYPING_NUMBERS && i < operand_count(call, op); i++)
    if (vc_arg(call, i).kind == VC_VALUE_TENSOR)
      vc_require_dtype(call, i, VC_NUMBERS);
  vc_dtype dtype = computing_dtype(call, op);
  if (op->unscaled != VC_NO_FORMULA)
    check_alpha(c, vc_arg(call, operand_count(call, op)), dtype);
  return dtype;
}

static vc_ints broadcast_shape(vc_ctx *c, const vc_call *call) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  for (int i = 1, count = vc_arg_count(call); i < count; i++) {
    vc_value arg = vc_arg(call, i);
    if (arg.kind == VC_VALUE_TENSOR)
      shape = vc_broadcast_shapes(c, shape, vc_shape(arg.tensor));
  }
  return shape;
}

void vc_infer_pointwise(vc_ctx *c, vc_call *call) {
  vc_dtype dtype = check_result_dtype(c, call);
  vc_declare_result(call, dtype, broadcast_shape(c, call));
}

void vc_require_broadcast_to_first(vc_ctx *c, const vc_call *call) {
  vc_ints shape = broadcast_shape(c, call);
  if (!vc_ints_equal(shape, vc_shape(vc_tensor_arg(call, 0))))
    vc_fail(c, VC_ERROR_ARGUMENT, "self cannot hold a result of shape %s",
            vc_spell_ints(shape).text);
}

void vc_infer_pointwise_in_place(vc_ctx *c, vc_call *call) {
  vc_dtype result = check_result_dtype(c, call);
  vc_dtype self = vc_dtype_of(vc_tensor_arg(call, 0));
  if (vc_dtype_table[result].category > vc_dtype_table[self].category)
    vc_fail(c, VC_ERROR_ARGUMENT, "self cannot hold a result of dtype %s", vc_dtype_name(result));
  vc_require_broadcast_to_first(c, call);
  vc_infer_like_first(c, call);
}

/* A Scalar as an array of rank 0. */
typedef struct {
  vc_array array;
  union {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
  } element;
} boxed_scalar;

static const vc_array *input_array(vc_ctx *c, vc_value arg, vc_dtype dtype, boxed_scalar *box) {
  if (arg.kind == VC_VALUE_TENSOR)
    return vc_array_of(c, arg.tensor);
  vc_array_init(&box->array, &box->element, dtype, VC_NO_INTS);
  if (arg.kind == VC_VALUE_REAL)
    vc_store_real(&box->element, dtype, arg.real);
  else
    vc_store_int(&box->element, dtype, arg.integer);
  return &box->array;
}

static bool is_in_place(const vc_call *call, vc_tensor **out) {
  return out[0] == vc_tensor_arg(call, 0);
}

void vc_pointwise_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_pointwise *op = vc_op_data(call);
  int input_count = vc_arg_count(call);
  vc_mapping mapping = {
      op->formula, computing_dtype(call, op), op->costly, 1, {vc_array_of(c, out[0])}};
  if (op->unscaled != VC_NO_FORMULA && vc_real_arg(call, input_count - 1) == 1) {
    mapping.formula = op->unscaled;
    input_count--;
  }
  boxed_scalar boxes[VC_FORMULA_INPUTS];
  for (int i = 0; i < input_count; i++)
    mapping.operands[mapping.count++] = input_array(c, vc_arg(call, i), mapping.dtype, &boxes[i]);
  if (is_in_place(call, out))
    vc_map_in_place(c, &mapping);
  else
    vc_map(c, &mapping);
}

typedef struct {
  const vc_pointwise *op;
  vc_dtype dtype;
  int input_count;
  const vc_array *operands[VC_WALK_OPERANDS];
} reference_job;

/* An input's value, once rounded to the dtype of the computation. */
static double promoted_real(const void *element, vc_dtype from, vc_dtype to) {
  if (to == VC_F64)
    return vc_load_real(element, from);
  return from == VC_I64 ? (float)vc_load_int(element, from) : (float)vc_load_real(element, from);
}

static void reference_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  const reference_job *job = user;
  bool is_discrete = vc_dtype_is_discrete(job->dtype);
  for (int64_t i = 0; i < count; i++) {
    int64_t integers[VC_FORMULA_INPUTS];
    double reals[VC_FORMULA_INPUTS];
    for (int k = 1; k <= job->input_count; k++) {
      const char *element = data[k] + i * steps[k];
      if (is_discrete)
        integers[k - 1] = vc_load_int(element, job->operands[k]->dtype);
      else
        reals[k - 1] = promoted_real(element, job->operands[k]->dtype, job->dtype);
    }
    if (is_discrete)
      vc_store_int(data[0] + i * steps[0], job->operands[0]->dtype, job->op->integer(integers));
    else
      vc_store_real(data[0] + i * steps[0], job->operands[0]->dtype, job->op->real(reals));
  }
}

void vc_pointwise_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_pointwise *op = vc_op_data(call);
  /* In place, nothing is overwritten until all has been read. */
  vc_tensor *result =
      is_in_place(call, out) ? vc_empty(c, vc_dtype_of(out[0]), vc_shape(out[0])) : out[0];
  if (vc_failed(c))
    return;
  reference_job job = {op, computing_dtype(call, op), vc_arg_count(call), {vc_array_of(c, result)}};
  boxed_scalar boxes[VC_FORMULA_INPUTS];
  for (int i = 0; i < job.input_count; i++)
    job.operands[1 + i] = input_array(c, vc_arg(call, i), job.dtype, &boxes[i]);
  vc_walk walk;
  vc_walk_init(&walk, job.operands, 1 + job.input_count);
  vc_walk_rows(&walk, 0, walk.count, reference_row, &job);
  if (result != out[0])
    vc_array_copy(vc_array_of(c, out[0]), job.operands[0]);
}
