/* NumPy's .npy files. */
#ifndef VC_BASE_NPY_H
#define VC_BASE_NPY_H

#include <vmapcheck/array.h>

/* Gives memory for the elements of a file that has been found whole, or NULL. */
typedef void *vc_npy_allocator(size_t bytes, void *user);

/* Reads a file into the machine's byte order. A file in Fortran order keeps that layout. */
bool vc_npy_read(const char *path, vc_npy_allocator *allocate, void *user, vc_array *array,
                 vc_error *error);
/* Writes an array of any strides. An existing file is replaced only by a complete one. */
bool vc_npy_write(const char *path, const vc_array *array, vc_error *error);

#endif
