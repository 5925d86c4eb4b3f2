/* This folder is the command: it turns options into calls of the other folders, and their results
 * into output and an exit status. It is one short process, so whatever keeps it from running ends
 * it on the spot, with one message and status 2, and no function here hands an error back. What it
 * holds is released in one place, as it ends.
 *
 * This header has the ways to answer and to end. */
#ifndef VC_CLI_OUTPUT_H
#define VC_CLI_OUTPUT_H

#include <jansson.h>

#include "base/arena.h"
#include "base/terminal.h"

typedef enum {
  VC_EXIT_OK,
  VC_EXIT_FOUND,      /* the check found something */
  VC_EXIT_CANNOT_RUN, /* usage, unreadable input, a selection that matches nothing */
} vc_exit;

/* Ends the process. Output that could not be written changes the status, and a signal that has
 * interrupted the work ends it by that signal, as the shell expects. */
_Noreturn void vc_end(vc_exit status);

/* Both print one message on standard error. */
void vc_complain(const char *message);
_Noreturn void vc_cannot_run(const char *format, ...) VC_PRINTF(1, 2);

static inline void vc_require(bool success, const vc_error *error) {
  if (!success)
    vc_cannot_run("%s", error->message);
}

static inline void vc_require_memory(bool has_sufficed) {
  if (!has_sufficed)
    vc_cannot_run("out of memory");
}

/* An arena, and zeroed memory and formatted text from it, that last until the command ends. */
vc_arena *vc_lasting_arena(void);
void *vc_lasting(int64_t count, size_t item_size);
char *vc_lasting_text(const char *format, ...) VC_PRINTF(1, 2);

/* However the command ends, it calls `release` on the object, the latest first. The second makes
 * that object, as zeroed lasting memory. */
void vc_release_at_end(void *object, void (*release)(void *object));
void *vc_lasting_object(size_t bytes, void (*release)(void *object));

/* From the first call on, a signal only sets a flag, so whatever follows the work must ask. */
void vc_catch_interruptions(void);
bool vc_was_interrupted(void);

/* For use within one block. */
#define VC_TERMINAL(stream) ((const vc_terminal[]){vc_terminal_on(stream)})

/* Sends standard output to standard error while a plugin's code runs in this process, so that its
 * printing stays out of a report. The first gives what the second needs, which ignores -1. */
int vc_divert_output(void);
void vc_restore_output(int saved);

/* Prints and frees the document. */
void vc_answer_in_json(json_t *document);

#endif
