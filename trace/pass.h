/* What a pass is. A context knows passes by name, so any later folder can add its own. */
#ifndef VC_TRACE_PASS_H
#define VC_TRACE_PASS_H

#include "base/literal.h"
#include "base/text.h"
#include "trace/program.h"

enum { VC_MOST_PASS_OPTIONS = 8 };

typedef enum {
  VC_PASS_FLAG,       /* True or False */
  VC_PASS_COUNT,      /* an integer from 0 */
  VC_PASS_DIMS,       /* an axis or None, or a list of those */
  VC_PASS_OPS,        /* a list of the names of ops, or None */
  VC_PASS_PARAMETERS, /* a list of their positions or names, or None */
} vc_pass_option_type;

typedef struct {
  const char *name;
  vc_pass_option_type type;
  const char *default_value; /* as a pipeline spells it; NULL if the option is required */
} vc_pass_option;

/* Gives a new program, or NULL after an error. It has a scope of its own, and a value of the right
 * type for each of its options. */
typedef vc_program *vc_pass_fn(vc_ctx *c, const vc_program *program,
                               const vc_literal *const *options);

typedef struct vc_pass {
  const char *name;
  const char *summary;
  vc_pass_fn *run;
  vc_pass_option options[VC_MOST_PASS_OPTIONS];
} vc_pass;

/* The list ends in NULL. The passes must outlast the context. */
void vc_register_passes(vc_ctx *c, const vc_pass *const *passes);

int vc_pass_option_count(const vc_pass *pass);
/* vmap(in_dims=0, batch_size) */
void vc_put_pass(vc_writer *writer, const vc_pass *pass);

/* Reads a value of the option's type. NULL, with the scanner's error set, if there is none. */
const vc_literal *vc_read_pass_option(vc_ctx *c, vc_scanner *scanner, const vc_pass_option *option);

#endif
