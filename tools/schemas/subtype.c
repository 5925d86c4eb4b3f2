/* A type is first brought to a normal form, a sorted set of alternatives: Scalar? and
 * Union(float, NoneType, SymInt, complex) both become {NoneType, complex, float, int}. Equal types
 * then have equal forms, so invariance costs one walk, not one in each direction at every level. */
#include "tools/schemas/meaning.h"

#include "base/common.h"

typedef struct alternative alternative;
typedef struct choice choice;

/* A type that is no union, optional or Scalar. */
struct alternative {
  vc_type_kind kind;
  vc_substring name;
  choice *members;
  alternative *next;
};

struct choice {
  alternative *first;
  choice *next; /* among the members of the enclosing alternative */
};

/* Axis is not here: the runtime wraps it and a batching rule shifts it, as neither does an int. */
static const char *const synonyms[][2] = {{"SymInt", "int"},      {"ScalarType", "int"},
                                          {"Layout", "int"},      {"MemoryFormat", "int"},
                                          {"DeviceIndex", "int"}, {"ConstQuantizerPtr", "int"},
                                          {"Dimname", "str"},     {"None", "NoneType"}};

static int order_choices(const choice *a, const choice *b);

static int order_alternatives(const alternative *a, const alternative *b) {
  if (a->kind != b->kind)
    return (int)a->kind - (int)b->kind;
  if (a->name.length != b->name.length)
    return a->name.length - b->name.length;
  int order = a->name.length ? memcmp(a->name.start, b->name.start, (size_t)a->name.length) : 0;
  const choice *left = a->members;
  const choice *right = b->members;
  for (; order == 0 && left && right; left = left->next, right = right->next)
    order = order_choices(left, right);
  return order ? order : (left != NULL) - (right != NULL);
}

static int order_choices(const choice *a, const choice *b) {
  int order = 0;
  const alternative *left = a->first;
  const alternative *right = b->first;
  for (; order == 0 && left && right; left = left->next, right = right->next)
    order = order_alternatives(left, right);
  return order ? order : (left != NULL) - (right != NULL);
}

static bool insert(choice *set, alternative added, vc_arena *arena) {
  alternative **link = &set->first;
  int order = 1;
  while (*link && (order = order_alternatives(*link, &added)) < 0)
    link = &(*link)->next;
  if (order == 0)
    return true;
  alternative *copy = vc_arena_alloc(arena, sizeof *copy);
  if (!copy)
    return false;
  *copy = added;
  copy->next = *link;
  *link = copy;
  return true;
}

static bool insert_named(choice *set, const char *name, vc_arena *arena) {
  return insert(set, (alternative){.kind = VC_TYPE_NAMED, .name = {name, (int)strlen(name)}},
                arena);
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

static bool insert_type(choice *set, const vc_type *type, vc_arena *arena) {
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

  alternative whole = {.kind = type->kind, .name = type->name};
  choice **link = &whole.members;
  for (const vc_type *member = type->members; member; member = member->next) {
    *link = vc_arena_zeroed(arena, sizeof **link);
    if (!*link || !insert_type(*link, member, arena))
      return false;
    link = &(*link)->next;
  }
  return insert(set, whole, arena);
}

static bool choice_fits(const choice *narrow, const choice *wide);

static bool alternative_fits(const alternative *narrow, const alternative *wide) {
  if (vc_substring_is(wide->name, "Any") ||
      (vc_substring_is(wide->name, "AnyClassType") && is_class(narrow->name)))
    return true;
  bool is_covariant = narrow->kind == VC_TYPE_TUPLE || vc_substring_is(narrow->name, "Future") ||
                      vc_substring_is(narrow->name, "Await");
  if (!is_covariant)
    return order_alternatives(narrow, wide) == 0;
  if (narrow->kind != wide->kind || !vc_substrings_equal(narrow->name, wide->name))
    return false;
  const choice *left = narrow->members;
  const choice *right = wide->members;
  for (; left && right; left = left->next, right = right->next)
    if (!choice_fits(left, right))
      return false;
  return !left && !right;
}

static bool choice_fits(const choice *narrow, const choice *wide) {
  for (const alternative *wanted = narrow->first; wanted; wanted = wanted->next) {
    const alternative *home = wide->first;
    while (home && !alternative_fits(wanted, home))
      home = home->next;
    if (!home)
      return false;
  }
  return true;
}

bool vc_type_fits(const vc_type *narrow, const vc_type *wide, vc_arena *scratch, bool *fits) {
  vc_arena_mark mark = scratch->top;
  choice narrow_form = {0};
  choice wide_form = {0};
  bool built = insert_type(&narrow_form, narrow, scratch) && insert_type(&wide_form, wide, scratch);
  *fits = built && choice_fits(&narrow_form, &wide_form);
  vc_arena_rewind(scratch, mark);
  return built;
}
