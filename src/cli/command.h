/* What the subcommands share: exit statuses, options and output. */
#ifndef VC_CLI_COMMAND_H
#define VC_CLI_COMMAND_H

#include <jansson.h>

#include <vmapcheck/api.h>

typedef enum {
  VC_EXIT_OK,
  VC_EXIT_FOUND,      /* the check found something */
  VC_EXIT_CANNOT_RUN, /* usage, unreadable input, a selection that matches nothing */
} vc_exit;

enum { VC_MOST_REPEATS = 64 };

typedef struct {
  const char *items[VC_MOST_REPEATS];
  int count;
} vc_words;

/* One of the five targets is set. */
typedef struct {
  const char *name;
  const char *value_name; /* for the help; NULL for a flag */
  const char *help;
  bool *flag;
  const char **text;
  vc_words *words; /* the option may be repeated */
  int64_t *integer;
  double *real;
  int64_t least, most; /* for an integer; a real must be positive */
  char letter;         /* optional: a short form, for an option that takes a value */
} vc_option;

typedef struct vc_invocation vc_invocation;

typedef struct {
  const char *name;
  const char *operands; /* for the help */
  const char *summary;
  const char *examples;
  bool has_workers;
  vc_exit (*run)(vc_invocation *invocation);
} vc_command;

extern const vc_command vc_verify_command, vc_replay_command, vc_coverage_command, vc_bench_command;
extern const vc_command vc_run_command, vc_opt_command, vc_test_command, vc_ops_command;
extern const vc_command vc_select_command, vc_suggest_command, vc_merge_command, vc_schemas_command;
extern const vc_command vc_new_command;

struct vc_invocation {
  const char *program;
  const vc_command *command;
  /* At first the command's name and its arguments; once options are parsed, only its operands. */
  char **arguments;
  int argument_count;
  vc_exit status; /* to exit with, if parsing says not to go on */
};

void vc_print_version(void);

/* False after --help, --version or a mistake, any of which has been printed. */
bool vc_parse_options(vc_invocation *invocation, const vc_option *options, int option_count);

/* Prints one message on standard error. */
vc_exit vc_cannot_run(const char *format, ...) VC_PRINTF(1, 2);

/* Sends standard output to standard error while a plugin's code runs in this process, so that its
 * printing stays out of a report. The first gives what the second needs, which ignores -1. */
int vc_divert_output(void);
void vc_restore_output(int saved);

/* Prints and frees the document, and gives `status` unless that failed. */
vc_exit vc_answer_in_json(json_t *document, vc_exit status);

#endif
