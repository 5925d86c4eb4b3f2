#include "subjects/program/copies.h"

#include <string.h>

#include "base/array.h"
#include "tensor/context.h"

static bool is_copy_of(const vc_tensor *source, const vc_tensor *result) {
  int64_t count = vc_count(result);
  if (count == 0 || count != vc_count(source) || vc_dtype_of(result) != vc_dtype_of(source) ||
      vc_shares_storage(result, source))
    return false;
  size_t size = vc_dtype_size(vc_dtype_of(result));
  for (int64_t i = 0; i < count; i++)
    if (memcmp(vc_array_at(&source->array, i), vc_array_at(&result->array, i), size) != 0)
      return false;
  return true;
}

/* If one kernel calls another to make its copy, the copy is charged to the outer one. */
static void record(vc_copy_watch *watch, vc_copy copy) {
  vc_copy *latest = watch->count ? &watch->copies[watch->count - 1] : NULL;
  if (latest && latest->source == copy.source && vc_shares_storage(latest->result, copy.result))
    latest->entry = copy.entry;
  else if (watch->count < VC_MOST_COPIES)
    watch->copies[watch->count++] =
        (vc_copy){copy.entry, vc_retain(copy.source), vc_retain(copy.result)};
}

static void observe(vc_kernel_probe *probe, const vc_call *call, vc_tensor *const *out) {
  vc_copy_watch *watch = (vc_copy_watch *)probe;
  if (call->c->registry->fallback_uses != watch->fallback_uses)
    return;
  /* Arithmetic gives back an operand only by chance, as in a product with ones. */
  if (!(call->entry->op.flags & VC_OP_EXACT))
    return;
  vc_tensors operands = vc_operands_of(call->c, &call->entry->signature, call->args);
  for (int i = 0; i < call->result_count; i++) {
    int k = 0;
    while (k < operands.count && !is_copy_of(operands.items[k], out[i]))
      k++;
    if (k < operands.count)
      record(watch, (vc_copy){call->entry, operands.items[k], out[i]});
  }
}

void vc_copy_watch_begin(vc_ctx *c, vc_copy_watch *watch) {
  watch->probe.observe = observe;
  watch->fallback_uses = c->registry->fallback_uses;
  watch->count = 0;
  c->kernel_probe = &watch->probe;
}

void vc_copy_watch_end(vc_ctx *c, vc_copy_watch *watch) {
  c->kernel_probe = NULL;
  for (int i = 0; i < watch->count; i++) {
    vc_release(c, watch->copies[i].source);
    vc_release(c, watch->copies[i].result);
  }
}
