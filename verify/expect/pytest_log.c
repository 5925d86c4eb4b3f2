#include "verify/expect/pytest_log.h"

#include <stdio.h>
#include <strings.h>

#include "base/common.h"
#include "base/error.h"
#include "base/json.h"
#include "verify/expect/pytest_line.h"

enum { LONGEST_NAME = 512 };

/* Whether `text` begins with the name, its dots written as underscores, and then '_' or the end. */
static bool begins_with(const char *text, vc_substring name) {
  for (int i = 0; i < name.length; i++)
    if (text[i] != name.start[i] && (text[i] != '_' || name.start[i] != '.'))
      return false;
  return text[name.length] == '_' || text[name.length] == '\0';
}

static char *after(char *text, size_t length) { return text + length + (text[length] != '\0'); }

static const vc_suite *take_suite(char **name) {
  const vc_suite *longest = NULL;
  for (const vc_suite *suite = vc_suites; suite < vc_suites + VC_SUITE_COUNT; suite++)
    if (begins_with(*name, vc_whole(suite->name)) &&
        (!longest || strlen(suite->name) > strlen(longest->name)))
      longest = suite;
  if (longest)
    *name = after(*name, strlen(longest->name));
  return longest;
}

/* A dtype's own name may have underscores, as float8_e5m2 does. */
static vc_dtypes cut_dtype(char *name) {
  for (char *at = strchr(name, '_'); at; at = strchr(at + 1, '_')) {
    vc_dtypes dtype = vc_dtype_named(at + 1);
    if (dtype) {
      *at = '\0';
      return dtype;
    }
  }
  return 0;
}

/* A device that is not known here is one if the test's class is named for it, as PyTorch's are. */
static const char *cut_device(char *name, vc_substring before_test) {
  static const char *const known[] = {"cpu", "cuda", "mps",  "xpu", "meta",       "xla",
                                      "hpu", "lazy", "mtia", "npu", "privateuse1"};
  char *separator = strrchr(name, '_');
  if (!separator || !separator[1])
    return NULL;
  *separator = '\0';
  const char *device = separator + 1;
  for (int i = 0; i < VC_LENGTH(known); i++)
    if (strcmp(device, known[i]) == 0)
      return device;
  int spare = before_test.length - (int)strlen(device);
  return spare >= 0 && strncasecmp(before_test.start + spare, device, strlen(device)) == 0 ? device
                                                                                           : NULL;
}

typedef struct {
  const vc_substring *ops;
  int op_count;
  char name[LONGEST_NAME]; /* what the proposal points into */
} placing;

/* Gives why the line cannot be placed, or NULL. */
static const char *place(placing *p, const char *line, const char *test, vc_proposal *proposal) {
  if (!test)
    return "it names no test";
  const char *start = test + strlen("test_");
  size_t length = (size_t)vc_name_of_test(start).length;
  if (length >= sizeof p->name)
    return "the test's name is too long";
  char *name = memcpy(p->name, start, length);
  name[length] = '\0';
  proposal->suite = take_suite(&name);
  if (!proposal->suite)
    return "the test is of no known suite";
  proposal->dtypes = cut_dtype(name);
  proposal->device = cut_device(name, (vc_substring){line, (int)(test - strlen("::") - line)});
  if (!proposal->dtypes || !proposal->device)
    return "the test's name does not end in a device and a dtype";
  vc_substring longest = {"", 0};
  for (int i = 0; i < p->op_count; i++)
    if (p->ops[i].length > longest.length && begins_with(name, p->ops[i]))
      longest = p->ops[i];
  /* The op's own spelling, which may have dots, takes the place of the test's. */
  proposal->variant = after(name, (size_t)longest.length);
  proposal->op = memcpy(name, longest.start, (size_t)longest.length);
  name[longest.length] = '\0';
  return longest.length > 0 ? NULL : "the test is of no known op";
}

/* pytest calls a test FAILED if it passes against an xfail. Only the message tells, and that may be
 * in the summary, in the traceback or nowhere. So the whole log is read before any line is judged,
 * and these bits are kept for each test. */
enum { PASSED_UNEXPECTEDLY = 1, MESSAGE_IS_CUT = 2, HAS_TRACEBACK = 4, HAS_MESSAGE = 8 };

static const char *const unexpected_passes[] = {"Failed: Unexpected success", "Unexpected success",
                                                "[XPASS(strict)]"};

/* The summary cuts a message to the terminal's width, and ends it in "...". */
static int clue_in_message(const char *message) {
  enum { SAYS_ANYTHING = sizeof "Fai" - 1 };
  const char *dots = strstr(message, "...");
  size_t kept = dots ? (size_t)(dots - message) : SIZE_MAX;
  if (kept < SAYS_ANYTHING)
    return 0;
  for (int i = 0; i < VC_LENGTH(unexpected_passes); i++) {
    size_t length = strlen(unexpected_passes[i]);
    if (strncmp(message, unexpected_passes[i], kept < length ? kept : length) == 0)
      return kept >= length || *message == '[' ? PASSED_UNEXPECTEDLY : MESSAGE_IS_CUT;
  }
  return HAS_MESSAGE;
}

static int clue_in_traceback(const char *first_line) {
  for (int i = 0; i < VC_LENGTH(unexpected_passes); i++)
    if (strstr(first_line, unexpected_passes[i]))
      return PASSED_UNEXPECTEDLY;
  return HAS_TRACEBACK;
}

typedef struct failure_line {
  const char *text;
  int number;
  vc_pytest_line says;
  struct failure_line *next;
} failure_line;

/* Of one run of pytest, of which a log may have several. */
typedef struct {
  vc_pytest_kind section; /* by its title */
  bool has_headings;
  int failures_in_progress, failures_in_summary;
  failure_line *summary; /* its first failure */
  json_t *crashes;       /* the clue in each, or NULL */
} pytest_run;

typedef struct {
  failure_line *first, **next; /* errors too */
  bool is_log, has_totals, names_failures;
  int64_t unlisted; /* failures that the totals count, and no line names */
  pytest_run run;
  const char *heading; /* the test whose traceback is about to begin, or NULL */
  vc_symbols clues;    /* by the name of the test */
  vc_arena memory;
} log_reader;

static bool note_clue(log_reader *s, const char *test, int clue) {
  vc_symbol *clues = vc_symbol_for(&s->clues, vc_name_of_test(test));
  if (clues)
    clues->meaning |= clue;
  return clues;
}

static bool names_failure(vc_pytest_line says) {
  return says.kind != VC_PYTEST_ERROR && says.names_file;
}

static bool note_failure(log_reader *s, failure_line line) {
  failure_line *kept = vc_arena_alloc(&s->memory, sizeof *kept);
  if (!kept)
    return false;
  *kept = line;
  *s->next = kept;
  s->next = &kept->next;
  if (names_failure(line.says)) {
    bool is_summary = s->run.section == VC_PYTEST_SUMMARY_TITLE;
    s->names_failures = true;
    s->run.failures_in_progress += !is_summary;
    if (is_summary && s->run.failures_in_summary++ == 0)
      s->run.summary = kept;
  }
  return !line.says.message || note_clue(s, line.says.test, clue_in_message(line.says.message));
}

static bool note_crash(pytest_run *run, const char *text) {
  const char *place = strstr(text, ".py:"), *colon = place ? strstr(place, ": ") : NULL;
  int clue = clue_in_message(colon ? colon + strlen(": ") : text);
  run->crashes = vc_json_append(run->crashes ? run->crashes : json_array(),
                                json_integer(clue == PASSED_UNEXPECTEDLY ? clue : HAS_TRACEBACK));
  return run->crashes;
}

/* Under --tb=line, the tracebacks name no test, but come in the summary's order. What a test prints
 * may look like one, so they are trusted only if their number is right. */
static bool match_crashes(log_reader *s) {
  size_t count = json_array_size(s->run.crashes), next = 0;
  if (s->run.has_headings || count != (size_t)s->run.failures_in_summary)
    return true;
  for (const failure_line *line = s->run.summary; line && next < count; line = line->next) {
    if (!names_failure(line->says))
      continue;
    int clue = (int)json_integer_value(json_array_get(s->run.crashes, next++));
    if (line->says.test && !note_clue(s, line->says.test, clue))
      return false;
  }
  return true;
}

/* With -v, a failure is listed both as it happens and in the summary. */
static bool end_run(log_reader *s, int failed) {
  int64_t listed = vc_larger(s->run.failures_in_progress, s->run.failures_in_summary);
  s->unlisted += vc_larger(failed - listed, 0);
  s->is_log = s->has_totals = true;
  bool matched = match_crashes(s);
  json_decref(s->run.crashes);
  s->run = (pytest_run){0};
  return matched;
}

/* False if memory is short. */
static bool read_line(log_reader *s, char *text, int number) {
  vc_pytest_line says = vc_read_pytest_line(text);
  const char *heading = s->heading;
  /* Under a heading, xdist first says which worker ran the test. */
  if (heading && strstr(text, "[gw"))
    return true;
  s->heading = says.kind == VC_PYTEST_HEADING ? says.test : NULL;
  if (heading && !note_clue(s, heading, clue_in_traceback(text)))
    return false;
  s->is_log |= says.names_file;
  s->run.has_headings |= says.kind == VC_PYTEST_HEADING;
  if (says.kind >= VC_PYTEST_FAILURES_TITLE)
    s->run.section = says.kind;
  if (says.kind == VC_PYTEST_CRASH && s->run.section == VC_PYTEST_FAILURES_TITLE)
    return note_crash(&s->run, text);
  if (says.kind == VC_PYTEST_TOTALS)
    return end_run(s, says.failed);
  bool is_failure = says.kind == VC_PYTEST_FAILED || says.kind == VC_PYTEST_SUBTEST_FAILED ||
                    (says.kind == VC_PYTEST_ERROR && says.names_file);
  return !is_failure || note_failure(s, (failure_line){text, number, says, NULL});
}

/* Why no xfail is wanted for the line, or NULL. */
static const char *objection_to(const log_reader *s, vc_pytest_line says) {
  if (says.kind == VC_PYTEST_ERROR)
    return "the test could not be run, which no xfail expects";
  if (says.kind == VC_PYTEST_SUBTEST_FAILED || !says.test)
    return NULL;
  int clues = vc_look_up(&s->clues, vc_name_of_test(says.test)).meaning;
  bool tells_of_fault =
      says.message && clue_in_message(says.message) == HAS_MESSAGE && !strstr(says.message, "...");
  if (clues & PASSED_UNEXPECTEDLY && !tells_of_fault)
    return "the test passes now, so delete its xfail";
  if ((clues & ~HAS_MESSAGE) == MESSAGE_IS_CUT)
    return "the message is cut off, and may be of an unexpected success; run pytest with -vv";
  return NULL;
}

/* Lines with no totals after them are an excerpt, in which the user chose what to leave out. */
static bool is_in_doubt(const log_reader *s, vc_pytest_line says) {
  return s->has_totals && says.kind == VC_PYTEST_FAILED &&
         !vc_look_up(&s->clues, vc_name_of_test(says.test)).meaning;
}

/* Errors are shown only if nothing failed, so that such a log does not seem to be clean. */
static bool propose_for_failures(vc_proposals *proposals, const log_reader *s, const char *file,
                                 placing *p) {
  for (const failure_line *line = s->first; line; line = line->next) {
    if (line->says.kind == VC_PYTEST_ERROR && s->names_failures)
      continue;
    vc_proposal proposal = {.dtypes_of_op = VC_EVERY_DTYPE, .is_of_torch = true};
    const char *cause = objection_to(s, line->says);
    cause = cause ? cause : place(p, line->text, line->says.test, &proposal);
    proposal.may_pass = !cause && is_in_doubt(s, line->says);
    vc_unplaced unplaced = {file, line->number, line->text, cause, NULL};
    if (!(cause ? vc_leave_unplaced(proposals, unplaced) : vc_propose(proposals, proposal)))
      return false;
  }
  return true;
}

bool vc_read_pytest_log(vc_proposals *proposals, vc_text_file *log, const vc_substring *ops,
                        int op_count, bool *is_log, vc_error *error) {
  log_reader s = {.next = &s.first};
  placing p = {.ops = ops, .op_count = op_count};
  bool read = true;
  for (char *line; read && (line = vc_next_line(log));)
    read = read_line(&s, line, log->line_number);
  read = (read && (!s.is_log || propose_for_failures(proposals, &s, log->name, &p))) ||
         vc_error_out_of_memory(error);
  if (read && s.unlisted && !s.names_failures)
    read =
        vc_error_set(error, VC_ERROR_ARGUMENT,
                     "%s counts failures, but does not list them; run pytest with -rf", log->name);
  *is_log = s.is_log;
  proposals->unlisted_count += s.unlisted;
  json_decref(s.run.crashes);
  vc_symbols_free(&s.clues);
  vc_arena_free(&s.memory);
  return read;
}
