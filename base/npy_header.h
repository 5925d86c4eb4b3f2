/* The Python dictionary that describes the array in a .npy file. */
#ifndef VC_BASE_NPY_HEADER_H
#define VC_BASE_NPY_HEADER_H

#include "base/text.h"

/* Sets all of the array but its data, and takes only shapes that one can have. `is_swapped` says
 * that the elements are not in the machine's byte order. */
bool vc_npy_parse_header(const char *text, vc_array *array, bool *is_swapped, vc_error *error);
/* Describes row-major elements in the machine's byte order, of any dtype but bf16. */
vc_phrase vc_npy_spell_header(vc_dtype dtype, vc_ints shape);

#endif
