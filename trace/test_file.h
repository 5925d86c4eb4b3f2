/* Reading the named tests of a .vc file, one at a time. docs/programs.md has the grammar. */
#ifndef VC_TRACE_TEST_FILE_H
#define VC_TRACE_TEST_FILE_H

#include "trace/program.h"

typedef struct {
  const char *name; /* "" if it has none */
  int line;
  const char *passes;   /* a pipeline, or ""; not to be read after a mistake */
  bool prints;          /* the program after the passes */
  bool expects_failure; /* of a pass */
  vc_program *program;  /* NULL if the test has a mistake */
  vc_error mistake;
} vc_program_test;

/* The test lasts until this returns. */
typedef void vc_test_visitor(const vc_program_test *test, void *user);

/* Visits each test in turn, going on after any mistake. False, with the first such error in the
 * context, if the file cannot be read or has a mistake outside any test. If `text` is
 * not NULL it is what the file holds, and `path` is only for messages. */
bool vc_visit_tests(vc_ctx *c, const char *path, const char *text, vc_test_visitor *visit,
                    void *user);

#endif
