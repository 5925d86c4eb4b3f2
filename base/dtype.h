/* Facts about element types, and single elements of any type. */
#ifndef VC_BASE_DTYPE_H
#define VC_BASE_DTYPE_H

#include <vmapcheck/array.h>
#include <vmapcheck/value.h>

enum { VC_RUNTIME_DTYPE_COUNT = VC_F64 + 1, VC_DTYPE_COUNT = VC_C128 + 1 };

typedef enum {
  VC_CLASS_BOOL,
  VC_CLASS_SIGNED,
  VC_CLASS_UNSIGNED,
  VC_CLASS_FLOAT,
  VC_CLASS_COMPLEX,
} vc_dtype_class;

typedef struct {
  const char *name;
  int size;
  vc_dtype_class category;
  double epsilon; /* the gap above 1; 0 for discrete types */
  vc_dtype part;  /* the type of a complex number's parts; otherwise the type itself */
} vc_dtype_info;

extern const vc_dtype_info vc_dtype_table[VC_DTYPE_COUNT];

static inline bool vc_dtype_is_discrete(vc_dtype dtype) {
  return vc_dtype_table[dtype].category < VC_CLASS_FLOAT;
}

static inline bool vc_dtype_in(vc_dtype dtype, vc_dtypes set) {
  return (set & VC_DTYPE_BIT(dtype)) != 0;
}

/* Of a signed integer type. */
static inline int64_t vc_highest_integer(vc_dtype dtype) {
  return INT64_MAX >> (64 - 8 * vc_dtype_table[dtype].size);
}

static inline int64_t vc_lowest_integer(vc_dtype dtype) { return -vc_highest_integer(dtype) - 1; }

bool vc_dtype_from_name(const char *name, size_t length, vc_dtype *dtype);

/* The real part of a complex number is loaded, and zero stored as its imaginary part. */
double vc_load_any_real(const void *element, vc_dtype dtype);
void vc_store_any_real(void *element, vc_dtype dtype, double value);

/* The same, with no call for the commonest dtype. */
static inline double vc_load_real(const void *element, vc_dtype dtype) {
  return dtype == VC_F32 ? *(const float *)element : vc_load_any_real(element, dtype);
}

static inline void vc_store_real(void *element, vc_dtype dtype, double value) {
  if (dtype == VC_F32)
    *(float *)element = (float)value;
  else
    vc_store_any_real(element, dtype, value);
}

/* Integers wrap around to fit. */
int64_t vc_load_int(const void *element, vc_dtype dtype);
void vc_store_int(void *element, vc_dtype dtype, int64_t value);

static inline void vc_store_scalar(void *element, vc_dtype dtype, vc_scalar scalar) {
  if (scalar.kind == VC_VALUE_REAL)
    vc_store_real(element, dtype, scalar.real);
  else
    vc_store_int(element, dtype, scalar.integer);
}

/* Rounds towards zero. NaN and what does not fit, which C leaves undefined, give INT64_MIN. */
static inline int64_t vc_truncate(double value) {
  return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

#endif
