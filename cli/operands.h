/* The ops and programs that a command's operands name. */
#ifndef VC_CLI_OPERANDS_H
#define VC_CLI_OPERANDS_H

#include "bench/target.h"
#include "cli/library.h"
#include "subjects/op/subject.h"
#include "trace/text.h"

/* True for FILE.vc, FILE.vc:FUNCTION and "-". */
bool vc_names_program(const char *operand);
/* True for FILE.vc:FUNCTION alone. */
bool vc_names_function(const char *operand);
/* The operand without any :FUNCTION. */
const char *vc_file_of_operand(const char *operand);
/* How many of the operands name a program. */
int vc_count_programs(char *const *operands, int count);
/* The one function that an operand, or any other path, names. It lasts. `function` is NULL unless
 * an option has named one. An error goes to the context. */
vc_program *vc_load_operand(vc_ctx *c, const char *operand, const char *function);
/* The same, but all of the file's functions if none is named. */
vc_programs vc_load_functions(vc_ctx *c, const char *operand, const char *function);

/* What `--in-dims` says of the tensors of an op's call; NULL if `text` is. An error in the call or
 * in the text goes to the context. */
const int *vc_in_dims_of_op(vc_ctx *c, const vc_target *target, bool f64, const char *text);

typedef struct {
  vc_op_host host;
  vc_op_subject *subjects; /* the programs, then the ops as registered, then the foreign ops */
  int count;
  int program_count;
} vc_selection;

/* The ops that match any of the patterns, or all ops if there are none, and the functions of those
 * that name programs. A pattern that matches nothing is an error. The selection lasts. */
vc_selection *vc_select_ops(const vc_library_settings *library, char *const *patterns,
                            int pattern_count);

#endif
