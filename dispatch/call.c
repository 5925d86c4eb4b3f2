/* A call's arguments and declared results. */
#include "dispatch/call.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "tensor/handle.h"

const vc_op *vc_call_op(const vc_call *call) { return call->entry->descriptor; }

const void *vc_op_data(const vc_call *call) { return call->entry->op.data; }

int vc_arg_count(const vc_call *call) { return call->entry->signature.argument_count; }

static bool require_arg(const vc_call *call, int index) {
  if (index >= 0 && index < vc_arg_count(call))
    return true;
  vc_fail(call->c, VC_ERROR_BAD_RULE, "there is no argument %d", index);
  return false;
}

const char *vc_arg_name(const vc_call *call, int index) {
  return require_arg(call, index) ? call->entry->signature.arguments[index].name : "";
}

vc_value vc_arg(const vc_call *call, int index) {
  return require_arg(call, index) ? call->args[index] : vc_none();
}

bool vc_has_arg(const vc_call *call, int index) {
  return vc_arg(call, index).kind != VC_VALUE_NONE;
}

/* None and a wrong type both give a value that reads as zero, NULL or the empty list. */
static const vc_value *typed_arg(const vc_call *call, int index, vc_value_kind kind,
                                 const char *type) {
  static const vc_value blank = {.kind = VC_VALUE_NONE, .ints = {NULL, 0}};
  if (!require_arg(call, index))
    return &blank;
  const vc_value *value = &call->args[index];
  if (value->kind == kind)
    return value;
  if (value->kind != VC_VALUE_NONE)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "argument %d, `%s`, is read as %s, which it is not", index,
            vc_arg_name(call, index), type);
  return &blank;
}

vc_tensor *vc_tensor_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_TENSOR, "a tensor")->tensor;
}

vc_tensors vc_tensors_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_TENSORS, "a list of tensors")->tensors;
}

const vc_array *vc_array_arg(const vc_call *call, int index) {
  return vc_array_of(call->c, vc_tensor_arg(call, index));
}

bool vc_bool_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_BOOL, "a bool")->integer != 0;
}

int64_t vc_int_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_INT, "an int")->integer;
}

double vc_real_arg(const vc_call *call, int index) {
  vc_value value = vc_arg(call, index);
  if (value.kind == VC_VALUE_INT || value.kind == VC_VALUE_BOOL)
    return (double)value.integer;
  return typed_arg(call, index, VC_VALUE_REAL, "a number")->real;
}

vc_ints vc_ints_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_INTS, "a list of ints")->ints;
}

const char *vc_text_arg(const vc_call *call, int index) {
  return typed_arg(call, index, VC_VALUE_TEXT, "text")->text;
}

vc_dtype vc_dtype_arg(const vc_call *call, int index) {
  int64_t dtype = vc_int_arg(call, index);
  return vc_require_runtime_dtype(call->c, dtype) ? (vc_dtype)dtype : VC_F32;
}

static int count_from_zero(const vc_call *call, int index, int64_t axis, int rank) {
  int span = rank > 0 ? rank : 1;
  if (axis >= -span && axis < span)
    return (int)(axis < 0 ? axis + span : axis);
  vc_fail(call->c, VC_ERROR_ARGUMENT, "axis %" PRId64 " of `%s` is outside the range %d to %d",
          axis, vc_arg_name(call, index), -span, span - 1);
  return 0;
}

int vc_axis_arg(const vc_call *call, int index, int rank) {
  return count_from_zero(call, index, vc_int_arg(call, index), rank);
}

vc_ints vc_axes_arg(const vc_call *call, int index, int rank) {
  vc_ints written = vc_ints_arg(call, index);
  int64_t *axes = vc_scratch(call->c, written.count, sizeof *axes);
  for (int i = 0; i < written.count && !vc_failed(call->c); i++) {
    axes[i] = count_from_zero(call, index, written.items[i], rank);
    for (int earlier = 0; earlier < i; earlier++)
      if (axes[earlier] == axes[i])
        vc_fail(call->c, VC_ERROR_ARGUMENT, "`%s` names axis %" PRId64 " twice",
                vc_arg_name(call, index), axes[i]);
  }
  return vc_failed(call->c) ? VC_NO_INTS : (vc_ints){axes, written.count};
}

bool vc_require_dtype(const vc_call *call, int index, vc_dtypes dtypes) {
  vc_tensor *tensor = vc_tensor_arg(call, index);
  if (tensor && !vc_dtype_in(vc_dtype_of(tensor), dtypes)) {
    char allowed[128];
    vc_writer writer = VC_WRITER(allowed);
    for (int dtype = 0; dtype < VC_RUNTIME_DTYPE_COUNT; dtype++)
      if (vc_dtype_in((vc_dtype)dtype, dtypes))
        vc_put(&writer, "%s%s", writer.length ? " or " : "", vc_dtype_name((vc_dtype)dtype));
    vc_fail(call->c, VC_ERROR_ARGUMENT, "`%s` must be of %s", vc_arg_name(call, index), allowed);
  }
  return !vc_failed(call->c);
}

bool vc_require_rank(const vc_call *call, int index, int least, int most) {
  vc_tensor *tensor = vc_tensor_arg(call, index);
  int rank = vc_rank(tensor);
  if (tensor && (rank < least || rank > most)) {
    const char *bound = least == most ? "" : rank < least ? "at least " : "at most ";
    vc_fail(call->c, VC_ERROR_ARGUMENT, "`%s` must have rank %s%d", vc_arg_name(call, index), bound,
            rank < least ? least : most);
  }
  return !vc_failed(call->c);
}

void vc_declare_result(vc_call *call, vc_dtype dtype, vc_ints shape) {
  vc_tensor *result = vc_declare(call->c, dtype, shape);
  if (vc_failed(call->c))
    return;
  if (call->result_count == call->result_capacity) {
    vc_tensor **results = vc_scratch(call->c, 2 * (int64_t)call->result_count, sizeof(vc_tensor *));
    if (!results)
      return;
    call->results = memcpy(results, call->results, call->result_count * sizeof(vc_tensor *));
    call->result_capacity *= 2;
  }
  call->results[call->result_count++] = result;
}

void vc_declare_data_dependent(vc_call *call) { call->data_dependent = true; }

void vc_infer_like_first(vc_ctx *c, vc_call *call) {
  vc_tensor *first = vc_tensor_arg(call, 0);
  vc_declare_result(call, vc_dtype_of(first), vc_shape(first));
}

int vc_result_count(const vc_call *call) { return call->result_count; }

static const vc_tensor *declared_result(const vc_call *call, int index) {
  if (index >= 0 && index < call->result_count && !call->data_dependent)
    return call->results[index];
  return vc_fail(call->c, VC_ERROR_BAD_RULE, "result %d has not been declared", index);
}

vc_dtype vc_result_dtype(const vc_call *call, int index) {
  return vc_dtype_of(declared_result(call, index));
}

vc_ints vc_result_shape(const vc_call *call, int index) {
  return vc_shape(declared_result(call, index));
}
