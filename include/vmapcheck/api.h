/* Linkage, and the kinds of error, shared by every public header.
 *
 * docs/compatibility.md says what later releases keep. A struct is frozen, and will never gain a
 * field, unless its comment says that it can grow. An enum keeps its values and may gain new ones.
 * Names that begin with VC_PRIVATE or vc_private are not for use. */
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

/* Initialises a descriptor, in C and C++ alike. Fields that are not named are zero.
 *
 *   static const vc_op my_op = VC_FIELDS(vc_op, .schema = "...", .kernel = my_kernel);
 *
 * C may just as well write the braces. In C++ this and the macros for descriptors' lists cannot
 * name local variables. */
#ifdef __cplusplus
#define VC_FIELDS(type, ...)                                                                       \
  ([] {                                                                                            \
    type vc_private_made{};                                                                        \
    VC_PRIVATE_SET(vc_private_made, __VA_ARGS__, , , , , , , , , , , , , , , , );                  \
    return vc_private_made;                                                                        \
  }())
#define VC_PRIVATE_SET(it, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...)                    \
  (void)(it a), (void)(it b), (void)(it c), (void)(it d), (void)(it e), (void)(it f),              \
      (void)(it g), (void)(it h), (void)(it i), (void)(it j), (void)(it k), (void)(it l),          \
      (void)(it m), (void)(it n), (void)(it o), (void)(it p)
#define VC_PRIVATE_ARRAY(type, ...)                                                                \
  ([] {                                                                                            \
    static constexpr type vc_private_items[] = {__VA_ARGS__};                                      \
    return vc_private_items;                                                                       \
  }())
#else
#define VC_FIELDS(type, ...)                                                                       \
  { __VA_ARGS__ }
#define VC_PRIVATE_ARRAY(type, ...) ((type const[]){__VA_ARGS__})
#endif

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
