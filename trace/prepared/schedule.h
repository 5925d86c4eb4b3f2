/* How a batched program is to be run: what all tiles share, what is fused, and when each value can
 * be dropped. */
#ifndef VC_TRACE_PREPARED_SCHEDULE_H
#define VC_TRACE_PREPARED_SCHEDULE_H

#include "trace/program.h"

typedef enum {
  VC_STAGE_SHARED, /* it depends on no batched input, and is computed once for all tiles */
  VC_STAGE_LANES,
} vc_schedule_stage;

/* An instruction's place in the schedule. Indices are of instructions, and -1 is none. */
typedef struct {
  /* The one in whose turn it is computed: itself, or the last link of its chain. */
  int host;
  int first_link; /* of a host's chain, which is only the host if nothing is fused */
  int next_link;
  int output; /* the program's result that is a view of this one's, and could lend its memory */
} vc_turn;

typedef struct {
  vc_program *program;
  vc_turn *turns;            /* by instruction */
  vc_schedule_stage *stages; /* by variable */
  /* By variable: the turn after which it is dropped, or their count if it outlasts its stage. */
  int *last_turns;
  /* Of the lanes' intermediates, the most bytes that are live together. */
  double peak_bytes;
  double shared_bytes; /* that the lanes read */
} vc_schedule;

/* Takes over the program, whose parameters are batched as `in_dims` says. The schedule is to be
 * freed even after an error. */
void vc_make_schedule(vc_ctx *c, vc_schedule *schedule, vc_program *program, const int *in_dims);
void vc_schedule_free(vc_schedule *schedule);

/* Runs one stage. `values` holds a counted reference, or NULL, for each variable: at first those
 * that the stage reads, and at the end those that outlast it too. `places`, if given, has for each
 * of the program's results a row-major tensor, or NULL, that a kernel may compute it in. */
void vc_run_stage(vc_ctx *c, const vc_schedule *schedule, vc_schedule_stage stage,
                  vc_tensor **values, vc_tensor *const *places);

/* Releases the values of one stage. */
void vc_drop_stage(vc_ctx *c, const vc_schedule *schedule, vc_schedule_stage stage,
                   vc_tensor **values);

/* An instruction without results is of the stage of the lanes. */
static inline vc_schedule_stage vc_stage_of(const vc_schedule *schedule, int instruction) {
  const vc_instruction *made = &schedule->program->instructions[instruction];
  return made->result_count > 0 ? schedule->stages[made->first_result] : VC_STAGE_LANES;
}

#endif
