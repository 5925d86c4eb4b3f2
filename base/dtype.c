#include "base/dtype.h"

#include <float.h>
#include <math.h>
#include <string.h>

const vc_dtype_info vc_dtype_table[VC_DTYPE_COUNT] = {
    [VC_BOOL] = {"bool", 1, VC_CLASS_BOOL, 0, VC_BOOL},
    [VC_I8] = {"i8", 1, VC_CLASS_SIGNED, 0, VC_I8},
    [VC_I16] = {"i16", 2, VC_CLASS_SIGNED, 0, VC_I16},
    [VC_I32] = {"i32", 4, VC_CLASS_SIGNED, 0, VC_I32},
    [VC_I64] = {"i64", 8, VC_CLASS_SIGNED, 0, VC_I64},
    [VC_U8] = {"u8", 1, VC_CLASS_UNSIGNED, 0, VC_U8},
    [VC_U16] = {"u16", 2, VC_CLASS_UNSIGNED, 0, VC_U16},
    [VC_U32] = {"u32", 4, VC_CLASS_UNSIGNED, 0, VC_U32},
    [VC_U64] = {"u64", 8, VC_CLASS_UNSIGNED, 0, VC_U64},
    [VC_F16] = {"f16", 2, VC_CLASS_FLOAT, 0x1p-10, VC_F16},
    [VC_BF16] = {"bf16", 2, VC_CLASS_FLOAT, 0x1p-7, VC_BF16},
    [VC_F32] = {"f32", 4, VC_CLASS_FLOAT, FLT_EPSILON, VC_F32},
    [VC_F64] = {"f64", 8, VC_CLASS_FLOAT, DBL_EPSILON, VC_F64},
    [VC_C64] = {"c64", 8, VC_CLASS_COMPLEX, FLT_EPSILON, VC_F32},
    [VC_C128] = {"c128", 16, VC_CLASS_COMPLEX, DBL_EPSILON, VC_F64},
};

const char *vc_dtype_name(vc_dtype dtype) { return vc_dtype_table[dtype].name; }

size_t vc_dtype_size(vc_dtype dtype) { return (size_t)vc_dtype_table[dtype].size; }

bool vc_dtype_is_float(vc_dtype dtype) { return vc_dtype_table[dtype].category == VC_CLASS_FLOAT; }

bool vc_dtype_from_name(const char *name, size_t length, vc_dtype *dtype) {
  for (int i = 0; i < VC_DTYPE_COUNT; i++) {
    const char *known = vc_dtype_table[i].name;
    if (strlen(known) == length && memcmp(known, name, length) == 0) {
      *dtype = (vc_dtype)i;
      return true;
    }
  }
  return false;
}

/* f16 and bf16 differ only in how they share 15 bits between exponent and fraction. */
static int fraction_bits_of(vc_dtype dtype) { return dtype == VC_F16 ? 10 : 7; }
static int bias_of(vc_dtype dtype) { return dtype == VC_F16 ? 15 : 127; }

static double decode_half(uint16_t bits, vc_dtype dtype) {
  int fraction_bits = fraction_bits_of(dtype), bias = bias_of(dtype);
  int one = 1 << fraction_bits;
  int fraction = bits & (one - 1);
  int exponent = (bits & 0x7FFF) >> fraction_bits;
  double magnitude;
  if (exponent == 2 * bias + 1)
    magnitude = fraction ? NAN : INFINITY;
  else if (exponent == 0)
    magnitude = ldexp(fraction, 1 - bias - fraction_bits);
  else
    magnitude = ldexp(one + fraction, exponent - bias - fraction_bits);
  return bits & 0x8000 ? -magnitude : magnitude;
}

static uint16_t encode_half(double value, vc_dtype dtype) {
  int fraction_bits = fraction_bits_of(dtype), bias = bias_of(dtype);
  int sign = signbit(value) ? 0x8000 : 0;
  int infinity = (2 * bias + 1) << fraction_bits;
  if (isnan(value))
    return 0x7FFF;
  double magnitude = fabs(value);
  if (magnitude >= ldexp(1, bias + 1))
    return (uint16_t)(sign | infinity);
  int exponent = magnitude < ldexp(1, 1 - bias) ? 1 - bias : ilogb(magnitude);
  /* The leading 1, and any carry from rounding, add themselves to the exponent field. */
  int steps = (int)nearbyint(ldexp(magnitude, fraction_bits - exponent));
  return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + steps));
}

int64_t vc_load_int(const void *element, vc_dtype dtype) {
  switch (dtype) {
  case VC_BOOL:
  case VC_U8:
    return *(const uint8_t *)element;
  case VC_I8:
    return *(const int8_t *)element;
  case VC_I16:
    return *(const int16_t *)element;
  case VC_U16:
    return *(const uint16_t *)element;
  case VC_I32:
    return *(const int32_t *)element;
  case VC_U32:
    return *(const uint32_t *)element;
  case VC_I64:
  case VC_U64:
    return *(const int64_t *)element;
  default:
    return vc_truncate(vc_load_real(element, dtype));
  }
}

double vc_load_any_real(const void *element, vc_dtype dtype) {
  switch (dtype) {
  case VC_F32:
  case VC_C64:
    return *(const float *)element;
  case VC_F64:
  case VC_C128:
    return *(const double *)element;
  case VC_F16:
  case VC_BF16:
    return decode_half(*(const uint16_t *)element, dtype);
  case VC_U64:
    return (double)*(const uint64_t *)element;
  default:
    return (double)vc_load_int(element, dtype);
  }
}

void vc_store_int(void *element, vc_dtype dtype, int64_t value) {
  switch (dtype) {
  case VC_BOOL:
    *(uint8_t *)element = value != 0;
    break;
  case VC_I8:
  case VC_U8:
    *(uint8_t *)element = (uint8_t)value;
    break;
  case VC_I16:
  case VC_U16:
    *(uint16_t *)element = (uint16_t)value;
    break;
  case VC_I32:
  case VC_U32:
    *(uint32_t *)element = (uint32_t)value;
    break;
  case VC_I64:
  case VC_U64:
    *(int64_t *)element = value;
    break;
  case VC_F32: /* directly, to round once */
    *(float *)element = (float)value;
    break;
  default:
    vc_store_real(element, dtype, (double)value);
  }
}

void vc_store_any_real(void *element, vc_dtype dtype, double value) {
  switch (dtype) {
  case VC_C64:
    ((float *)element)[1] = 0;
    /* fall through */
  case VC_F32:
    *(float *)element = (float)value;
    break;
  case VC_C128:
    ((double *)element)[1] = 0;
    /* fall through */
  case VC_F64:
    *(double *)element = value;
    break;
  case VC_F16:
  case VC_BF16:
    *(uint16_t *)element = encode_half(value, dtype);
    break;
  case VC_BOOL:
    *(uint8_t *)element = value != 0;
    break;
  case VC_U64:
    *(uint64_t *)element =
        value >= 0 && value < 0x1p64 ? (uint64_t)value : (uint64_t)vc_truncate(value);
    break;
  default:
    vc_store_int(element, dtype, vc_truncate(value));
  }
}
