/* Dtypes by our names and by PyTorch's. Those that only PyTorch has take the bits after ours, so a
 * list can hold them, and no case matches them. */
#ifndef VC_VERIFY_EXPECT_DTYPE_NAMES_H
#define VC_VERIFY_EXPECT_DTYPE_NAMES_H

#include <vmapcheck/array.h>

#define VC_EVERY_DTYPE (~(vc_dtypes)0)

/* The bit of `f32`, `float32`, `float` or `torch.float32`; 0 if the name is not known. */
vc_dtypes vc_dtype_named(const char *name);

/* Takes the first dtype out of the set and gives its shortest name, or NULL if there is none. */
const char *vc_take_dtype_name(vc_dtypes *dtypes);

/* What PyTorch calls the dtype of such a name: `float32` for `f32`. */
const char *vc_torch_dtype_name(const char *name);

#endif
