/* Wrong batching rules, each with a right twin.
 *
 * wrong::NAME and right::NAME are one op and share one rule function, in which is_wrong() marks the
 * slip. Their samples are few and ordinary on purpose: the engine has to derive the rest. */
#ifndef FAULTS_H
#define FAULTS_H

#include <vmapcheck/vmapcheck.h>

/* Defines the pair whose rule is NAME_rule. Then come the schema, from its opening parenthesis, and
 * any other fields. */
#define FAULT(name, ...)                                                                           \
  const vc_op name##_pair[2] = {                                                                   \
      {.rule = name##_rule, .data = "wrong", .schema = "wrong::" #name __VA_ARGS__},               \
      {.rule = name##_rule, .schema = "right::" #name __VA_ARGS__}}

#define CAUGHT_AS(name, kind) extern const vc_op name##_pair[2];
#include "list.inc"
#undef CAUGHT_AS

static inline bool is_wrong(const vc_call *call) { return vc_op_data(call) != NULL; }

static inline vc_batched leading(vc_tensor *value) { return (vc_batched){value, 0}; }

/* An argument with its batch axis first, repeated if it had none. */
static inline vc_tensor *front(vc_ctx *c, const vc_call *call, int index) {
  return vc_move_batch(c, vc_batched_arg(call, index), 0);
}

/* An Axis argument, as an axis of front(c, call, 0). */
static inline int front_axis(const vc_call *call, int index) {
  return vc_axis_arg(call, index, vc_lane_rank(vc_batched_arg(call, 0))) + 1;
}

/* A sum in the opposite order to vc_sum's, so that it rounds differently. */
static inline vc_tensor *sum_backwards(vc_ctx *c, vc_tensor *x, int64_t axis, bool keepdim) {
  return vc_sum(c, vc_flip(c, x, VC_INTS(axis)), VC_INTS(axis), keepdim);
}

/* Whether the first two arguments are vectors of one length, which is an error if not. */
static inline bool require_two_vectors(vc_ctx *c, const vc_call *call) {
  if (vc_require_rank(call, 0, 1, 1) && vc_require_rank(call, 1, 1, 1) &&
      vc_count(vc_tensor_arg(call, 0)) != vc_count(vc_tensor_arg(call, 1))) {
    vc_fail(c, VC_ERROR_ARGUMENT, "the lengths differ");
  }
  return !vc_failed(c);
}

/* The kernel that the rules of memory.c rely on. */
extern const vc_op flawed_negate_op;

#endif
