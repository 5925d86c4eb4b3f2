/* What a program does with the library, from end to end. */
#ifndef VC_TESTS_TYPICAL_USE_H
#define VC_TESTS_TYPICAL_USE_H

#include <vmapcheck/vmapcheck.h>

/* Loads the demo plugin; parses, transforms and prints a program; traces a function; runs it under
 * vmap, grad and vc_prepare; and takes a result through the file `npy_path`. Gives a number that
 * depends on all of the results, or leaves an error on the context. */
double use_the_library(vc_ctx *c, const char *plugin_path, const char *npy_path);

#endif
