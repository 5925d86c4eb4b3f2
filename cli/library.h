/* Opening a context with a command's plugins. */
#ifndef VC_CLI_LIBRARY_H
#define VC_CLI_LIBRARY_H

#include "cli/command.h"
#include "dispatch/registry.h"

typedef struct {
  vc_words plugins;
  vc_words without_rules; /* patterns for the ops whose rules are withheld */
  bool prepared;          /* for vc_select_ops: cases run as prepared functions */
  const char *in_dims;    /* for vc_select_ops: which parameters of programs are never batched */
  bool with_foreign;      /* for vc_select_ops: foreign ops can be selected too */
} vc_library_settings;

/* clang-format off */
#define VC_PLUGIN_OPTION(target)                                                                   \
  {"plugin", "LIB", "load ops and rules from a shared library; may be repeated", .words = (target)}
#define VC_PREPARED_OPTION(target)                                                                 \
  {"prepared", NULL, "run the batch as a prepared function: in tiles, with fused ops",             \
   .flag = (target)}
#define VC_PINS_OPTION(target)                                                                     \
  {"in-dims", "D,D,...", "for a .vc file: never batch what has None; or NAME=D for some",          \
   .text = (target)}
#define VC_JSON_OPTION(target)                                                                     \
  {"json", NULL, "print one JSON object, and nothing else", .flag = (target)}
#define VC_LIBRARY_OPTIONS(settings)                                                               \
  VC_PLUGIN_OPTION(&(settings)->plugins),                                                          \
  {"without-rule", "OP", "act as if this op's rule were not written; may be repeated",             \
   .words = &(settings)->without_rules}
/* clang-format on */

/* A lasting context with the plugins loaded and the rules withheld. What a plugin prints as it
 * loads or unloads goes to standard error. */
vc_ctx *vc_open_library(const vc_library_settings *library);

/* The full names of the ops, and then NULL. There is room for `spare` more. */
const char **vc_list_op_names(const vc_registry *registry, bool with_foreign, int spare);

/* These end the command: with the context's error, if it has one, and with the nearest names, if
 * the pattern fits no op. */
void vc_require_no_error(vc_ctx *c);
void vc_require_match(vc_ctx *c, const char *pattern, bool with_foreign);

#endif
