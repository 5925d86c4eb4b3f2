/* This folder has the context and the tensors that it owns, and knows nothing of ops. A tensor is a
 * counted handle, most often to a counted buffer. Each new handle belongs to the innermost open
 * scope, and is released when that ends, unless vc_keep has passed it outwards.
 *
 * The first error sticks. Until it is taken, no new tensor is made: a function that would return
 * one returns the context's `poison`, which is safe to pass on. So a caller can write a whole
 * formula, and check for an error once. */
#ifndef VC_TENSOR_CONTEXT_H
#define VC_TENSOR_CONTEXT_H

#include "tensor/scope.h"

enum { VC_MAX_RESULTS = 32 }; /* in a schema; a Tensor[] may be longer */
enum { VC_MOST_PASSES = 16 };

typedef enum {
  VC_RULES_IN_FORCE,
  VC_RULES_IGNORED,    /* every op takes the fallback, to show what rules are worth */
  VC_RULES_AS_WRITTEN, /* those that are withheld too */
} vc_rule_policy;

struct vc_ctx {
  vc_device device;
  vc_isa isa;
  int threads;

  vc_scope *scope; /* the current one */
  vc_scope outermost;
  int64_t unopened_scopes; /* begun while memory was short, and still to be ended */
  vc_tensor **owned;       /* by all the open scopes, outermost first */
  size_t owned_count;
  size_t owned_capacity;
  vc_tensor *spare_handles;
  vc_arena handles;
  vc_arena scratch;

  /* Kept by dispatch/. */
  struct vc_registry *registry;
  struct vc_level *level; /* the innermost */
  struct vc_level *stage; /* the innermost that takes every op, whatever its tensors */
  uint64_t last_level_serial;
  struct vc_kernel_probe *kernel_probe;
  int shapes_only;     /* see vc_begin_shapes_only */
  bool error_names_op; /* the message has been given its op */

  /* Kept by vmap/. */
  const struct vc_fallback_switch *fallback;
  const struct vc_call *rule_call;
  struct vc_rule_probe *probe;
  const char *lacking_rule; /* the last op to be refused the fallback */
  vc_rule_policy rules;
  bool times_fallback; /* each entry adds up its `fallback_seconds` */

  /* Kept by trace/. */
  const struct vc_pass *passes[VC_MOST_PASSES];
  int pass_count;
  const struct vc_fusion *fusion;
  vc_tensor *destination; /* see vc_allocate_result */

  /* Kept by autodiff/. */
  const struct vc_entry *differentiated; /* the op whose jvp rule is running */

  vc_tensor poison;
  vc_tensor *poisons[VC_MAX_RESULTS]; /* the results of any op that failed */
  vc_error error;
  bool ran_short; /* of memory, through no fault of an op; taking the error leaves this set */
  vc_buffers buffers;
};

/* A context that knows no ops, or NULL. */
vc_ctx *vc_context_new(int threads);
void vc_context_free(vc_ctx *c);

vc_tensor *vc_fail_out_of_memory(vc_ctx *c);

/* Gives `memory`, which was just asked for, and fails if that is NULL. */
static inline void *vc_allocated(vc_ctx *c, void *memory) {
  if (!memory)
    vc_fail_out_of_memory(c);
  return memory;
}

/* vc_scratch for the short lists on every op's path. It never adds a handle. */
static inline void *vc_take_scratch(vc_ctx *c, int count, size_t item_size) {
  return vc_allocated(c, vc_arena_alloc(&c->scratch, (size_t)count * item_size));
}

/* Room for `count` tensors, all NULL; or NULL. It never adds a handle. */
static inline vc_tensor **vc_tensor_slots(vc_ctx *c, int count) {
  vc_tensor **tensors = vc_take_scratch(c, count, sizeof(vc_tensor *));
  for (int i = 0; tensors && i < count; i++)
    tensors[i] = NULL;
  return tensors;
}

/* Between these two, which nest, ops stop after infer. */
static inline void vc_begin_shapes_only(vc_ctx *c) { c->shapes_only++; }
static inline void vc_end_shapes_only(vc_ctx *c) { c->shapes_only--; }

/* Records an error from base/ as vc_fail would. */
vc_tensor *vc_fail_with(vc_ctx *c, const vc_error *error);

#endif
