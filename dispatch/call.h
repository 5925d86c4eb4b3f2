/* What a vc_call is. */
#ifndef VC_DISPATCH_CALL_H
#define VC_DISPATCH_CALL_H

#include "base/text.h"
#include "dispatch/registry.h"

struct vc_call {
  vc_ctx *c;
  vc_entry *entry;
  const vc_value *args;
  /* As infer declared them: handles that are only a dtype and a shape. */
  vc_tensor **results;
  int result_count;
  int result_capacity;
  bool data_dependent;
  /* In a rule, `args` are physical, and these say where they came from. */
  const struct vc_level *level;
  const vc_value *logical_args;
  /* In a derivative rule. */
  const struct vc_differentials *differentials;
};

/* How a checker watches kernels: set the context's `kernel_probe` to the first member of its state.
 * It is called after each kernel that succeeds. */
typedef struct vc_kernel_probe {
  void (*observe)(struct vc_kernel_probe *probe, const vc_call *call, vc_tensor *const *out);
} vc_kernel_probe;

/* The tensors in a value: none, one, or those of a list, where some may be NULL. */
static inline vc_tensors vc_tensors_in(const vc_value *value) {
  if (value->kind == VC_VALUE_TENSOR)
    return (vc_tensors){&value->tensor, 1};
  return value->kind == VC_VALUE_TENSORS ? value->tensors : (vc_tensors){NULL, 0};
}

/* The schema's entry for a result. All the items of a list share one. */
static inline const vc_parameter *vc_result_parameter(const vc_signature *signature, int index) {
  return &signature->results[signature->results[0].is_list ? 0 : index];
}

/* A copy of `args` in scratch memory, with each tensor replaced; NULL after an error. */
typedef vc_tensor *vc_tensor_map(vc_ctx *c, vc_tensor *tensor, int argument, const void *user);
vc_value *vc_map_tensors(const vc_call *call, const vc_value *args, vc_tensor_map *map,
                         const void *user);

/* A call's operands: the tensors in its arguments, in order, without those that are None. In
 * scratch memory; none after an error. */
vc_tensors vc_operands_of(vc_ctx *c, const vc_signature *signature, const vc_value *args);
/* A copy of `args` with other operands; NULL after an error. */
vc_value *vc_with_operands(vc_ctx *c, const vc_signature *signature, const vc_value *args,
                           vc_tensor *const *operands);

/* dim=1 */
void vc_put_attribute(vc_writer *writer, const vc_parameter *parameter, vc_value value);
/* Adds the call to the context's error. The first call to be added is the op that failed, with its
 * arguments; later ones are where that happened, described by `role`, such as "the rule of". */
void vc_blame(const vc_call *call, const char *role);
/* Adds to the end of the context's error. */
void vc_extend_error(vc_ctx *c, const char *format, ...) VC_PRINTF(2, 3);

#endif
