/* Linkage, and the kinds of error, shared by every public header. */
#ifndef VMAPCHECK_API_H
#define VMAPCHECK_API_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define VC_API extern "C" __attribute__((visibility("default")))
#else
#define VC_API extern __attribute__((visibility("default")))
#endif

#define VC_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* The position of a batch axis that is not there. Negative positions count from the end. */
#define VC_UNBATCHED INT_MIN

typedef enum {
  VC_OK,
  VC_ERROR_ARGUMENT,      /* shapes, dtypes or attributes that the op does not take */
  VC_ERROR_DATA,          /* values that it does not take: a bad index, a singular matrix */
  VC_ERROR_NO_RULE,       /* no batching rule, and the fallback is off */
  VC_ERROR_UNBATCHABLE,   /* no rule could exist */
  VC_ERROR_RESOURCE,      /* memory or files */
  VC_ERROR_BAD_RULE,      /* a rule or kernel broke its contract */
  VC_ERROR_NO_DERIVATIVE, /* no derivative rule, or none could exist */
} vc_error_kind;

#define VC_MESSAGE_SIZE 768

typedef struct {
  vc_error_kind kind;
  char message[VC_MESSAGE_SIZE];
} vc_error;

#endif
