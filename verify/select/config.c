#include "verify/select/config.h"

#include <math.h>

#include "base/common.h"
#include "base/error.h"
#include "base/nearest.h"
#include "base/text_file.h"
#include "verify/select/json.h"

typedef struct {
  vc_selection_config *config;
  vc_scanner scanner;
  const char *wanted;
  bool has_wanted;
  vc_nearest nearest; /* of the other criteria names */
} reader;

static bool must_be(const reader *r, const vc_node *node, const char *what) {
  return vc_scan_fail(&r->scanner, node->place, "'%s' must be %s", node->name.start, what);
}

static bool has_distinct_names(const reader *r, const vc_node *object) {
  vc_symbols met = {0};
  bool are_distinct = true;
  for (const vc_node *item = object->first; item && are_distinct; item = item->next)
    are_distinct =
        vc_find_symbol(&met, item->name)
            ? vc_scan_fail(&r->scanner, item->place, "'%s' is given twice", item->name.start)
            : vc_add_symbol(&met, item->name, 0) || vc_error_out_of_memory(r->scanner.error);
  vc_symbols_free(&met);
  return are_distinct;
}

static bool check_object(reader *r, const vc_node *node) {
  return node->kind == VC_NODE_OBJECT ? has_distinct_names(r, node) : must_be(r, node, "an object");
}

/* TOSA's own name for the dtype is "type". */
static vc_key parameter_named(const reader *r, vc_substring name) {
  return vc_substring_is(name, "type") ? r->config->dtype : vc_key_of_name(name);
}

static vc_key *make_room(const reader *r, vc_keys *keys, int count) {
  vc_key *items = vc_arena_alloc(&r->config->arena, ((size_t)count + 1) * sizeof *items);
  if (!items)
    vc_error_out_of_memory(r->scanner.error);
  *keys = (vc_keys){items, count};
  return items;
}

static bool read_names(const reader *r, const vc_node *list, vc_keys *keys) {
  static const char *const expected = "a list of names, such as [\"rank\", \"dtype\"]";
  if (list->kind != VC_NODE_LIST)
    return must_be(r, list, expected);
  vc_key *next = make_room(r, keys, list->count);
  for (const vc_node *item = list->first; item && next; item = item->next) {
    if (item->kind != VC_NODE_STRING)
      return must_be(r, list, expected);
    *next++ = parameter_named(r, item->text);
  }
  return next;
}

static bool read_count(const reader *r, const vc_node *node, int64_t *count) {
  bool is_number = node->kind == VC_NODE_INTEGER || node->kind == VC_NODE_REAL;
  double number = is_number ? vc_read_real(&(const char *){node->text.start}) : -1;
  if (number < 0 || number != floor(number))
    return must_be(r, node, "a whole number, from 0, without quotes");
  *count = (int64_t)fmin(number, 0x1p62);
  return true;
}

static bool read_flag(const reader *r, const vc_node *node, bool *flag) {
  vc_key value = vc_key_then_node(0, node);
  *flag = value == vc_key_then_word(0, vc_whole("true"));
  return *flag || value == vc_key_then_word(0, vc_whole("false")) ||
         must_be(r, node, "true or false");
}

static vc_key specific_key(const vc_criteria *criteria, vc_key name, vc_key value) {
  return vc_key_then(vc_key_then(criteria->op, name), value);
}

static bool read_specifics(reader *r, const vc_node *object, vc_criteria *criteria) {
  vc_key *name = check_object(r, object) ? make_room(r, &criteria->specifics, object->count) : NULL;
  for (const vc_node *list = object->first; list && name; list = list->next, name++) {
    if (list->kind != VC_NODE_LIST)
      return must_be(r, list, "a list of values");
    *name = parameter_named(r, list->name);
    vc_keys values;
    vc_key *next = make_room(r, &values, list->count);
    for (const vc_node *value = list->first; value && criteria->op; value = value->next, next++) {
      if (next)
        *next = specific_key(criteria, *name, vc_key_then_node(0, value));
      if (!next || !vc_symbol_for(&r->config->specifics, vc_as_name(next)))
        return vc_error_out_of_memory(r->scanner.error);
    }
  }
  return name;
}

static bool read_key(reader *r, const vc_node *node, vc_criteria *criteria) {
  if (vc_substring_is(node->name, "permutes"))
    return read_names(r, node, &criteria->permutes);
  if (vc_substring_is(node->name, "full_params"))
    return read_names(r, node, &criteria->full_params);
  if (vc_substring_is(node->name, "groups"))
    return read_names(r, node, &criteria->groups);
  if (vc_substring_is(node->name, "specifics"))
    return read_specifics(r, node, criteria);
  if (vc_substring_is(node->name, "maximum"))
    return node->kind == VC_NODE_NULL || read_count(r, node, &criteria->maximum);
  if (vc_substring_is(node->name, "num_errorifs"))
    return read_count(r, node, &criteria->num_errorifs);
  if (vc_substring_is(node->name, "all"))
    return read_flag(r, node, &criteria->all);
  return vc_scan_fail(&r->scanner, node->place,
                      "unknown key '%s'; there are permutes, maximum, full_params, specifics, "
                      "groups, num_errorifs and all",
                      node->name.start);
}

/* Criteria of other names are read too, for their mistakes, and belong to no op. */
static bool read_criteria(reader *r, const vc_node *object, vc_key op, vc_criteria *chosen) {
  bool is_wanted = vc_substring_is(object->name, r->wanted);
  vc_criteria criteria = r->config->defaults;
  criteria.op = is_wanted ? op : 0;
  if (!check_object(r, object))
    return false;
  for (const vc_node *node = object->first; node; node = node->next)
    if (!read_key(r, node, &criteria))
      return false;
  r->has_wanted |= is_wanted;
  if (is_wanted)
    *chosen = criteria;
  else if (!r->has_wanted)
    vc_nearest_offer(&r->nearest, object->name.start, object->name.start);
  return true;
}

static bool read_entry(reader *r, const vc_node *entry) {
  vc_selection_config *config = r->config;
  vc_symbol *op = vc_add_symbol(&config->entries, entry->name, 0);
  vc_criteria *chosen = vc_arena_alloc(&config->arena, sizeof *chosen);
  if (!op || !chosen)
    return vc_error_out_of_memory(r->scanner.error);
  *chosen = config->defaults;
  op->object = chosen;
  for (const vc_node *member = entry->first; member; member = member->next) {
    if (!vc_substring_is(member->name, "selection"))
      continue;
    if (!has_distinct_names(r, entry) || !check_object(r, member))
      return false;
    for (const vc_node *named = member->first; named; named = named->next)
      if (!read_criteria(r, named, vc_key_of_name(entry->name), chosen))
        return false;
  }
  return true;
}

static bool set_defaults(const reader *r) {
  vc_selection_config *config = r->config;
  config->rank = vc_key_of_name(vc_whole("rank"));
  config->shape = vc_key_of_name(vc_whole("shape"));
  config->dtype = vc_key_of_name(vc_whole("dtype"));
  vc_key *names = vc_arena_alloc(&config->arena, 3 * sizeof *names);
  if (!names)
    return vc_error_out_of_memory(r->scanner.error);
  names[0] = config->rank;
  names[1] = config->dtype;
  names[2] = vc_key_of_name(vc_whole("s"));
  config->defaults = (vc_criteria){
      .permutes = {names, 2}, .groups = {names + 2, 1}, .maximum = INT64_MAX, .num_errorifs = 1};
  return true;
}

static bool read_entries(reader *r) {
  const vc_node *root = vc_read_node(&r->scanner, &r->config->arena);
  if (!root)
    return false;
  if (root->kind != VC_NODE_OBJECT)
    return vc_scan_fail(&r->scanner, root->place, "expected an object with an entry for each op");
  if (!has_distinct_names(r, root) || !set_defaults(r))
    return false;
  for (const vc_node *entry = root->first; entry; entry = entry->next)
    if (entry->kind == VC_NODE_OBJECT && !read_entry(r, entry))
      return false;
  return true;
}

bool vc_parse_selection_config(vc_selection_config *config, const char *text, const char *file_name,
                               const char *criteria_name, vc_error *error) {
  *config = (vc_selection_config){0};
  const char *blamed = text;
  reader r = {.config = config,
              .scanner = {.at = text, .error = error, .blamed = &blamed},
              .wanted = criteria_name,
              .has_wanted = strcmp(criteria_name, VC_DEFAULT_CRITERIA) == 0,
              .nearest = {.wanted = criteria_name}};
  if (!read_entries(&r)) {
    vc_error cause = *error;
    return vc_error_set(error, cause.kind, "%s:%d: %s", file_name,
                        1 + vc_line_breaks_before(text, blamed), cause.message);
  }
  return r.has_wanted || vc_error_set(error, VC_ERROR_ARGUMENT, "%s: no op has the criteria '%s'%s",
                                      file_name, criteria_name, vc_spell_nearest(&r.nearest).text);
}

void vc_selection_config_free(vc_selection_config *config) {
  vc_arena_free(&config->arena);
  vc_symbols_free(&config->entries);
  vc_symbols_free(&config->specifics);
}

static vc_substring without_namespace(vc_substring op) {
  const char *colons = memmem(op.start, (size_t)op.length, "::", 2);
  return colons ? (vc_substring){colons + 2, op.length - (int)(colons + 2 - op.start)} : op;
}

/* Drops an overload, as in add.Tensor, or a kernel's size, as in TOSA's conv2d_3x3. */
static vc_substring without_variant(vc_substring op) {
  const char *dot = memrchr(op.start, '.', (size_t)op.length);
  if (dot)
    return (vc_substring){op.start, (int)(dot - op.start)};
  int end = op.length;
  while (end > 0 && (vc_is_digit(op.start[end - 1]) || op.start[end - 1] == 'x'))
    end--;
  bool is_size = end > 0 && end < op.length && op.start[end - 1] == '_' &&
                 vc_is_digit(op.start[end]) &&
                 memchr(op.start + end, 'x', (size_t)(op.length - end));
  return is_size ? (vc_substring){op.start, end - 1} : op;
}

const vc_criteria *vc_criteria_for(const vc_selection_config *config, vc_substring op,
                                   vc_substring test_op) {
  vc_substring bare = without_namespace(op);
  const vc_substring names[] = {op, test_op, bare, without_variant(op), without_variant(bare)};
  const vc_criteria *found = NULL;
  for (int i = 0; i < VC_LENGTH(names) && !found; i++)
    found = names[i].length ? vc_look_up(&config->entries, names[i]).object : NULL;
  return found ? found : &config->defaults;
}

bool vc_is_specific(const vc_selection_config *config, const vc_criteria *criteria, vc_key name,
                    vc_key value) {
  return vc_find_symbol(&config->specifics,
                        vc_as_name(&(vc_key){specific_key(criteria, name, value)}));
}
