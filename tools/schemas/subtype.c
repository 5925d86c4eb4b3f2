/* A type is first brought to a normal form, a sorted set of alternatives: Scalar? and
 * Union(float, NoneType, SymInt, complex) both become {NoneType, complex, float, int}. Equal types
 * then have equal forms, so invariance costs one walk, not one in each direction at every level. */
#include "tools/schemas/compare.h"

#include "base/common.h"

/* Sets and alternatives take turns down the tree. A set has only members, and an alternative is a
 * type that is no union, optional or Scalar. */
typedef struct form {
  vc_type_kind kind;
  vc_substring name;
  struct form *members;
  struct form *next;
} form;

/* Axis is not here: the runtime wraps it and a batching rule shifts it, as neither does an int. */
static const char *const synonyms[][2] = {{"SymInt", "int"},      {"ScalarType", "int"},
                                          {"Layout", "int"},      {"MemoryFormat", "int"},
                                          {"DeviceIndex", "int"}, {"ConstQuantizerPtr", "int"},
                                          {"Dimname", "str"},     {"None", "NoneType"}};

static int order_of(const form *a, const form *b) {
  if (a->kind != b->kind)
    return (int)a->kind - (int)b->kind;
  if (a->name.length != b->name.length)
    return a->name.length - b->name.length;
  int order = a->name.length ? memcmp(a->name.start, b->name.start, (size_t)a->name.length) : 0;
  for (a = a->members, b = b->members; order == 0 && a && b; a = a->next, b = b->next)
    order = order_of(a, b);
  return order ? order : (a != NULL) - (b != NULL);
}

static bool insert(form *set, form added, vc_arena *arena) {
  form **link = &set->members;
  int order = 1;
  while (*link && (order = order_of(*link, &added)) < 0)
    link = &(*link)->next;
  if (order == 0)
    return true;
  form *copy = vc_arena_alloc(arena, sizeof *copy);
  if (!copy)
    return false;
  *copy = added;
  copy->next = *link;
  *link = copy;
  return true;
}

static bool insert_named(form *set, const char *name, vc_arena *arena) {
  return insert(set, (form){.kind = VC_TYPE_NAMED, .name = vc_whole(name)}, arena);
}

static bool is_class(vc_substring name) {
  return name.length > 0 && memchr(name.start, '.', (size_t)name.length);
}

static bool is_variable(vc_substring name) {
  static const char *const lower_case_types[] = {"bool", "int", "float", "complex", "str"};
  for (int i = 0; i < VC_LENGTH(lower_case_types); i++)
    if (vc_substring_is(name, lower_case_types[i]))
      return false;
  return name.length > 0 && name.start[0] >= 'a' && name.start[0] <= 'z' && !is_class(name);
}

static bool insert_type(form *set, const vc_type *type, vc_arena *arena) {
  if (type->kind == VC_TYPE_OPTIONAL || vc_substring_is(type->name, "Union")) {
    for (const vc_type *member = type->members; member; member = member->next)
      if (!insert_type(set, member, arena))
        return false;
    return type->kind != VC_TYPE_OPTIONAL || insert_named(set, "NoneType", arena);
  }
  for (int i = 0; i < VC_LENGTH(synonyms); i++)
    if (vc_substring_is(type->name, synonyms[i][0]))
      return insert_named(set, synonyms[i][1], arena);
  if (vc_substring_is(type->name, "Scalar"))
    return insert_named(set, "int", arena) && insert_named(set, "float", arena) &&
           insert_named(set, "complex", arena);
  /* PyTorch takes all type variables for one type. */
  if (is_variable(type->name))
    return insert_named(set, "t", arena);

  form whole = {.kind = type->kind, .name = type->name};
  form **link = &whole.members;
  for (const vc_type *member = type->members; member; member = member->next) {
    *link = vc_arena_zeroed(arena, sizeof **link);
    if (!*link || !insert_type(*link, member, arena))
      return false;
    link = &(*link)->next;
  }
  return insert(set, whole, arena);
}

static bool set_fits(const form *narrow, const form *wide);

static bool alternative_fits(const form *narrow, const form *wide) {
  if (vc_substring_is(wide->name, "Any") ||
      (vc_substring_is(wide->name, "AnyClassType") && is_class(narrow->name)))
    return true;
  bool is_covariant = narrow->kind == VC_TYPE_TUPLE || vc_substring_is(narrow->name, "Future") ||
                      vc_substring_is(narrow->name, "Await");
  if (!is_covariant)
    return order_of(narrow, wide) == 0;
  if (narrow->kind != wide->kind || !vc_substrings_equal(narrow->name, wide->name))
    return false;
  const form *left = narrow->members;
  const form *right = wide->members;
  for (; left && right; left = left->next, right = right->next)
    if (!set_fits(left, right))
      return false;
  return !left && !right;
}

static bool set_fits(const form *narrow, const form *wide) {
  for (const form *wanted = narrow->members; wanted; wanted = wanted->next) {
    const form *home = wide->members;
    while (home && !alternative_fits(wanted, home))
      home = home->next;
    if (!home)
      return false;
  }
  return true;
}

bool vc_type_fits(const vc_type *narrow, const vc_type *wide, vc_arena *scratch, bool *fits) {
  vc_arena_mark mark = scratch->top;
  form narrow_form = {0};
  form wide_form = {0};
  bool built = insert_type(&narrow_form, narrow, scratch) && insert_type(&wide_form, wide, scratch);
  *fits = built && set_fits(&narrow_form, &wide_form);
  vc_arena_rewind(scratch, mark);
  return built;
}
