/* Recursive descent over the grammar in schema.h. */
#include "dispatch/schema/schema.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

typedef struct {
  vc_scanner in;
  vc_arena *arena;
  int bare_aliases;
  int parts;
} parser;

/* After any other name, a parenthesis opens an alias annotation. */
static const struct {
  const char *name;
  int member_count; /* 0 for one or more */
} generics[] = {{"Dict", 2}, {"Future", 1}, {"Await", 1}, {"RRef", 1}, {"Union", 0}};

static inline void *new_node(parser *p, size_t bytes) {
  void *node = vc_arena_alloc(p->arena, bytes);
  if (node)
    return memset(node, 0, bytes);
  vc_error_out_of_memory(p->in.error);
  return NULL;
}

static inline void *new_part(parser *p, size_t bytes) {
  if (++p->parts <= VC_SCHEMA_MAX_PARTS)
    return new_node(p, bytes);
  vc_scan_fail(&p->in, p->in.at, "the schema has more than %d types and alias sets",
               VC_SCHEMA_MAX_PARTS);
  return NULL;
}

static bool parse_word(parser *p, const char *wanted, vc_substring *word) {
  *word = vc_scan_word(&p->in);
  return word->length > 0 || vc_scan_expected(&p->in, wanted);
}

static bool close_list(parser *p) {
  return vc_scan_take(&p->in, ")") || vc_scan_expected(&p->in, "',' or ')'");
}

/* The text from `start` to the end of the last token. */
static vc_substring text_since(const parser *p, const char *start) {
  const char *end = p->in.at;
  while ((unsigned char)end[-1] <= ' ')
    end--;
  return (vc_substring){start, (int)(end - start)};
}

static bool parse_alias_sets(parser *p, const vc_alias_set **link) {
  do {
    vc_alias_set *set = new_part(p, sizeof *set);
    if (!set)
      return false;
    if (vc_scan_take(&p->in, "*"))
      set->name = (vc_substring){p->in.at - 1, 1};
    else if (!parse_word(p, "the name of an alias set", &set->name))
      return false;
    *link = set;
    link = &set->next;
  } while (vc_scan_take(&p->in, "|"));
  return true;
}

/* PyTorch prints a bare "!" as "($0! -> )". Goes on from the dollar sign. */
static bool parse_numbered_alias(parser *p) {
  int64_t number = 0;
  return vc_scan_integer(&p->in, &number) && vc_scan_require(&p->in, "!") &&
         vc_scan_require(&p->in, "->") && vc_scan_require(&p->in, ")");
}

static bool parse_alias_if_any(parser *p, vc_type *type) {
  char first = vc_scan_peek(&p->in);
  if (first != '(' && first != '!')
    return true;
  p->in.at++;
  vc_annotation *alias = new_node(p, sizeof *alias);
  if (!alias)
    return false;
  type->alias = alias;
  if (first == '!' || vc_scan_take(&p->in, "$")) {
    *alias = (vc_annotation){.serial = ++p->bare_aliases, .written = true};
    return first == '!' || parse_numbered_alias(p);
  }
  if (!parse_alias_sets(p, &alias->before))
    return false;
  alias->written = vc_scan_take(&p->in, "!");
  if (vc_scan_take(&p->in, "->") && !parse_alias_sets(p, &alias->after))
    return false;
  return vc_scan_require(&p->in, ")");
}

static bool too_deep(parser *p) {
  return vc_scan_fail(&p->in, p->in.at, "types nest more than %d deep", VC_SCHEMA_MAX_DEPTH);
}

/* A type, with the number of levels in it. A suffix adds a level above those already parsed, so
 * counting on the way down is not enough to bound the tree. */
typedef struct {
  vc_type *type;
  int height;
} subtree;

static bool parse_type(parser *p, int depth, subtree *tree);

/* Goes on from the opening parenthesis. */
static bool parse_members(parser *p, int depth, subtree *tree, int *count) {
  const vc_type **link = &tree->type->members;
  if (tree->type->kind == VC_TYPE_TUPLE && vc_scan_take(&p->in, ")"))
    return true;
  do {
    subtree member;
    if (!parse_type(p, depth + 1, &member))
      return false;
    *link = member.type;
    link = &member.type->next;
    tree->height = (int)vc_larger(tree->height, member.height + 1);
    ++*count;
  } while (vc_scan_take(&p->in, ","));
  return close_list(p);
}

static bool parse_type_name(parser *p, vc_substring *name) {
  if (!parse_word(p, "a type", name))
    return false;
  for (vc_substring part; *p->in.at == '.'; *name = text_since(p, name->start))
    if (!vc_scan_take(&p->in, ".") || !parse_word(p, "the rest of the class's name", &part))
      return false;
  return true;
}

static bool parse_base_type(parser *p, int depth, subtree *tree) {
  vc_type *type = tree->type;
  int count = 0;
  if (vc_scan_take(&p->in, "(")) {
    type->kind = VC_TYPE_TUPLE;
    return parse_members(p, depth, tree, &count);
  }
  if (!parse_type_name(p, &type->name))
    return false;
  for (int i = 0; i < VC_LENGTH(generics); i++) {
    if (type->name.start[0] != generics[i].name[0] ||
        !vc_substring_is(type->name, generics[i].name))
      continue;
    type->kind = VC_TYPE_GENERIC;
    if (!vc_scan_require(&p->in, "(") || !parse_members(p, depth, tree, &count))
      return false;
    int wanted = generics[i].member_count;
    if (wanted != 0 && count != wanted)
      return vc_scan_fail(&p->in, type->name.start, "%s takes %d type%s, not %d", generics[i].name,
                          wanted, vc_plural(wanted), count);
  }
  return true;
}

/* Goes on from the opening bracket. */
static bool parse_list_suffix(parser *p, vc_type *list) {
  if (vc_is_digit(vc_scan_peek(&p->in))) {
    const char *start = p->in.at;
    int64_t length = 0;
    if (!vc_scan_integer(&p->in, &length))
      return false;
    if (length > VC_SCHEMA_MAX_LIST_LENGTH)
      return vc_scan_fail(&p->in, start, "a list's length must be at most %d",
                          VC_SCHEMA_MAX_LIST_LENGTH);
    list->has_length = true;
    list->list_length = (int)length;
  }
  return vc_scan_require(&p->in, "]");
}

static bool parse_type(parser *p, int depth, subtree *tree) {
  *tree = (subtree){new_part(p, sizeof(vc_type)), 0};
  if (!tree->type)
    return false;
  if (depth > VC_SCHEMA_MAX_DEPTH)
    return too_deep(p);
  if (!parse_base_type(p, depth, tree) || !parse_alias_if_any(p, tree->type))
    return false;
  for (char suffix = vc_scan_peek(&p->in); suffix == '?' || suffix == '[';
       suffix = vc_scan_peek(&p->in)) {
    if (depth + tree->height == VC_SCHEMA_MAX_DEPTH)
      return too_deep(p);
    p->in.at++;
    vc_type *outer = new_node(p, sizeof *outer);
    if (!outer)
      return false;
    outer->kind = suffix == '?' ? VC_TYPE_OPTIONAL : VC_TYPE_LIST;
    outer->members = tree->type;
    *tree = (subtree){outer, tree->height + 1};
    if ((suffix == '[' && !parse_list_suffix(p, outer)) || !parse_alias_if_any(p, outer))
      return false;
  }
  return true;
}

static bool parse_entry(parser *p, bool is_argument, vc_schema_entry *entry) {
  const char *start = p->in.at;
  subtree tree;
  if (!parse_type(p, 0, &tree))
    return false;
  entry->type = tree.type;
  entry->type_spelling = text_since(p, start);
  entry->name = vc_scan_word(&p->in);
  if (is_argument && entry->name.length == 0)
    return vc_scan_expected(&p->in, "the argument's name");
  if (!is_argument || !vc_scan_take(&p->in, "="))
    return true;
  vc_literal *value = new_node(p, sizeof *value);
  entry->default_value = value;
  return value && vc_scan_literal(&p->in, p->arena, value);
}

/* A lone result needs no parentheses. */
static bool parse_entries(parser *p, bool are_arguments, vc_schema_entries *entries) {
  bool enclosed = vc_scan_peek(&p->in) == '(' || are_arguments;
  entries->start = p->in.at;
  if (enclosed && !vc_scan_require(&p->in, "("))
    return false;
  if (enclosed && vc_scan_take(&p->in, ")"))
    return true;
  const vc_schema_entry **link = &entries->first;
  bool keyword_only = false;
  do {
    if (entries->variadic)
      return vc_scan_fail(&p->in, p->in.at - 1, "nothing may follow '...'");
    if (vc_scan_take(&p->in, "...")) {
      entries->variadic = true;
    } else if (are_arguments && vc_scan_take(&p->in, "*")) {
      keyword_only = true;
    } else {
      vc_schema_entry *entry = new_node(p, sizeof *entry);
      if (!entry || !parse_entry(p, are_arguments, entry))
        return false;
      entry->keyword_only = keyword_only;
      *link = entry;
      link = &entry->next;
      entries->count++;
    }
  } while (enclosed && vc_scan_take(&p->in, ","));
  return !enclosed || close_list(p);
}

static bool parse_op_name(parser *p, vc_schema *schema) {
  *schema = (vc_schema){.space = {p->in.at, 0}, .overload = {p->in.at, 0}};
  if (!parse_word(p, "the op's name", &schema->name))
    return false;
  if (vc_scan_take(&p->in, "::")) {
    schema->space = schema->name;
    if (!parse_word(p, "the op's name", &schema->name))
      return false;
  }
  return !vc_scan_take(&p->in, ".") || parse_word(p, "the overload's name", &schema->overload);
}

bool vc_schema_parse_name(const char *text, vc_schema *schema, vc_error *error) {
  return parse_op_name(&(parser){.in = {.at = text, .line = text, .error = error}}, schema);
}

bool vc_schema_parse(const char *text, vc_arena *arena, vc_schema *schema, vc_error *error) {
  parser p = {{.at = text, .line = text, .error = error}, arena, 0, 0};
  return parse_op_name(&p, schema) && parse_entries(&p, true, &schema->arguments) &&
         vc_scan_require(&p.in, "->") && parse_entries(&p, false, &schema->results) &&
         (vc_scan_peek(&p.in) == '\0' || vc_scan_expected(&p.in, "the end"));
}
