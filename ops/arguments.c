#include "ops/arguments.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/array.h"

bool vc_require_dtype_of_first(const vc_call *call, int index) {
  return vc_require_dtype(call, index, VC_DTYPE_BIT(vc_dtype_of(vc_tensor_arg(call, 0))));
}

bool vc_require_vector(vc_ctx *c, const vc_call *call, int index, int64_t length) {
  const vc_tensor *tensor = vc_tensor_arg(call, index);
  if (tensor && !vc_ints_equal(vc_shape(tensor), VC_INTS(length)))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must have shape [%" PRId64 "]", vc_arg_name(call, index),
            length);
  return !vc_failed(c);
}

bool vc_require_broadcast_to(vc_ctx *c, const vc_call *call, int index, const vc_tensor *target,
                             const char *what) {
  if (!vc_broadcasts_to(vc_shape(vc_tensor_arg(call, index)), vc_shape(target)))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must broadcast to the shape of %s", vc_arg_name(call, index),
            what);
  return !vc_failed(c);
}

static bool is_in_range(vc_scalar scalar, vc_dtype dtype) {
  if (dtype == VC_BOOL || dtype == VC_F64)
    return true;
  bool is_real = scalar.kind == VC_VALUE_REAL;
  if (dtype == VC_F32)
    return !is_real || !isfinite(scalar.real) || fabs(scalar.real) <= FLT_MAX;
  int64_t lowest = vc_lowest_integer(dtype);
  int64_t highest = vc_highest_integer(dtype);
  return is_real ? scalar.real >= (double)lowest && scalar.real <= (double)highest
                 : scalar.integer >= lowest && scalar.integer <= highest;
}

void vc_require_in_range(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype) {
  if (vc_has_arg(call, index) && !is_in_range(vc_arg(call, index), dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` is beyond the range of %s", vc_arg_name(call, index),
            vc_dtype_name(dtype));
}

static bool fits(vc_scalar scalar, vc_dtype dtype) {
  if (scalar.kind != VC_VALUE_REAL || !vc_dtype_in(dtype, VC_INTEGERS))
    return is_in_range(scalar, dtype);
  /* As a double, the highest i64 is one more than it should be. */
  return scalar.real < 0x1p63 && is_in_range(vc_real(trunc(scalar.real)), dtype);
}

void vc_require_fit(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype) {
  if (vc_has_arg(call, index) && !fits(vc_arg(call, index), dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` does not fit %s", vc_arg_name(call, index),
            vc_dtype_name(dtype));
}

vc_ints vc_leading_shape(const vc_tensor *tensor, int count) {
  vc_ints shape = vc_shape(tensor);
  shape.count = shape.count > count ? shape.count - count : 0;
  return shape;
}

void vc_declare_in_two_parts(vc_call *call, vc_ints leading, vc_ints trailing) {
  int64_t shape[VC_MAX_RANK + 2];
  int rank = 0;
  for (int i = 0; i < leading.count; i++)
    shape[rank++] = leading.items[i];
  for (int i = 0; i < trailing.count; i++)
    shape[rank++] = trailing.items[i];
  vc_declare_result(call, vc_dtype_of(vc_tensor_arg(call, 0)), (vc_ints){shape, rank});
}
