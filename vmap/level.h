/* This folder is vmap. The mapped function sees logical tensors, which have the shape of one lane.
 * Each wraps a physical tensor, which holds all the lanes, and the position of its batch axis. The
 * batching level hands an op's physical tensors to its rule. An op without a rule is decomposed if
 * it can be, and otherwise takes the fallback, which calls it lane by lane.
 *
 * A rule never sees this level's logical tensors, so the ops that it calls go to the levels
 * outside. That is why one rule serves under any nesting of transforms. */
#ifndef VC_VMAP_LEVEL_H
#define VC_VMAP_LEVEL_H

#include <vmapcheck/rule.h>

#include "dispatch/level.h"

typedef struct {
  vc_level base;
  int64_t size;
  int64_t first_lane; /* of this chunk, in the whole batch */
} vc_batch_level;

extern const vc_transform vc_batching_transform;

/* Whether every level from this one outwards is a vmap. */
bool vc_is_only_vmap(const vc_level *level);

/* The level of a call that a rule was given. Outside a rule that is an error, and gives NULL. */
const vc_batch_level *vc_level_of_rule(const vc_call *call);

/* The op's rule under the context's policy, or NULL. */
vc_rule_fn *vc_rule_for(const vc_call *call);

vc_tensor *vc_wrap_batched(vc_ctx *c, const vc_level *level, vc_batched physical);
vc_batched vc_unwrap_batched(const vc_level *level, vc_tensor *tensor);

/* Fails if an argument that the op writes to is not batched at this level. */
void vc_require_batched_writes(vc_ctx *c, const vc_level *level, const vc_signature *signature,
                               const vc_value *args);

/* Fails if the fallback is off for the op; otherwise counts one use of it. */
bool vc_use_fallback(vc_ctx *c, vc_entry *entry);

/* How a checker watches rules: set the context's `probe`. A rule's results are then passed on
 * whatever their shape and dtype, so that the checker can say what is wrong with them. */
typedef struct vc_rule_probe {
  /* Optional. It is called before each rule with `out` NULL, and again with the rule's results. */
  void (*observe)(const vc_call *call, const vc_batched *out, void *user);
  void *user;
} vc_rule_probe;

#endif
