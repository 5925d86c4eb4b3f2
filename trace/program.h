/* This folder records a function as a program, which can then be printed, parsed, run and
 * rewritten. A program is a list of instructions in SSA form, over numbered variables.
 *
 * Only a tracer makes a program, even for the parser and the passes, and nothing changes it
 * afterwards. So each instruction has passed its op's infer, and each variable has the type that
 * infer gave it. */
#ifndef VC_TRACE_PROGRAM_H
#define VC_TRACE_PROGRAM_H

#include <vmapcheck/trace.h>

#include "base/domain.h"
#include "dispatch/looped.h"

enum { VC_MOST_VARIABLES = 1 << 22 };
enum { VC_LONGEST_NAME = 255 }; /* in text: of a variable, function, test, op or argument */

typedef struct {
  const char *name; /* NULL if it goes by a number */
  vc_dtype dtype;
  vc_ints shape;
  vc_domain domain; /* of a parameter: the values to check and time it with */
  int definer;      /* its instruction, or -1 for a parameter */
  int last_use;     /* the last instruction to need it, or their count if it is returned */
  int root;         /* the first variable whose memory it may share */
  int writes;       /* of a root: how many instructions write to that memory */
} vc_variable;

typedef struct {
  vc_entry *entry;       /* NULL for a constant */
  vc_tensor *constant;   /* a counted reference */
  int64_t writes_before; /* vc_writes_to the constant, when it became one */
  /* One for each of the op's parameters. The tensors in them only mark where the operands go. */
  const vc_value *args;
  const int *operands;
  int operand_count;
  int first_result;
  int result_count;
  vc_loops loops; /* none for an ordinary call */
  int line;       /* in the program's file, or 0; a pass hands it on to what it makes of this one */
  const vc_entry *origin; /* in a pullback: the op whose jvp rule made it */
} vc_instruction;

struct vc_program {
  vc_ctx *c;
  const char *name;
  const char *file;    /* for messages, or NULL */
  int parameter_count; /* they are the first variables */
  bool writes_parameter;
  vc_variable *variables;
  int variable_count;
  vc_instruction *instructions;
  int instruction_count;
  const int *results;
  int result_count;
  vc_arena memory; /* aligned only as a vc_value is */
};

bool vc_has_type_of(const vc_tensor *tensor, const vc_variable *variable);

/* The instruction that made the variable's memory, or -1 if that is a parameter's. */
static inline int vc_maker_of(const vc_program *program, int variable) {
  return program->variables[program->variables[variable].root].definer;
}

/* Whether anything in the program may write to the variable's memory. A caller may pass one tensor
 * twice, so a write to any parameter counts for all of them. */
static inline bool vc_is_mutated(const vc_program *program, int variable) {
  int root = program->variables[variable].root;
  return root < program->parameter_count ? program->writes_parameter
                                         : program->variables[root].writes > 0;
}

/* Whether that holds for any operand or result. Such an instruction must stay as and where it is.
 */
bool vc_touches_mutated(const vc_program *program, const vc_instruction *instruction);

#endif
