#include "verify/select/records.h"

#include <stdalign.h>

#include "base/error.h"
#include "verify/select/json.h"

typedef enum { ID, OP, TEST_OP, ERROR, DTYPE, SHAPES, ARGS, FIELD_COUNT } field;

#define KIND(name) (1U << VC_NODE_##name)

static const struct {
  const char *name;
  unsigned kinds;
  const char *expected;
} fields[FIELD_COUNT] = {
    [ID] = {"id", KIND(STRING) | KIND(INTEGER), "a string"},
    [OP] = {"op", KIND(STRING), "a string"},
    [TEST_OP] = {"test_op", KIND(STRING) | KIND(NULL), "a string"},
    [ERROR] = {"error", KIND(STRING) | KIND(INTEGER) | KIND(NULL), "an error's name, or null"},
    [DTYPE] = {"dtype", KIND(STRING) | KIND(INTEGER) | KIND(LIST) | KIND(NULL),
               "a name, or a list of names"},
    [SHAPES] = {"shapes", KIND(LIST) | KIND(NULL), "a list of shapes, such as [[2, 3]]"},
    [ARGS] = {"args", KIND(OBJECT) | KIND(NULL), "an object"},
};

typedef struct {
  const vc_selection_config *config;
  vc_records *records;
  vc_arena nodes; /* of one line */
  vc_error cause;
} reader;

static bool refuse(reader *r, field wrong) {
  return vc_error_set(&r->cause, VC_ERROR_ARGUMENT, "'%s' must be %s", fields[wrong].name,
                      fields[wrong].expected);
}

/* A field that is left out is null, and has no place. */
static void find_fields(const vc_node *record, const vc_node **found) {
  static const vc_node null = {.kind = VC_NODE_NULL, .text = {"null", 4}};
  for (int f = 0; f < FIELD_COUNT; f++) {
    vc_substring name = vc_whole(fields[f].name);
    found[f] = &null;
    for (const vc_node *member = record->first; member; member = member->next)
      found[f] = vc_substrings_equal(member->name, name) ? member : found[f];
  }
}

static bool check_fields(reader *r, const vc_node *const *found) {
  for (field f = 0; f < FIELD_COUNT; f++)
    if (!(fields[f].kinds >> found[f]->kind & 1))
      return found[f]->place ? refuse(r, f)
                             : vc_error_set(&r->cause, VC_ERROR_ARGUMENT, "the record has no '%s'",
                                            fields[f].name);
  if (found[SHAPES]->first && found[SHAPES]->first->kind != VC_NODE_LIST)
    return refuse(r, SHAPES);
  vc_substring id = found[ID]->text;
  return (id.length > 0 && strcspn(id.start, "\r\n") >= (size_t)id.length) ||
         vc_error_set(&r->cause, VC_ERROR_ARGUMENT, "'id' must be one line of text, and not empty");
}

/* NULL if memory is short. */
static const vc_criteria *criteria_of(reader *r, vc_substring op, const vc_node *test_op) {
  const vc_criteria *known = vc_look_up(&r->records->ops, op).object;
  if (known)
    return known;
  op.start = vc_arena_string(&r->records->op_memory, op.start, (size_t)op.length);
  vc_symbol *added = op.start ? vc_add_symbol(&r->records->ops, op, 0) : NULL;
  vc_substring other = test_op->kind == VC_NODE_NULL ? vc_whole("") : test_op->text;
  return added ? added->object = (void *)vc_criteria_for(r->config, op, other) : NULL;
}

static bool describe(reader *r, const vc_node *const *found, vc_test *test) {
  const vc_node *shape = found[SHAPES]->first;
  *test =
      (vc_test){.criteria = criteria_of(r, found[OP]->text, found[TEST_OP]),
                .id = vc_key_of_name(found[ID]->text),
                .id_text = found[ID]->text,
                .op = vc_key_of_name(found[OP]->text),
                .error = found[ERROR]->kind == VC_NODE_NULL ? 0 : vc_key_then_node(0, found[ERROR]),
                .rank = shape ? vc_key_then_int(0, shape->count) : 0,
                .shape = shape ? vc_key_then_node(0, shape) : 0,
                .dtype = vc_key_then_node(0, found[DTYPE])};
  vc_test_argument *arguments =
      vc_arena_alloc(&r->nodes, ((size_t)found[ARGS]->count + 1) * sizeof *arguments);
  if (!test->criteria || !arguments)
    return vc_error_out_of_memory(&r->cause);
  test->arguments = arguments;
  for (const vc_node *argument = found[ARGS]->first; argument; argument = argument->next)
    arguments[test->argument_count++] =
        (vc_test_argument){vc_key_of_name(argument->name), vc_key_then_node(0, argument)};
  return true;
}

static bool read_line(reader *r, const char *line) {
  vc_scanner scanner = {.at = line, .line = line, .error = &r->cause};
  char first = vc_skip_comments(&scanner);
  if (first != '{')
    return !first || vc_scan_expected(&scanner, "one JSON object on each line");
  vc_arena_rewind(&r->nodes, (vc_arena_mark){0});
  const vc_node *record = vc_read_node(&scanner, &r->nodes);
  if (!record)
    return false;
  const vc_node *found[FIELD_COUNT];
  find_fields(record, found);
  vc_test test;
  if (!check_fields(r, found) || !describe(r, found, &test))
    return false;
  vc_candidate *candidate = vc_arena_aligned(&r->records->candidate_memory,
                                             vc_candidate_bytes(&test), alignof(vc_candidate));
  if (candidate)
    vc_make_candidate(r->config, &test, candidate);
  return (candidate && vc_add_candidate(&r->records->list, candidate)) ||
         vc_error_out_of_memory(&r->cause);
}

bool vc_read_records(vc_text_file *file, const vc_selection_config *config, vc_records *records,
                     vc_error *error) {
  reader r = {.config = config, .records = records};
  bool was_read = true;
  for (const char *line; was_read && (line = vc_next_line(file));)
    was_read = vc_line_fits(file, line, error) &&
               (read_line(&r, line) || vc_line_error(file, error, "%s", r.cause.message));
  vc_arena_free(&r.nodes);
  return was_read;
}

void vc_records_free(vc_records *records) {
  vc_symbols_free(&records->list);
  vc_symbols_free(&records->ops);
  vc_arena_free(&records->candidate_memory);
  vc_arena_free(&records->op_memory);
}
