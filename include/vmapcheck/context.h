/* The context: it owns every tensor, and holds the first error until that is taken.
 *
 * A context serves one thread at a time. Two contexts share nothing. */
#ifndef VMAPCHECK_CONTEXT_H
#define VMAPCHECK_CONTEXT_H

#include "value.h"

typedef struct vc_ctx vc_ctx;

/* A context that knows the built-in ops, or NULL if memory is short. */
VC_API vc_ctx *vc_ctx_create(void);
VC_API void vc_ctx_destroy(vc_ctx *c);

typedef enum {
  VC_CPU, /* tuned: vector loops, threads, BLAS */
  VC_REF, /* plain scalar loops on one thread, to judge VC_CPU */
} vc_device;

VC_API void vc_set_device(vc_ctx *c, vc_device device);
VC_API vc_device vc_get_device(const vc_ctx *c);

typedef enum { VC_ISA_BASELINE, VC_ISA_AVX2, VC_ISA_AVX512 } vc_isa;

/* A new context uses the widest instruction set that the machine has. Asking for one that it lacks
 * changes nothing and gives false. */
VC_API bool vc_set_isa(vc_ctx *c, vc_isa isa);
VC_API vc_isa vc_get_isa(const vc_ctx *c);
VC_API const char *vc_isa_name(vc_isa isa);

/* The most threads that a kernel may use. It starts as OpenMP's default. */
VC_API void vc_set_threads(vc_ctx *c, int threads);
VC_API int vc_get_threads(const vc_ctx *c);

/* Errors are sticky. A failed call records its error and returns a poison tensor, and later calls
 * do nothing but pass poison along, so one check at the end is enough. */
VC_API bool vc_failed(const vc_ctx *c);
/* Returns the error, of kind VC_OK if there is none, and clears the context. */
VC_API vc_error vc_take_error(vc_ctx *c);
/* Records an error unless there is one already. Within an op, the op's name and arguments are added
 * to the message. Returns poison. */
VC_API vc_tensor *vc_fail(vc_ctx *c, vc_error_kind kind, const char *format, ...) VC_PRINTF(3, 4)
    __attribute__((cold));

/* A tensor lasts until the scope that it was made in ends. The context is the outermost scope, and
 * each kernel, rule and vmapped function has one of its own. */
VC_API void vc_scope_begin(vc_ctx *c);
VC_API void vc_scope_end(vc_ctx *c);
/* Makes `tensor` last to the end of the parent scope, and returns it. */
VC_API vc_tensor *vc_keep(vc_ctx *c, vc_tensor *tensor);

/* Uninitialised memory for `count` items, aligned for any vector, that lasts to the end of the
 * scope. On failure it records the error and returns NULL. */
VC_API void *vc_scratch(vc_ctx *c, int64_t count, size_t item_size);

/* Edited copies of a list, which last to the end of the scope. A position out of range is an error
 * and gives the empty list. */
VC_API vc_ints vc_ints_insert(vc_ctx *c, vc_ints list, int position, int64_t item);
VC_API vc_ints vc_ints_remove(vc_ctx *c, vc_ints list, int position);
VC_API vc_ints vc_ints_replace(vc_ctx *c, vc_ints list, int position, int64_t item);

#endif
