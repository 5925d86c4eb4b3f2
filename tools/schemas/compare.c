#include "tools/schemas/compare.h"

#include "dispatch/schema/print.h"

typedef struct {
  vc_arena *arena;
  const vc_reason **link;
  bool out_of_memory;
  const vc_schema_entry *old_arguments, *new_arguments;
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
    object(c, p, name.length == 0 ? "lost its name" : "is now named `%.*s`", name.length,
           name.start);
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

static bool is_out_argument(const vc_schema_entry *entry) {
  return entry->keyword_only && is_written(entry->type);
}

/* The first out argument, or NULL. */
static const vc_schema_entry *tail_of(const vc_schema_entry *entry) {
  while (entry && !is_out_argument(entry))
    entry = entry->next;
  return entry;
}

/* From 1 at `entry`, or 0 if none from there on has that name. */
static int position_of(const vc_schema_entry *entry, vc_substring name) {
  for (int position = 1; entry; entry = entry->next, position++)
    if (vc_substrings_equal(entry->name, name))
      return position;
  return 0;
}

static bool is_in_tail(const vc_schema_entry *arguments, vc_substring name) {
  return position_of(tail_of(arguments), name) > 0;
}

static void object_to_newcomer(comparison *c, const vc_schema_entry *entry) {
  object(c, NULL, "`%.*s` is new and has no default", entry->name.length, entry->name.start);
}

/* Whether the two are the same argument. If not, it is a renaming only if neither name is on the
 * other side. */
static bool compare_argument(comparison *c, const pair *p) {
  vc_substring name = p->older->name;
  bool in_place = p->newer && vc_substrings_equal(name, p->newer->name);
  int position = position_of(c->new_arguments, name);
  bool is_out = is_in_tail(c->new_arguments, name);
  bool has_newcomer = p->newer && position_of(c->old_arguments, p->newer->name) == 0;
  if (in_place || (position == 0 && has_newcomer)) {
    compare_pair(c, p);
  } else if (position == 0) {
    object(c, p, "is gone");
  } else if (is_in_tail(c->old_arguments, name) != is_out) {
    object(c, p, "is %s among the out arguments", is_out ? "now" : "no longer");
  } else if (position == p->position) {
    object(c, p, "changed its place among the out arguments");
  } else if (!has_newcomer) {
    object(c, p, "is now argument %d", position);
  } else {
    object(c, p, "is now argument %d, and `%.*s` has its place", position, p->newer->name.length,
           p->newer->name.start);
    if (!p->newer->default_value && !is_out_argument(p->newer))
      object_to_newcomer(c, p->newer);
  }
  return in_place;
}

static void compare_arguments(comparison *c) {
  const vc_schema_entry *old_tail = tail_of(c->old_arguments);
  const vc_schema_entry *new_tail = tail_of(c->new_arguments);
  const vc_schema_entry *next = c->new_arguments;
  pair p = {.older = c->old_arguments, .position = 1};
  bool all_in_place = true;
  for (; p.older != old_tail; p.older = p.older->next, p.position++) {
    p.newer = next == new_tail ? NULL : next;
    next = p.newer ? next->next : next;
    all_in_place &= compare_argument(c, &p);
  }
  const vc_schema_entry *extra = next;
  next = new_tail;
  for (; p.older; p.older = p.older->next, p.position++) {
    p.newer = next;
    next = next ? next->next : NULL;
    all_in_place &= compare_argument(c, &p);
  }
  /* An old argument that was pushed along has its reason already. */
  for (; extra != new_tail; extra = extra->next)
    if (!extra->default_value && (all_in_place || position_of(c->old_arguments, extra->name) == 0))
      object_to_newcomer(c, extra);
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
  comparison c = {arena, reasons, false, older->arguments.first, newer->arguments.first};
  if (vc_substrings_equal(older->overload, newer->overload)) {
    compare_arguments(&c);
    compare_dots(&c, older->arguments.variadic, newer->arguments.variadic, "arguments");
    compare_results(&c, &older->results, &newer->results);
    compare_dots(&c, older->results.variadic, newer->results.variadic, "returns");
  } else {
    object(&c, NULL, "it is another overload");
  }
  return !c.out_of_memory;
}
