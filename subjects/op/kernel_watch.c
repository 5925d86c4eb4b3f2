#include "subjects/op/kernel_watch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "base/dtype.h"
#include "base/guard.h"
#include "dispatch/level.h"
#include "tensor/context.h"
#include "verify/execute/nudge.h"

/* Such a result is the whole of a row-major buffer that the dispatcher has just allocated. */
static bool is_fresh(const vc_call *call, vc_tensor *const *out, int index) {
  return vc_result_parameter(&call->entry->signature, index)->alias_of < 0 &&
         out[index] == call->results[index];
}

/* Arithmetic keeps the bits of a NaN, so a float that was added to the fill still shows it. */
static bool holds_fill(const vc_array *array) {
  int64_t count = vc_array_count(array);
  int found = 0;
  if (array->dtype == VC_F32)
    for (const uint32_t *at = array->data, *end = at + count; at < end; at++)
      found |= *at << 1 == UINT32_MAX << 1;
  else if (array->dtype == VC_F64)
    for (const uint64_t *at = array->data, *end = at + count; at < end; at++)
      found |= *at << 1 == UINT64_MAX << 1;
  else
    return array->dtype == VC_BOOL && memchr(array->data, VC_POISON_BYTE, (size_t)count);
  return found;
}

/* Whether the kernel may have left the fill of a fresh buffer in a result. In an integer the fill
 * is -1, which says nothing, so every kernel is suspected in the call that first tries a sample. */
static bool is_suspect(const vc_kernel_watch *watch, const vc_call *call, vc_tensor *const *out) {
  for (int i = 0; i < call->result_count; i++)
    if (vc_result_parameter(&call->entry->signature, i)->alias_of < 0 &&
        (watch->asked->is_probe || (is_fresh(call, out, i) && holds_fill(&out[i]->array))))
      return !vc_writes_an_argument(&call->entry->signature);
  return false;
}

static int64_t first_changed_element(const vc_array *before, const vc_array *after) {
  int64_t count = vc_smaller(vc_array_count(before), vc_array_count(after));
  if (before->dtype == after->dtype && vc_array_is_row_major(before) &&
      vc_array_is_row_major(after) &&
      memcmp(before->data, after->data, (size_t)count * vc_dtype_size(before->dtype)) == 0)
    return -1;
  for (int64_t i = 0; i < count; i++) {
    double a = vc_read(before, i);
    double b = vc_read(after, i);
    if (a != b && !(isnan(a) && isnan(b)))
      return i;
  }
  return -1;
}

/* Gives the first result that has changed, and the element at which; or -1. */
static int call_again(const vc_call *call, vc_tensor *const *out, bool zeroed, int64_t *element) {
  vc_ctx *c = call->c;
  vc_kernel_probe *probe = c->kernel_probe;
  vc_scope_begin(c);
  c->kernel_probe = NULL;
  c->buffers.zeroed = zeroed;
  vc_tensors again = vc_apply_entry(c, call->entry, call->args);
  c->buffers.zeroed = false;
  c->kernel_probe = probe;
  int result = -1;
  for (int i = 0; !vc_failed(c) && i < call->result_count && result < 0; i++) {
    *element = first_changed_element(&out[i]->array, &again.items[i]->array);
    result = *element < 0 ? -1 : i;
  }
  vc_scope_end(c);
  return result;
}

/* The kernel is called again on buffers of zeros, and is innocent if its results stay the same: it
 * only copied the fill from an argument. It is innocent too if they change without the zeros. */
static void require_own_values(vc_kernel_watch *watch, const vc_call *call, vc_tensor *const *out) {
  int64_t element = 0;
  int result = call_again(call, out, true, &element);
  if (result < 0 || call_again(call, out, false, &(int64_t){0}) >= 0)
    return;
  watch->found_unwritten = true;
  vc_fail(call->c, VC_ERROR_BAD_RULE,
          "element %" PRId64 " of result %d depends on uninitialised memory: the kernel never "
          "writes it, or reads it first",
          element, result);
  vc_blame(call, "the kernel of");
}

static void jitter(vc_kernel_watch *watch, const vc_array *array) {
  double epsilon = vc_dtype_table[array->dtype].epsilon;
  uint64_t key = vc_random_bits(&watch->random) << 1 | (watch->asked->jitter.seed % 2);
  for (int64_t i = 0, count = epsilon > 0 ? vc_array_count(array) : 0; i < count; i++) {
    void *element = vc_array_offset(array, i);
    double value = vc_load_real(element, array->dtype);
    double tilt = vc_tilt(key, i, value);
    /* The sign of a zero depends on the order of a sum too. */
    vc_store_real(element, array->dtype,
                  value == 0 ? copysign(0, tilt) : value * (1 + 1.5 * epsilon * tilt));
  }
}

static void observe(vc_kernel_probe *probe, const vc_call *call, vc_tensor *const *out) {
  vc_kernel_watch *watch = (vc_kernel_watch *)probe;
  if (is_suspect(watch, call, out))
    require_own_values(watch, call, out);
  vc_jitter wanted = watch->asked->jitter;
  if (!wanted.seed || (!wanted.of_all && (call->entry->op.flags & VC_OP_EXACT)))
    return;
  for (int i = 0; i < call->result_count; i++)
    if (is_fresh(call, out, i))
      jitter(watch, &out[i]->array);
}

void vc_kernel_watch_begin(vc_ctx *c, vc_kernel_watch *watch, const vc_subject_call *asked) {
  *watch = (vc_kernel_watch){
      {observe}, c->kernel_probe, asked, vc_random_stream(asked->jitter.seed, 0, 0, 0), false};
  c->kernel_probe = &watch->probe;
}

void vc_kernel_watch_end(vc_ctx *c, const vc_kernel_watch *watch) {
  c->kernel_probe = watch->outer;
}
