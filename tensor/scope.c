#include "tensor/scope.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tensor/context.h"

enum {
  MOST_FRAMES = 200,
  /* Scratch memory from this size up comes from the buffer cache. */
  LARGE_SCRATCH = 16 * 1024,
};

void vc_release(vc_ctx *c, vc_tensor *tensor) {
  while (tensor && --tensor->references == 0) {
    vc_tensor *inner = tensor->inner;
    if (tensor->tangent)
      vc_release(c, tensor->tangent);
    if (tensor->storage)
      vc_storage_release(&c->buffers, tensor->storage);
    tensor->state = VC_HANDLE_SCOPE_ENDED;
    tensor->storage = NULL;
    tensor->inner = c->spare_handles;
    c->spare_handles = tensor;
    tensor = inner;
  }
}

static bool make_room_for_handle(vc_ctx *c) {
  if (c->owned_count < c->owned_capacity)
    return true;
  size_t capacity = c->owned_capacity ? 2 * c->owned_capacity : 256;
  vc_tensor **owned = realloc(c->owned, capacity * sizeof(vc_tensor *));
  if (!owned)
    return false;
  c->owned = owned;
  c->owned_capacity = capacity;
  return true;
}

vc_tensor *vc_new_handle(vc_ctx *c) {
  if (!make_room_for_handle(c))
    return vc_fail_out_of_memory(c);
  vc_tensor *tensor = c->spare_handles;
  if (tensor)
    c->spare_handles = tensor->inner;
  else
    tensor = vc_arena_alloc(&c->handles, sizeof *tensor);
  if (!tensor)
    return vc_fail_out_of_memory(c);
  tensor->state = VC_HANDLE_LIVE;
  tensor->references = 1;
  tensor->level = 0;
  tensor->storage = NULL;
  tensor->inner = NULL;
  tensor->tangent = NULL;
  tensor->captured.level = 0;
  c->owned[c->owned_count++] = tensor;
  return tensor;
}

vc_tensor *const *vc_latest_handles(const vc_ctx *c, int count) {
  return c->owned + c->owned_count - count;
}

static void give_to_parent(vc_ctx *c, size_t index) {
  size_t first = c->scope->first_owned++;
  vc_tensor *tensor = c->owned[index];
  c->owned[index] = c->owned[first];
  c->owned[first] = tensor;
}

vc_tensor *vc_adopt(vc_ctx *c, vc_tensor *tensor) {
  if (!make_room_for_handle(c))
    return vc_fail_out_of_memory(c);
  return c->owned[c->owned_count++] = vc_retain(tensor);
}

vc_tensor *vc_keep(vc_ctx *c, vc_tensor *tensor) {
  if (!tensor || tensor->state == VC_HANDLE_POISON || c->unopened_scopes > 0)
    return tensor;
  if (!vc_require_live(c, tensor, "the tensor to keep"))
    return &c->poison;
  if (!c->scope->parent)
    return tensor;
  if (vc_adopt(c, tensor) != tensor)
    return &c->poison;
  give_to_parent(c, c->owned_count - 1);
  return tensor;
}

void vc_retire_level(vc_ctx *c, uint64_t level) {
  for (size_t i = c->scope->first_owned; i < c->owned_count; i++) {
    vc_tensor *tensor = c->owned[i];
    if (tensor->level != level)
      continue;
    vc_drop(c, &tensor->inner);
    vc_drop(c, &tensor->tangent);
    tensor->state = VC_HANDLE_LEVEL_ENDED;
    give_to_parent(c, i);
  }
}

static void enter(vc_ctx *c, vc_scope *scope, vc_arena_mark scratch, bool is_frame) {
  *scope = (vc_scope){.parent = c->scope,
                      .first_owned = c->owned_count,
                      .scratch = scratch,
                      .fallback = c->fallback,
                      .frame_depth = c->scope->frame_depth + is_frame,
                      .is_frame = is_frame};
  c->scope = scope;
}

static void leave(vc_ctx *c) {
  vc_scope scope = *c->scope;
  while (c->owned_count > scope.first_owned)
    vc_release(c, c->owned[--c->owned_count]);
  c->fallback = scope.fallback;
  c->scope = scope.parent;
  vc_arena_rewind(&c->scratch, scope.scratch);
}

void vc_scope_begin(vc_ctx *c) {
  vc_arena_mark scratch = c->scratch.top;
  vc_scope *scope = c->unopened_scopes ? NULL : vc_arena_alloc(&c->scratch, sizeof *scope);
  if (scope) {
    enter(c, scope, scratch, false);
  } else {
    c->unopened_scopes++;
    vc_fail_out_of_memory(c);
  }
}

void vc_scope_end(vc_ctx *c) {
  if (c->unopened_scopes > 0)
    c->unopened_scopes--;
  else if (c->scope->is_frame)
    vc_fail(c, VC_ERROR_ARGUMENT, "vc_scope_end has no vc_scope_begin to match");
  else
    leave(c);
}

void vc_frame_begin(vc_ctx *c, vc_scope *frame) {
  enter(c, frame, c->scratch.top, true);
  if (frame->frame_depth > MOST_FRAMES)
    vc_fail(c, VC_ERROR_RESOURCE, "calls are nested more than %d deep", MOST_FRAMES);
  else if (c->unopened_scopes > 0)
    vc_fail_out_of_memory(c);
}

void vc_frame_settle(vc_ctx *c, vc_scope *frame, vc_error_kind blame) {
  if (c->scope != frame)
    vc_fail(c, blame, "a scope was left open");
  while (c->scope != frame)
    leave(c);
}

void vc_frame_end(vc_ctx *c, vc_scope *frame) {
  vc_frame_settle(c, frame, VC_ERROR_BAD_RULE);
  leave(c);
}

void vc_release_all(vc_ctx *c) {
  while (c->scope)
    leave(c);
  c->scope = &c->outermost;
  c->unopened_scopes = 0;
}

void *vc_scratch(vc_ctx *c, int64_t count, size_t item_size) {
  int64_t bytes;
  if (count < 0 || __builtin_mul_overflow(count, item_size, &bytes)) {
    vc_fail(c, VC_ERROR_RESOURCE, "scratch memory for %" PRId64 " items overflows", count);
    return NULL;
  }
  if (bytes < LARGE_SCRATCH)
    return vc_take_scratch(c, (int)bytes, 1);
  vc_tensor *holder = vc_empty(c, VC_I8, VC_INTS(bytes));
  return holder->storage ? holder->array.data : NULL;
}
