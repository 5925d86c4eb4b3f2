/* The FileCheck driver runs the tests in .vc files. Each test puts a program through some passes
 * and writes the result to a transcript, which LLVM's FileCheck (process.h) matches against the
 * file's CHECK lines. A file passes only if it has tests, each did as it says it should, and
 * FileCheck, where there is one, agreed. A failing test never stops the others, and each failure is
 * both passed to `on_failure` and recorded in `files`. */
#ifndef VC_TOOLS_FILECHECK_DRIVER_H
#define VC_TOOLS_FILECHECK_DRIVER_H

#include <jansson.h>

#include <vmapcheck/context.h>

/* From the best to the worst. */
typedef enum { VC_TESTS_PASSED, VC_TESTS_FAILED, VC_TESTS_NOT_RUN } vc_test_outcome;

/* Set the first four fields, and start the rest from zeros. */
typedef struct {
  vc_ctx *c;
  const char *filecheck; /* NULL sends the transcript to standard output, unchecked */
  void (*on_failure)(const char *message);
  json_t *files; /* the caller's array, which gains a record for each; NULL if memory is short */
  int ran;
  int failed;              /* tests, and files that fail in a way of their own */
  vc_test_outcome outcome; /* of the worst file */
} vc_test_driver;

void vc_run_test_file(vc_test_driver *driver, const char *path);

#endif
