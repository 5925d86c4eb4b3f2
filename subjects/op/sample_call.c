#include "dispatch/level.h"
#include "subjects/op/sample.h"

void vc_sample_args(const vc_sample *sample, const vc_signature *signature,
                    vc_tensor *const *tensors, vc_tensor **items, vc_value *args) {
  const vc_sample_form *form = sample->user;
  for (int i = 0; i < sample->attribute_count; i++)
    args[sample->attributes[i].argument] = sample->attributes[i].value;
  for (int i = 0; i < signature->argument_count; i++) {
    int count = form->tensor_counts[i];
    if (count != VC_ABSENT && !signature->arguments[i].is_list) {
      args[i] = vc_operand(*tensors++);
    } else if (count != VC_ABSENT) {
      args[i] = vc_operand_list((vc_tensors){items, count});
      for (int k = 0; k < count; k++)
        *items++ = form->holes[i] >> k & 1 ? NULL : *tensors++;
    }
  }
}

static vc_tensors make_canonical(vc_ctx *c, vc_entry *entry, const vc_value *args,
                                 vc_tensors results) {
  vc_tensor **out = vc_scratch(c, results.count, sizeof(vc_tensor *));
  if (!out || vc_failed(c))
    return results;
  for (int i = 0; i < results.count; i++)
    out[i] = results.items[i];
  vc_call call = {.c = c,
                  .entry = entry,
                  .args = args,
                  .results = (vc_tensor **)results.items,
                  .result_count = results.count};
  entry->op.canonical(c, &call, out);
  return (vc_tensors){out, results.count};
}

vc_tensors vc_canonical_results(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                                vc_tensor *const *tensors, vc_tensors results) {
  vc_value args[VC_MAX_PARAMETERS];
  vc_tensor *items[VC_MAX_LIST_ITEMS];
  vc_sample_args(sample, &entry->signature, tensors, items, args);
  return make_canonical(c, entry, args, results);
}

vc_tensors vc_call_sample(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                          vc_tensor *const *tensors, unsigned manner) {
  vc_value args[VC_MAX_PARAMETERS];
  vc_tensor *items[VC_MAX_LIST_ITEMS];
  vc_sample_args(sample, &entry->signature, tensors, items, args);
  vc_tensors results =
      (manner & VC_CALL_DECOMPOSED ? vc_apply_decomposed : vc_apply_entry)(c, entry, args);
  return (manner & VC_CALL_CANONICAL) && entry->op.canonical
             ? make_canonical(c, entry, args, results)
             : results;
}
