#include "ops/fill.h"

#include <float.h>
#include <math.h>

#include <vmapcheck/ops.h>

#include "base/dtype.h"

/* Whether converting `value` loses no more than its fraction or its last digits. */
static bool fits(vc_scalar value, vc_dtype dtype) {
  bool is_real = value.kind == VC_VALUE_REAL;
  if (dtype == VC_F32 && is_real)
    return !isfinite(value.real) || fabs(value.real) <= FLT_MAX;
  if (!vc_dtype_in(dtype, VC_INTEGERS))
    return true;
  if (is_real && !(value.real >= -0x1p63 && value.real < 0x1p63))
    return false;
  int64_t integer = is_real ? (int64_t)value.real : value.integer;
  int64_t highest = INT64_MAX >> (64 - 8 * vc_dtype_size(dtype));
  return integer >= -highest - 1 && integer <= highest;
}

void vc_require_fit(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype) {
  if (vc_has_arg(call, index) && !fits(vc_arg(call, index), dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` does not fit %s", vc_arg_name(call, index),
            vc_dtype_name(dtype));
}

vc_tensor *vc_filled_view(vc_ctx *c, vc_dtype dtype, vc_ints shape, vc_scalar value) {
  return vc_expand(c, vc_full(c, VC_NO_INTS, value, dtype), shape);
}
