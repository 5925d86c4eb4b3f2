/* NumPy's .npy files. */
#ifndef VC_BASE_NPY_H
#define VC_BASE_NPY_H

#include "base/text.h"

/* Gives memory for the elements of a file that has been found whole, or NULL. */
typedef void *vc_npy_allocator(size_t bytes, void *user);

/* Reads a file into the machine's byte order. A file in Fortran order keeps that layout. */
bool vc_npy_read(const char *path, vc_npy_allocator *allocate, void *user, vc_array *array,
                 vc_error *error);
/* Writes an array of any strides. An existing file is replaced only by a complete one. */
bool vc_npy_write(const char *path, const vc_array *array, vc_error *error);

/* The header is a Python dictionary that describes the array. */

/* Sets all of the array but its data, and takes only shapes that one can have. `is_swapped` says
 * that the elements are not in the machine's byte order. */
bool vc_npy_parse_header(const char *text, vc_array *array, bool *is_swapped, vc_error *error);
/* Describes row-major elements in the machine's byte order, of any dtype but bf16. */
vc_phrase vc_npy_spell_header(vc_dtype dtype, vc_ints shape);

#endif
