/* How a command answers: its exit status, its errors and its JSON. */
#ifndef VC_CLI_OUTPUT_H
#define VC_CLI_OUTPUT_H

#include <jansson.h>

#include <vmapcheck/api.h>

typedef enum {
  VC_EXIT_OK,
  VC_EXIT_FOUND,      /* the check found something */
  VC_EXIT_CANNOT_RUN, /* usage, unreadable input, a selection that matches nothing */
} vc_exit;

/* Prints one message on standard error. */
vc_exit vc_cannot_run(const char *format, ...) VC_PRINTF(1, 2);

/* Gives `success`, having printed the error if that is false. */
bool vc_succeeded(bool success, const vc_error *error);

/* Sends standard output to standard error while a plugin's code runs in this process, so that its
 * printing stays out of a report. The first gives what the second needs, which ignores -1. */
int vc_divert_output(void);
void vc_restore_output(int saved);

/* Prints and frees the document, and gives `status` unless that failed. */
vc_exit vc_answer_in_json(json_t *document, vc_exit status);

#endif
