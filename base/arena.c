#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = VC_ARENA_ALIGNMENT, BLOCK_BYTES = 64 * 1024 };

struct vc_arena_block {
  vc_arena_block *previous;
  size_t capacity;
  alignas(ALIGNMENT) char bytes[];
};

static vc_arena_block *obtain_block(vc_arena *arena, size_t bytes) {
  vc_arena_block *block = arena->spare;
  if (block && bytes <= BLOCK_BYTES) {
    arena->spare = block->previous;
    return block;
  }
  size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
  block = aligned_alloc(ALIGNMENT, sizeof *block + capacity);
  if (block)
    block->capacity = capacity;
  return block;
}

bool vc_arena_grow(vc_arena *arena, size_t bytes) {
  if (bytes > PTRDIFF_MAX / 2)
    return false;
  vc_arena_block *block = obtain_block(arena, (bytes / ALIGNMENT + 1) * ALIGNMENT);
  if (!block)
    return false;
  block->previous = arena->top.block;
  arena->top = (vc_arena_mark){block, block->bytes, block->capacity};
  return true;
}

void *vc_arena_zeroed(vc_arena *arena, size_t bytes) {
  void *start = vc_arena_alloc(arena, bytes);
  return start ? memset(start, 0, bytes) : NULL;
}

char *vc_arena_string(vc_arena *arena, const char *start, size_t length) {
  char *copy = vc_arena_alloc(arena, length + 1);
  if (copy) {
    memcpy(copy, start, length);
    copy[length] = '\0';
  }
  return copy;
}

char *vc_arena_format_list(vc_arena *arena, const char *format, va_list values) {
  char *text = NULL;
  int length = vasprintf(&text, format, values);
  if (length < 0)
    return NULL;
  char *copy = vc_arena_string(arena, text, (size_t)length);
  free(text);
  return copy;
}

char *vc_arena_format(vc_arena *arena, const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = vc_arena_format_list(arena, format, values);
  va_end(values);
  return text;
}

void vc_arena_drop_blocks(vc_arena *arena, const vc_arena_block *last_kept) {
  while (arena->top.block != last_kept) {
    vc_arena_block *block = arena->top.block;
    arena->top.block = block->previous;
    if (block->capacity == BLOCK_BYTES) {
      block->previous = arena->spare;
      arena->spare = block;
    } else {
      free(block);
    }
  }
}

void vc_arena_free(vc_arena *arena) {
  vc_arena_rewind(arena, (vc_arena_mark){0});
  while (arena->spare) {
    vc_arena_block *block = arena->spare;
    arena->spare = block->previous;
    free(block);
  }
}
