#include "tools/schemas/index.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/error.h"
#include "dispatch/schema/print.h"

enum { FIRST_CAPACITY = 256 };

static void *allocate(vc_schema_index *index, size_t bytes) {
  return vc_arena_aligned(&index->arena, bytes, alignof(void *));
}

/* The line has the name as it is, unless there are spaces around its colons. False if memory is
 * short. */
static bool spell_name(vc_schema_index *index, const vc_schema *named, vc_substring *name) {
  int prefix = named->space.length > 0 ? named->space.length + (int)strlen("::") : 0;
  *name = (vc_substring){named->name.start - prefix, prefix + named->name.length};
  if (prefix == 0 || name->start == named->space.start)
    return true;
  size_t capacity = (size_t)name->length + 1;
  char *text = allocate(index, capacity);
  if (!text)
    return false;
  vc_writer writer = vc_writer_over(text, capacity);
  vc_put_op_name(&writer, named);
  name->start = text;
  return true;
}

static bool grow(vc_schema_index *index) {
  int capacity = index->capacity ? 2 * index->capacity : FIRST_CAPACITY;
  vc_overloads **ops = realloc(index->ops, (size_t)capacity * sizeof(vc_overloads *));
  if (!ops)
    return false;
  index->ops = ops;
  index->capacity = capacity;
  return true;
}

/* NULL if memory is short. */
static vc_overloads *find_or_add_op(vc_schema_index *index, vc_substring name) {
  const vc_symbol *known = vc_find_symbol(&index->names, name);
  if (known)
    return index->ops[known->meaning];
  int place = index->names.count;
  vc_overloads *op = allocate(index, sizeof *op);
  if (!op || (place == index->capacity && !grow(index)) ||
      !vc_add_symbol(&index->names, name, place))
    return NULL;
  *op = (vc_overloads){0};
  return index->ops[place] = op;
}

const vc_overloads *vc_index_schema(vc_schema_index *index, vc_schema_side side, const char *line,
                                    const vc_schema *named, vc_error *error) {
  vc_substring name;
  vc_overloads *op = spell_name(index, named, &name) ? find_or_add_op(index, name) : NULL;
  vc_overload *added = op ? allocate(index, sizeof *added) : NULL;
  if (!added) {
    vc_error_out_of_memory(error);
    return NULL;
  }
  if (op->count[side] == VC_MOST_OVERLOADS) {
    vc_error_set(error, VC_ERROR_RESOURCE, "%.*s has more than the limit of %d schemas",
                 name.length, name.start, VC_MOST_OVERLOADS);
    return NULL;
  }
  *added = (vc_overload){line, op->last[side]};
  op->last[side] = added;
  op->count[side]++;
  return op;
}

void vc_schema_index_free(vc_schema_index *index) {
  vc_symbols_free(&index->names);
  free(index->ops);
  vc_arena_free(&index->arena);
  *index = (vc_schema_index){0};
}
