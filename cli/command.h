/* A subcommand, and the parsing of its options. */
#ifndef VC_CLI_COMMAND_H
#define VC_CLI_COMMAND_H

#include "base/literal.h"
#include "cli/output.h"

enum { VC_MOST_OPTIONS = 32, VC_MOST_REPEATS = 64 };

typedef struct {
  const char *items[VC_MOST_REPEATS + 1]; /* they end in NULL */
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
  const char *given[VC_MOST_OPTIONS + 1]; /* the options' names, each once, and then NULL */
};

void vc_print_version(void);

/* Ends the command after --help or --version. */
void vc_parse_options(vc_invocation *invocation, const vc_option *options, int option_count);

/* An option's value as a list: 0,None or x=0,y=1, or else in brackets. A name may have a % in
 * front, as in a program. It has no items if the text is no list. */
vc_literal vc_list_in(const char *text);

/* For a mode that few options bear on. Refuses any but `names`, which end in NULL. */
void vc_takes_only(const vc_invocation *invocation, const char *mode, const char *const *names);
#define VC_TAKES_ONLY(invocation, mode, ...)                                                       \
  vc_takes_only(invocation, mode, (const char *const[]){__VA_ARGS__, NULL})

#endif
