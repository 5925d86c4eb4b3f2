#include "ops/pointwise/family.h"

#include "base/array.h"
#include "base/text.h"
#include "base/walk.h"

/* A call's arguments, fetched once: on tiny tensors that costs more than the arithmetic. The first
 * is always a tensor. */
typedef struct {
  const vc_pointwise *op;
  int count;
  int operand_count; /* those that take part in promotion */
  vc_value items[VC_FORMULA_INPUTS];
} arguments;

static inline void read_arguments(arguments *args, const vc_call *call) {
  args->op = vc_op_data(call);
  args->count = vc_arg_count(call);
  if (args->op->variant) {
    args->op = args->op->variant(call);
    args->count--;
  }
  args->operand_count = args->count - (args->op->unscaled != VC_NO_FORMULA);
  args->items[0] = vc_arg(call, 0);
  for (int i = 1; i < args->count; i++)
    args->items[i] = vc_arg(call, i);
}

static inline vc_dtype computing_dtype(const arguments *args) {
  vc_dtype dtype = args->op->typing == VC_TYPING_FLOATING ? VC_F32 : VC_BOOL;
  for (int i = 0; i < args->operand_count; i++) {
    const vc_value *arg = &args->items[i];
    dtype = arg->kind == VC_VALUE_TENSOR ? vc_promote(dtype, vc_dtype_of(arg->tensor))
                                         : vc_promote_scalar(dtype, *arg);
  }
  return dtype == VC_BOOL && args->op->typing == VC_TYPING_COUNTING ? VC_I64 : dtype;
}

static void check_alpha(vc_ctx *c, const vc_scalar *alpha, vc_dtype dtype) {
  if (alpha->kind == VC_VALUE_BOOL && dtype != VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT, "alpha may be a bool only if the result is, and that is %s",
            vc_dtype_name(dtype));
  if (alpha->kind == VC_VALUE_REAL && vc_dtype_is_discrete(dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "alpha may be a float only if the result is, and that is %s",
            vc_dtype_name(dtype));
}

static inline vc_dtype check_result_dtype(vc_ctx *c, const vc_call *call, const arguments *args) {
  vc_typing typing = args->op->typing;
  for (int i = 0; typing == VC_TYPING_NUMBERS && i < args->operand_count; i++)
    if (args->items[i].kind == VC_VALUE_TENSOR)
      vc_require_dtype(call, i, VC_NUMBERS);
  vc_dtype dtype = typing == VC_TYPING_PREDICATE ? VC_BOOL : computing_dtype(args);
  if (vc_dtype_in(dtype, args->op->refuses))
    vc_fail(c, VC_ERROR_ARGUMENT, "it is not defined for %s", vc_dtype_name(dtype));
  if (args->operand_count < args->count)
    check_alpha(c, &args->items[args->operand_count], dtype);
  return dtype;
}

static inline vc_ints broadcast_shape(vc_ctx *c, const arguments *args) {
  vc_ints shape = vc_shape(args->items[0].tensor);
  for (int i = 1; i < args->operand_count; i++) {
    if (args->items[i].kind != VC_VALUE_TENSOR)
      continue;
    vc_ints other = vc_shape(args->items[i].tensor);
    if (!vc_ints_equal(shape, other))
      shape = vc_broadcast_shapes(c, shape, other);
  }
  return shape;
}

void vc_infer_pointwise(vc_ctx *c, vc_call *call) {
  arguments args;
  read_arguments(&args, call);
  vc_dtype dtype = check_result_dtype(c, call, &args);
  vc_declare_result(call, dtype, broadcast_shape(c, &args));
}

void vc_infer_overwrite(vc_ctx *c, vc_call *call, vc_ints shape) {
  vc_ints own = vc_shape(vc_tensor_arg(call, 0));
  vc_ints result = vc_broadcast_shapes(c, own, shape);
  if (!vc_ints_equal(result, own))
    vc_fail(c, VC_ERROR_ARGUMENT, "self cannot hold a result of shape %s",
            vc_spell_ints(result).text);
  vc_infer_like_first(c, call);
}

void vc_infer_pointwise_in_place(vc_ctx *c, vc_call *call) {
  arguments args;
  read_arguments(&args, call);
  vc_dtype result = check_result_dtype(c, call, &args);
  vc_dtype self = vc_dtype_of(args.items[0].tensor);
  if (vc_dtype_table[result].category > vc_dtype_table[self].category)
    vc_fail(c, VC_ERROR_ARGUMENT, "self cannot hold a result of dtype %s", vc_dtype_name(result));
  vc_infer_overwrite(c, call, broadcast_shape(c, &args));
}

/* A Scalar as an array of rank 0. */
typedef struct {
  vc_array array;
  vc_element element;
} boxed_scalar;

static inline const vc_array *input_array(vc_ctx *c, const vc_value *arg, vc_dtype dtype,
                                          boxed_scalar *box) {
  if (arg->kind == VC_VALUE_TENSOR)
    return vc_array_of(c, arg->tensor);
  vc_array_init(&box->array, &box->element, dtype, VC_NO_INTS);
  vc_store_scalar(&box->element, dtype, *arg);
  return &box->array;
}

static bool is_one(const vc_scalar *scalar) {
  return scalar->kind == VC_VALUE_REAL ? scalar->real == 1 : scalar->integer == 1;
}

static inline vc_loop loop_in(const arguments *args, vc_dtype dtype) {
  bool drops_alpha = args->operand_count < args->count && is_one(&args->items[args->operand_count]);
  return (vc_loop){.formula = drops_alpha ? args->op->unscaled : args->op->formula,
                   .dtype = dtype,
                   .input_count = args->count - drops_alpha};
}

vc_loop vc_loop_of_call(const vc_call *call) {
  arguments args;
  read_arguments(&args, call);
  return loop_in(&args, computing_dtype(&args));
}

void vc_pointwise_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  arguments args;
  read_arguments(&args, call);
  const vc_pointwise *op = args.op;

  bool is_in_place = out[0] == args.items[0].tensor;
  const vc_array *result = vc_array_of(c, out[0]);
  vc_loop loop =
      loop_in(&args, is_in_place || op->typing == VC_TYPING_PREDICATE ? computing_dtype(&args)
                                                                      : result->dtype);
  vc_mapping mapping = {
      .formula = loop.formula,
      .dtype = loop.dtype,
      .costly = op->costly,
      .count = 1 + loop.input_count,
      .operands = {result},
  };
  boxed_scalar boxes[VC_FORMULA_INPUTS];
  for (int i = 0; i < mapping.count - 1; i++)
    mapping.operands[1 + i] = input_array(c, &args.items[i], mapping.dtype, &boxes[i]);
  if (is_in_place)
    vc_map_in_place(c, &mapping);
  else
    vc_map(c, &mapping);
}

typedef struct {
  const vc_pointwise *op;
  vc_dtype dtype;
  int input_count;
  const vc_array *operands[1 + VC_FORMULA_INPUTS];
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
  arguments args;
  read_arguments(&args, call);
  /* In place, nothing is overwritten until all has been read. */
  vc_tensor *result =
      out[0] == args.items[0].tensor ? vc_empty(c, vc_dtype_of(out[0]), vc_shape(out[0])) : out[0];
  if (vc_failed(c))
    return;
  reference_job job = {args.op, computing_dtype(&args), args.count, {vc_array_of(c, result)}};
  boxed_scalar boxes[VC_FORMULA_INPUTS];
  for (int i = 0; i < job.input_count; i++)
    job.operands[1 + i] = input_array(c, &args.items[i], job.dtype, &boxes[i]);
  vc_walk walk;
  vc_walk_init(&walk, job.operands, 1 + job.input_count);
  vc_walk_rows(&walk, 0, walk.count, reference_row, &job);
  if (result != out[0])
    vc_array_copy(vc_array_of(c, out[0]), job.operands[0]);
}
