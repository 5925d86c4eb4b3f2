/* Reading back what `verify --json` printed, for `suggest`. */
#include "base/error.h"
#include "base/json.h"
#include "base/text_file.h"
#include "verify/report/proposals.h"
#include "verify/results/stored/fields.h"

static bool read_failure(json_t *failure, vc_proposal *proposal, vc_failure *found) {
  const char *suite = NULL, *kind = NULL;
  json_t *dtypes = NULL;
  if (json_unpack(failure, "{ss ss ss so s?s}", "op", &proposal->op, "suite", &suite, "kind", &kind,
                  "dtypes", &dtypes, "device_type", &proposal->device) != 0)
    return false;
  for (size_t i = 0; i < json_array_size(dtypes); i++)
    if (json_is_string(json_array_get(dtypes, i)))
      proposal->dtypes |= vc_dtype_named(json_string_value(json_array_get(dtypes, i)));
  vc_reading reading = {&(vc_text_file){.name = ""}, .error = &(vc_error){0}};
  *found = (vc_failure){.verdict = vc_failure_named(kind),
                        .kinds = vc_kinds_at(&reading, failure, "kinds"),
                        .dimensions = vc_dimensions_at(&reading, failure, "axes"),
                        .is_cut_short = vc_flag_at(&reading, failure, "cut_short")};
  proposal->suite = vc_find_suite(suite, strlen(suite));
  return proposal->suite;
}

static bool propose_for_document(vc_proposals *proposals, const char *name, const json_t *document,
                                 vc_error *error) {
  const json_t *failures = json_object_get(document, "failures"),
               *results = json_object_get(document, "results");
  for (size_t i = 0; i < json_array_size(results); i++) {
    const char *op = json_string_value(json_object_get(json_array_get(results, i), "op"));
    if (op && !vc_note_op(proposals, op))
      return vc_error_out_of_memory(error);
  }
  for (size_t i = 0; i < json_array_size(failures); i++) {
    vc_proposal proposal = {.dtypes_of_op = VC_EVERY_DTYPE};
    vc_failure failure;
    if (!read_failure(json_array_get(failures, i), &proposal, &failure))
      return vc_error_set(error, VC_ERROR_ARGUMENT,
                          "%s: failure %zu lacks its op, its kind, its dtypes or a known suite",
                          name, i + 1);
    if (!vc_propose_for_failure(proposals, proposal, &failure))
      return vc_error_out_of_memory(error);
  }
  return true;
}

/* The next brace that a key follows, or NULL. */
static const char *next_object(const char *text) {
  const char *brace = strchr(text, '{');
  while (brace && brace[1 + strspn(brace + 1, " \t\r\n")] != '"')
    brace = strchr(brace + 1, '{');
  return brace;
}

/* A test in a log may print JSON of its own, so among other text one member does not suffice. */
static bool are_findings(const json_t *object, bool is_first) {
  return json_is_array(json_object_get(object, "failures")) &&
         (is_first || json_is_array(json_object_get(object, "results")));
}

/* A document that is damaged must not be taken for other text. This key is among its first. */
static bool begins_as_findings(const char *text, size_t length) {
  return memmem(text, length, "\"xfailed\"", strlen("\"xfailed\""));
}

/* What a log puts before each line breaks a document apart, so that its keys lie outside objects.
 * Gives such a key between `text` and `end`, which is NULL for the end of the text. */
static const char *stray_key(const char *text, const char *end) {
  static const char key[] = "\"by_fallback\":";
  return memmem(text, end ? (size_t)(end - text) : strlen(text), key, strlen(key));
}

static bool is_failure_of_results(const json_t *object) {
  const char *type = json_string_value(json_object_get(object, "type"));
  return type && strcmp(type, "failure") == 0 && json_object_get(object, "task");
}

bool vc_propose_for_json(vc_proposals *proposals, const char *name, const char *text, bool *has_any,
                         vc_error *error) {
  bool read = true;
  *has_any = false;
  const char *at = next_object(text), *stray = stray_key(text, at);
  while (at && read && !stray) {
    json_error_t cause;
    json_t *object = json_loads(at, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &cause);
    size_t length = cause.position > 1 ? (size_t)cause.position : 1;
    if (are_findings(object, at == text)) {
      *has_any = true;
      read = propose_for_document(proposals, name, object, error);
    } else if (!object && (at == text || begins_as_findings(at, length))) {
      read = vc_error_set(error, VC_ERROR_ARGUMENT, "%s:%d: %s", name,
                          vc_line_breaks_before(text, at + length) + 1, vc_json_mistake(&cause));
    }
    const char *next = next_object(at + length);
    stray = is_failure_of_results(object) ? at : stray_key(at + length, next);
    json_decref(object);
    at = next;
  }
  return read &&
         (!stray || vc_error_set(error, VC_ERROR_ARGUMENT,
                                 "%s:%d: this is from `verify`, but what it is part of is cut, or "
                                 "has other text on its lines",
                                 name, vc_line_breaks_before(text, stray) + 1));
}
