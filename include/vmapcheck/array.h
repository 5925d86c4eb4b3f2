/* Element types, and plain strided arrays that own nothing. */
#ifndef VMAPCHECK_ARRAY_H
#define VMAPCHECK_ARRAY_H

#include "api.h"

#define VC_MAX_RANK 12

typedef enum {
  /* The runtime's dtypes. */
  VC_BOOL,
  VC_I8,
  VC_I32,
  VC_I64,
  VC_F32,
  VC_F64,
  /* Only in plain arrays, for other libraries' ops: see subject.h. */
  VC_U8,
  VC_I16,
  VC_U16,
  VC_U32,
  VC_U64,
  VC_F16,
  VC_BF16,
  VC_C64,
  VC_C128,
} vc_dtype;

/* A set of dtypes. The named sets hold only the runtime's. */
typedef uint32_t vc_dtypes;
#define VC_DTYPE_BIT(dtype) ((vc_dtypes)1 << (dtype))
#define VC_FLOATS (VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_F64))
#define VC_INTEGERS (VC_DTYPE_BIT(VC_I8) | VC_DTYPE_BIT(VC_I32) | VC_DTYPE_BIT(VC_I64))
#define VC_NUMBERS (VC_FLOATS | VC_INTEGERS)
#define VC_ALL_DTYPES (VC_NUMBERS | VC_DTYPE_BIT(VC_BOOL))

VC_API const char *vc_dtype_name(vc_dtype dtype);
VC_API size_t vc_dtype_size(vc_dtype dtype);
/* True for the real floating-point types. */
VC_API bool vc_dtype_is_float(vc_dtype dtype);

typedef struct {
  void *data; /* the element whose indices are all zero */
  vc_dtype dtype;
  int rank;
  int64_t shape[VC_MAX_RANK];
  int64_t strides[VC_MAX_RANK]; /* in elements; may be zero or negative */
} vc_array;

VC_API int64_t vc_array_count(const vc_array *array);

/* One element, by its row-major position, whatever the dtype and strides. Simple, and slow. */
VC_API double vc_read(const vc_array *array, int64_t position);
VC_API int64_t vc_read_int(const vc_array *array, int64_t position);
VC_API void vc_write(const vc_array *array, int64_t position, double value);
VC_API void vc_write_int(const vc_array *array, int64_t position, int64_t value);

#endif
