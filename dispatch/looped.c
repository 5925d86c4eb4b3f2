#include "dispatch/looped.h"

#include "dispatch/call.h"
#include "tensor/handle.h"

vc_looped vc_in_no_loops(const vc_call *call, const vc_value *args) {
  return (vc_looped){.c = call->c,
                     .entry = call->entry,
                     .args = args,
                     .operands = vc_operands_of(call->c, &call->entry->signature, args),
                     .lane_results = {call->results, call->result_count}};
}

vc_tensor *vc_declare_looped_result(const vc_looped *call, int index) {
  const vc_parameter *result = vc_result_parameter(&call->entry->signature, index);
  vc_tensor *lane = call->lane_results.items[index];
  vc_ints shape = vc_shape(lane);
  if (result->written)
    shape = vc_shape(call->args[result->alias_of].tensor);
  for (int k = 0; k < call->loops.depth && !result->written; k++)
    shape = vc_ints_insert(call->c, shape, k, call->loops.axes[k].size);
  return vc_declare(call->c, vc_dtype_of(lane), shape);
}

void vc_blame_loop(const vc_looped *call) {
  vc_blame(&(vc_call){.c = call->c, .entry = call->entry}, "a loop of");
}
