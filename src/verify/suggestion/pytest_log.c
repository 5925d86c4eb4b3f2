#include "verify/suggestion/pytest_log.h"

#include <stdio.h>
#include <strings.h>

#include "base/common.h"

enum { LONGEST_NAME = 512 };

/* Takes out colours, and whatever else has the form ESC [ ... letter. */
static void strip_escapes(char *line) {
  char *out = line;
  for (const char *at = line; *at;) {
    if (at[0] == '\033' && at[1] == '[') {
      at += 2 + strspn(at + 2, "0123456789;:?");
      at += *at != '\0';
    } else {
      *out++ = *at++;
    }
  }
  *out = '\0';
}

/* The outcome may come before the test or after it. Only the first counts, since a message follows.
 */
static bool tells_of_failure(const char *line) {
  static const char *const others[] = {"PASSED", "SKIPPED", "XFAIL", "XPASS", "ERROR", "RERUN"};
  for (const char *at = line; *at; at += strspn(at, " \t[]")) {
    vc_substring word = {at, (int)strcspn(at, " \t[]")};
    if (vc_substring_is(word, "FAILED"))
      return true;
    for (int i = 0; i < VC_LENGTH(others); i++)
      if (vc_substring_is(word, others[i]))
        return false;
    at += word.length;
  }
  return false;
}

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
    if (begins_with(*name, (vc_substring){suite->name, (int)strlen(suite->name)}) &&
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
  /* What the proposal points into. */
  char name[LONGEST_NAME];
  char op[LONGEST_NAME];
} placing;

static bool split_op(placing *p, char *name, vc_proposal *proposal) {
  vc_substring longest = {"", 0};
  for (int i = 0; i < p->op_count; i++)
    if (p->ops[i].length > longest.length && begins_with(name, p->ops[i]))
      longest = p->ops[i];
  snprintf(p->op, sizeof p->op, "%.*s", longest.length, longest.start);
  proposal->op = p->op;
  proposal->variant = after(name, (size_t)longest.length);
  return longest.length > 0;
}

/* Gives why the line cannot be placed, or NULL. */
static const char *place(placing *p, const char *line, vc_proposal *proposal) {
  const char *test = strstr(line, "::test_");
  if (!test)
    return "it names no test";
  const char *start = test + strlen("::test_");
  /* pytest adds [parameters] to a name, and xdist an @group. */
  size_t length = strcspn(start, " \t[@");
  if (length >= sizeof p->name)
    return "the test's name is too long";
  char *name = memcpy(p->name, start, length);
  name[length] = '\0';
  proposal->suite = take_suite(&name);
  if (!proposal->suite)
    return "the test is of no known suite";
  proposal->dtypes = cut_dtype(name);
  proposal->device = cut_device(name, (vc_substring){line, (int)(test - line)});
  if (!proposal->dtypes || !proposal->device)
    return "the test's name does not end in a device and a dtype";
  return split_op(p, name, proposal) ? NULL : "the test is of no known op";
}

bool vc_read_pytest_log(vc_proposals *proposals, vc_text_file *log, const vc_substring *ops,
                        int op_count) {
  placing p = {.ops = ops, .op_count = op_count};
  for (char *line; (line = vc_next_line(log));) {
    strip_escapes(line);
    if (!tells_of_failure(line))
      continue;
    vc_proposal proposal = {.dtypes_of_op = VC_EVERY_DTYPE};
    const char *cause = place(&p, line, &proposal);
    vc_unplaced unplaced = {log->name, log->line_number, line, cause, NULL};
    if (!(cause ? vc_leave_unplaced(proposals, unplaced) : vc_propose(proposals, proposal)))
      return false;
  }
  return true;
}
