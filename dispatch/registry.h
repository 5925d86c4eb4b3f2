/* The ops that a context knows. */
#ifndef VC_DISPATCH_REGISTRY_H
#define VC_DISPATCH_REGISTRY_H

#include <vmapcheck/plugin.h>

#include "dispatch/schema/signature.h"

typedef struct vc_entry {
  const vc_op *descriptor;   /* the address that callers know the op by */
  vc_op op;                  /* a copy at this release's size, with the rule now in force */
  vc_rule_fn *withheld_rule; /* taken out of `op`, to see what it is worth */
  vc_signature signature;
  /* Another library's op, at this release's size. `op` then has only what the two share. */
  const vc_foreign_op *foreign;
  /* The threads of a prepared function share the registry, and its kernels may call anything. */
  _Atomic int64_t rule_uses;
  _Atomic int64_t fallback_uses;
  double fallback_seconds;
  _Atomic bool data_dependent; /* set whenever infer finds it so */
} vc_entry;

typedef struct vc_library {
  void *handle;
  struct vc_library *next;
} vc_library;

typedef struct vc_registry {
  /* The runtime's ops and then the foreign ones, each in the order of registration. */
  vc_entry **entries;
  int count;
  int foreign_count; /* these can only be verified, and are in no other list */
  vc_entry **slots;  /* a hash table on the descriptor's address, at most a quarter full */
  size_t slot_mask;
  _Atomic int64_t fallback_uses;
  vc_library *libraries;
  vc_arena memory;
} vc_registry;

/* NULL if memory is short. */
vc_registry *vc_registry_new(void);
void vc_registry_free(vc_registry *registry);

/* NULL if the op is not registered. */
vc_entry *vc_entry_of(const vc_registry *registry, const vc_op *op);

static inline int vc_count_with_foreign(const vc_registry *registry) {
  return registry->count + registry->foreign_count;
}

#endif
