#include "schema/compare.h"

#include "schema/defaults.h"
#include "schema/print.h"
#include "schema/subtype.h"

typedef struct {
  vc_arena *arena;
  const vc_reason **first;
  const vc_reason **link;
  bool out_of_memory;
} comparison;

/* An old entry, and the new one in its place. */
typedef struct {
  const vc_schema_entry *older;
  const vc_schema_entry *newer; /* or NULL */
  int position;                 /* of the old one, from 1 */
  bool is_result;
} pair;

/* Begins with the pair's old entry, unless `about` is NULL. */
VC_PRINTF(3, 4) static void object(comparison *c, const pair *about, const char *format, ...) {
  char text[VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(text);
  if (about)
    vc_put(&writer, "%s %d ", about->is_result ? "return" : "argument", about->position);
  if (about && about->older->name.length > 0)
    vc_put(&writer, "`%.*s` ", about->older->name.length, about->older->name.start);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);

  vc_reason *reason = vc_arena_zeroed(c->arena, sizeof *reason);
  if (!reason || !(reason->text = vc_arena_string(c->arena, text, writer.length))) {
    c->out_of_memory = true;
    return;
  }
  *c->link = reason;
  c->link = &reason->next;
}

static vc_spelling spell_type(const vc_schema_entry *entry) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_schema_type(&writer, entry->type);
  return spelling;
}

static vc_spelling spell_default(const vc_schema_entry *entry) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put_literal(&writer, entry->default_value);
  return spelling;
}

/* A type with its question marks taken off. PyTorch keeps the annotations of an argument and of the
 * items of its lists, and drops those within tuples, Dict and the like. */
typedef struct {
  const vc_annotation *alias;
  const vc_type *items; /* NULL unless it is a list */
  int length;           /* the N of [N], or -1 */
} layer;

static layer layer_of(const vc_type *type) {
  layer found = {.length = -1};
  for (; type; type = type->kind == VC_TYPE_OPTIONAL ? type->members : NULL) {
    found.alias = found.alias ? found.alias : type->alias;
    found.items = type->kind == VC_TYPE_LIST ? type->members : NULL;
    found.length = type->has_length ? type->list_length : -1;
  }
  return found;
}

static bool is_written(const vc_type *type) {
  layer outer = layer_of(type);
  return outer.alias ? outer.alias->written : outer.items && is_written(outer.items);
}

static bool sets_within(const vc_alias_set *some, const vc_alias_set *all) {
  for (; some; some = some->next) {
    const vc_alias_set *twin = all;
    while (twin && !vc_substrings_equal(twin->name, some->name))
      twin = twin->next;
    if (!twin)
      return false;
  }
  return true;
}

static bool same_sets(const vc_alias_set *a, const vc_alias_set *b) {
  return sets_within(a, b) && sets_within(b, a);
}

static bool same_alias(const vc_annotation *a, const vc_annotation *b) {
  if (!a || !b)
    return a == b;
  return a->written == b->written && a->serial == b->serial && same_sets(a->before, b->before) &&
         same_sets(a->after ? a->after : a->before, b->after ? b->after : b->before);
}

static bool same_aliases(const vc_type *a, const vc_type *b) {
  layer left = layer_of(a);
  layer right = layer_of(b);
  return same_alias(left.alias, right.alias) &&
         ((!left.items && !right.items) || same_aliases(left.items, right.items));
}

static void object_to_type(comparison *c, const pair *p, const char *what) {
  object(c, p, "changed its %s from `%s` to `%s`", what, spell_type(p->older).text,
         spell_type(p->newer).text);
}

/* An argument may take more than it did, and a result may give less. */
static void compare_types(comparison *c, const pair *p) {
  const vc_type *older = p->older->type;
  const vc_type *newer = p->newer->type;
  bool fits = false;
  if (!vc_type_fits(p->is_result ? newer : older, p->is_result ? older : newer, c->arena, &fits))
    c->out_of_memory = true;
  else if (!fits)
    object_to_type(c, p, "type");
  else if (layer_of(older).length != layer_of(newer).length)
    object_to_type(c, p, "list length");
  if (!same_aliases(older, newer))
    object_to_type(c, p, "alias annotation");
}

static void compare_pair(comparison *c, const pair *p) {
  vc_substring name = p->newer->name;
  if (!vc_substrings_equal(p->older->name, name)) {
    if (name.length == 0)
      object(c, p, "lost its name");
    else
      object(c, p, "is now named `%.*s`", name.length, name.start);
    return;
  }
  compare_types(c, p);
  if (p->newer->keyword_only && !p->older->keyword_only)
    object(c, p, "became keyword-only");
  if (p->older->default_value && !p->newer->default_value)
    object(c, p, "lost its default");
  else if (p->older->default_value && !vc_defaults_equal(p->older, p->newer))
    object(c, p, "changed its default from `%s` to `%s`%s", spell_default(p->older).text,
           spell_default(p->newer).text,
           vc_substrings_equal(p->older->default_value->spelling, p->newer->default_value->spelling)
               ? ", which the new type reads as another value"
               : "");
}

/* The first keyword-only argument that is written to, or NULL. */
static const vc_schema_entry *tail_of(const vc_schema *schema) {
  const vc_schema_entry *entry = schema->arguments.first;
  while (entry && !(entry->keyword_only && is_written(entry->type)))
    entry = entry->next;
  return entry;
}

/* From 1, or 0 if there is none of that name. */
static int position_of(const vc_schema *schema, vc_substring name) {
  int position = 1;
  for (const vc_schema_entry *entry = schema->arguments.first; entry;
       entry = entry->next, position++)
    if (vc_substrings_equal(entry->name, name))
      return position;
  return 0;
}

static void compare_argument(comparison *c, const pair *p, const vc_schema *newer) {
  bool in_place = p->newer && vc_substrings_equal(p->older->name, p->newer->name);
  int position = in_place ? 0 : position_of(newer, p->older->name);
  if (position == p->position)
    object(c, p, "moved into or out of the out arguments");
  else if (position > 0 && p->newer)
    object(c, p, "is now argument %d, and `%.*s` has its place", position, p->newer->name.length,
           p->newer->name.start);
  else if (position > 0)
    object(c, p, "is now argument %d", position);
  else if (p->newer)
    compare_pair(c, p);
  else
    object(c, p, "is gone");
}

static void compare_arguments(comparison *c, const vc_schema *older, const vc_schema *newer) {
  const vc_schema_entry *old_tail = tail_of(older);
  const vc_schema_entry *new_tail = tail_of(newer);
  const vc_schema_entry *next = newer->arguments.first;
  pair p = {.older = older->arguments.first, .position = 1};
  for (; p.older != old_tail; p.older = p.older->next, p.position++) {
    p.newer = next == new_tail ? NULL : next;
    next = p.newer ? next->next : next;
    compare_argument(c, &p, newer);
  }
  const vc_schema_entry *extra = next;
  next = new_tail;
  for (; p.older; p.older = p.older->next, p.position++) {
    p.newer = next;
    next = next ? next->next : NULL;
    compare_argument(c, &p, newer);
  }
  /* An old argument that was pushed along has its reason already. */
  for (; extra != new_tail; extra = extra->next)
    if (!extra->default_value && (!*c->first || position_of(older, extra->name) == 0))
      object(c, NULL, "`%.*s` is new and has no default", extra->name.length, extra->name.start);
}

static void compare_results(comparison *c, const vc_schema_entries *older,
                            const vc_schema_entries *newer) {
  if (older->count != newer->count) {
    object(c, NULL, "the number of returns changed from %d to %d", older->count, newer->count);
    return;
  }
  for (pair p = {older->first, newer->first, 1, true}; p.older; p.position++) {
    compare_pair(c, &p);
    p.older = p.older->next;
    p.newer = p.newer->next;
  }
}

static void compare_dots(comparison *c, bool older, bool newer, const char *where) {
  if (older != newer)
    object(c, NULL, "the %s %s `...`", where, newer ? "gained" : "lost");
}

bool vc_schema_compare(const vc_schema *older, const vc_schema *newer, vc_arena *arena,
                       const vc_reason **reasons) {
  *reasons = NULL;
  comparison c = {arena, reasons, reasons, false};
  if (vc_substrings_equal(older->overload, newer->overload)) {
    compare_arguments(&c, older, newer);
    compare_dots(&c, older->arguments.variadic, newer->arguments.variadic, "arguments");
    compare_results(&c, &older->results, &newer->results);
    compare_dots(&c, older->results.variadic, newer->results.variadic, "returns");
  } else {
    object(&c, NULL, "it is another overload");
  }
  return !c.out_of_memory;
}
