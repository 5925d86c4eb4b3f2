/* The Python dictionary that describes the array in a .npy file. */
#ifndef VC_BASE_NPY_HEADER_H
#define VC_BASE_NPY_HEADER_H

#include "base/text.h"

typedef struct {
  vc_dtype dtype;
  bool swapped; /* not in the machine's byte order */
  bool fortran_order;
  int rank;
  int64_t shape[VC_MAX_RANK];
} vc_npy_header;

/* Takes only shapes that an array can have. */
bool vc_npy_parse_header(const char *text, vc_npy_header *header, vc_error *error);
/* Describes row-major elements in the machine's byte order. False if NumPy lacks the dtype. */
bool vc_npy_put_header(vc_writer *writer, vc_dtype dtype, vc_ints shape);

#endif
