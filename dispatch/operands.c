/* Taking the tensors out of a call's arguments, and putting others in their place. */
#include "dispatch/call.h"
#include "tensor/context.h"

static vc_value *map_tensors(vc_ctx *c, int count, const vc_value *args, vc_tensor_map *map,
                             const void *user) {
  vc_value *mapped = vc_take_scratch(c, count, sizeof *mapped);
  for (int i = 0; i < count && !vc_failed(c); i++) {
    mapped[i] = args[i];
    if (args[i].kind == VC_VALUE_TENSOR) {
      mapped[i].tensor = map(c, args[i].tensor, i, user);
    } else if (args[i].kind == VC_VALUE_TENSORS) {
      vc_tensors list = args[i].tensors;
      vc_tensor **items = vc_scratch(c, list.count, sizeof(vc_tensor *));
      for (int k = 0; items && k < list.count; k++)
        items[k] = list.items[k] ? map(c, list.items[k], i, user) : NULL;
      mapped[i].tensors.items = items;
    }
  }
  return vc_failed(c) ? NULL : mapped;
}

vc_value *vc_map_tensors(const vc_call *call, const vc_value *args, vc_tensor_map *map,
                         const void *user) {
  return map_tensors(call->c, vc_arg_count(call), args, map, user);
}

static vc_tensor *next_operand(vc_ctx *c, vc_tensor *tensor, int argument, const void *user) {
  vc_tensor *const **next = (vc_tensor *const **)user;
  return *(*next)++;
}

vc_value *vc_with_operands(vc_ctx *c, const vc_signature *signature, const vc_value *args,
                           vc_tensor *const *operands) {
  return map_tensors(c, signature->argument_count, args, next_operand, &operands);
}

vc_tensors vc_operands_of(vc_ctx *c, const vc_signature *signature, const vc_value *args) {
  int64_t most = 0;
  for (int i = 0; i < signature->argument_count; i++)
    most += vc_tensors_in(&args[i]).count;
  vc_tensor **operands = vc_scratch(c, most, sizeof(vc_tensor *));
  int count = 0;
  for (int i = 0; operands && i < signature->argument_count; i++) {
    vc_tensors tensors = vc_tensors_in(&args[i]);
    for (int k = 0; k < tensors.count; k++)
      if (tensors.items[k])
        operands[count++] = tensors.items[k];
  }
  return (vc_tensors){operands, count};
}
