/* Filling in a vc_error. */
#ifndef VC_BASE_ERROR_H
#define VC_BASE_ERROR_H

#include <vmapcheck/api.h>

/* Both return false, so that a failing function can end with `return vc_error_set(...)`. */
bool vc_error_set(vc_error *error, vc_error_kind kind, const char *format, ...) VC_PRINTF(3, 4);
bool vc_error_out_of_memory(vc_error *error);

const char *vc_error_kind_name(vc_error_kind kind);

#endif
