/* What one line of pytest's output says. Anything, such as a time stamp, may come before it. */
#ifndef VC_VERIFY_EXPECT_PYTEST_LINE_H
#define VC_VERIFY_EXPECT_PYTEST_LINE_H

#include "base/scanner.h"

typedef enum {
  VC_PYTEST_OTHER,
  VC_PYTEST_NOT_FAILED, /* a test passed, was skipped, or the like */
  VC_PYTEST_FAILED,
  VC_PYTEST_SUBTEST_FAILED,
  VC_PYTEST_ERROR,   /* in collecting a test, or in its fixtures */
  VC_PYTEST_HEADING, /* of a test's traceback */
  VC_PYTEST_CRASH,   /* "a.py:5: message", which is all of a traceback under --tb=line */
  VC_PYTEST_TOTALS,  /* "2 passed in 0.1s" */
  /* The titles of sections, such as "=== FAILURES ===". */
  VC_PYTEST_FAILURES_TITLE,
  VC_PYTEST_SUMMARY_TITLE,
  VC_PYTEST_OTHER_TITLE,
} vc_pytest_kind;

typedef struct {
  vc_pytest_kind kind;
  const char *test;    /* where the test's own name begins, at "test_"; or NULL */
  bool names_file;     /* as pytest's own lines do, and not what a test prints */
  const char *message; /* after the test, in the short summary; or NULL */
  int failed;          /* how many the totals count */
} vc_pytest_line;

/* Takes any colours out of the text. The result points into it. */
vc_pytest_line vc_read_pytest_line(char *text);

/* Without the [parameters] that pytest adds to it, or xdist's @group. */
static inline vc_substring vc_name_of_test(const char *test) {
  return (vc_substring){test, (int)strcspn(test, " \t[@")};
}

#endif
