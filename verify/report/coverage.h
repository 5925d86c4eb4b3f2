/* The results of `coverage`, for ops or for each instruction of a function, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_COVERAGE_H
#define VC_VERIFY_REPORT_COVERAGE_H

#include <jansson.h>

#include "base/arena.h"
#include "base/terminal.h"
#include "verify/results/coverage.h"

void vc_show_coverage(const vc_terminal *terminal, const vc_coverage *ops, int count,
                      bool gaps_only);
json_t *vc_coverage_json(const vc_coverage *ops, int count, bool gaps_only);

typedef enum {
  VC_COST_LOOP,   /* the op went through the fallback */
  VC_COST_COPY,   /* it gave an operand's elements again, in new memory */
  VC_COST_REPEAT, /* the same, of an operand that only seemed to have that many */
} vc_cost_kind;

/* Work that an instruction does under vmap, beyond computing its result. */
typedef struct vc_cost {
  vc_cost_kind kind;
  const char *op; /* the instruction's own, or one that it calls */
  int64_t bytes;  /* that were copied */
  struct vc_cost *next;
} vc_cost;

typedef struct {
  const char *op;
  const char *text;
  int line;
  bool batched; /* if not, it runs once for all lanes, and counts as having a rule */
  vc_status status;
  const char *refusal; /* why it is unbatchable */
  vc_cost *costs;
} vc_instruction_coverage;

typedef struct {
  const char *file;
  const char *function;
  int64_t batch_size;
  vc_instruction_coverage *instructions; /* without the constants */
  int count;
  vc_arena memory;
} vc_program_coverage;

/* Whether an instruction falls back, or cannot be batched at all. */
bool vc_program_has_gap(const vc_program_coverage *coverage);

void vc_show_program_coverage(const vc_terminal *terminal, const vc_program_coverage *coverage,
                              bool gaps_only);
json_t *vc_program_coverage_json(const vc_program_coverage *coverage, bool gaps_only);

#endif
