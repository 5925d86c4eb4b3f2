/* Running the command, or any program, as a user would. No shell is involved. */
#ifndef VC_TESTS_COMMAND_H
#define VC_TESTS_COMMAND_H

#include <jansson.h>
#include <sys/types.h>

#include "support/testing.h"

#define VMAPCHECK (VC_BINARY_DIR "/vmapcheck")
#define DEMO_PLUGIN (VC_BINARY_DIR "/examples/demo.so")
#define TINY_PLUGIN (VC_BINARY_DIR "/examples/tiny.so")
/* What tests/plugins/<name>.c, or the folder of that name, is built into. */
#define TEST_PLUGIN(name) (VC_BINARY_DIR "/tests/plugins/" name ".so")

/* One run. It lasts as long as the test program, so there is nothing to free. */
typedef struct command {
  pid_t pid; /* also that of its process group */
  /* Once it has finished. */
  int status; /* the exit status, or -1 if a signal ended it */
  int signal; /* that signal, or 0 */
  char *out;
  char *err;
  /* Private. */
  int out_file;
  int err_file;
  int terminal;
  json_t *json;
  struct command *earlier;
} command;

/* The program's path, then its arguments. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Starts a program in the background, with nothing on its standard input. */
command *start_command(const char *const *words);
/* The same, with both outputs on a terminal of 80 columns. All that it shows ends up in `out`. */
command *start_on_terminal(const char *const *words);
/* Returns once either output contains `text`. Fails the test if the program ends first. */
void await_output(command *run, const char *text);
/* Waits for the end, and returns `run`. */
command *finish_command(command *run);

#define run_program(...) finish_command(start_command(WORDS(__VA_ARGS__)))
#define run_vmapcheck(...) run_program(VMAPCHECK, __VA_ARGS__)

/* Shows both outputs if the exit status is another. */
#define assert_status(run, expected) check_status(run, expected, __FILE__, __LINE__)
void check_status(const command *run, int expected, const char *file, int line);

/* A part of the standard output, which must be one JSON object and nothing else. A path is keys and
 * indices with dots between, such as "failures.0.op". The test fails if there is no such part. */
json_t *json_at(command *run, const char *path);
int64_t json_int_at(command *run, const char *path);
const char *json_text_at(command *run, const char *path);

#endif
