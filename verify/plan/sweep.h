/* What a dimension of the plan is written with. It begins a batch, and then emits arrangements of
 * it, most often by a sweep over the positions of the batch axes. dimensions/chunks.c is a short
 * example. */
#ifndef VC_VERIFY_PLAN_SWEEP_H
#define VC_VERIFY_PLAN_SWEEP_H

#include "verify/case/random.h"
#include "verify/case/size.h"
#include "verify/plan/sets.h"

typedef struct {
  const vc_plan_request *request;
  vc_unit unit;
  const vc_subject *subject;
  const vc_sample *sample;
  const vc_profile *profile;
  int64_t sweep; /* how many choices of positions the profile gives a batch, in this suite */
  vc_sets sets;
  bool is_light; /* each sweep is one case */
  bool is_large;
  bool has_budget; /* of cases, as a function of more than three tensors has */
  vc_plan_gaps *gaps;
  /* A choice that is not multiplied with the others takes turns, or is drawn. Each dimension starts
   * both afresh. */
  int turn;
  vc_random random;

  vc_planned_case next; /* the case to be emitted */

  /* The rest is for sweep.c, variation.c and plan.c. */
  int asked_cost[VC_DIMENSION_COUNT];
  unsigned fatal_dimensions; /* those in which asking has cost a worker */
  vc_traits batch_traits;
  int output_rank;
  const vc_sample *asked;
  vc_answer answer;
  vc_case_taker *take;
  void *taker;
  int64_t to_pass_over;
  bool is_stopped;
} vc_planning;

#define VC_DIMENSION(constant, name, for_invalid_samples) void vc_plan_##name(vc_planning *plan);
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION

/* The set of all the inputs that can be batched. */
static inline vc_set vc_batchable(const vc_planning *plan) {
  return plan->sets.items[plan->sets.count - 1];
}

/* Whether to cross a choice for one input with the set of that number. Within a budget, each of
 * many inputs meets only the set of all, and one other. */
static inline bool vc_crosses(const vc_planning *plan, int set, int input) {
  return !plan->has_budget || plan->sample->input_count <= 8 || set == plan->sets.count - 1 ||
         set == input % plan->sets.count;
}

/* Whether the suite, the subject and the sample all allow it. */
static inline bool vc_plans_dimension(const vc_planning *plan, vc_dimension dimension) {
  return (plan->request->dimensions & VC_DIMENSION_BIT(dimension)) != 0;
}

/* Whether so many lanes of a sample are a reasonable case. */
static inline bool vc_fits_plan(const vc_sample *sample, int64_t lanes) {
  int64_t most = (INT64_C(1) << 22) / lanes;
  return vc_largest_lane(sample) <= most && sample->largest_intermediate <= most;
}

/* The same for the plan's own sample. If they are not, the report says that a case was cut. */
bool vc_takes_batch_of(vc_planning *plan, int64_t lanes);

/* How the plain call takes the plan's sample, or a variation of it that will not change again. */
vc_answer vc_ask(vc_planning *plan, const vc_sample *sample);

/* False if the batch can have no cases, since an input or a result would have too many axes. */
bool vc_begin_batch(vc_planning *plan, const vc_batch *batch);

/* Emits one case of the batch that was last begun. */
void vc_emit(vc_planning *plan, const vc_arrangement *arrangement);

/* How many choices that batch has: of the positions of all its batch axes, and of one out-dim. */
double vc_position_count(const vc_planning *plan);
int vc_out_dim_count(const vc_planning *plan, int level);

/* Sets the positions to the `index`th of `count` that are spread over those choices; to every one
 * in turn, if `count` covers them all. The first has every batch axis in front. */
void vc_choose_positions(vc_planning *plan, int64_t index, int64_t count, vc_arrangement *into);

/* Emits `base` at up to `most` choices of positions. The out-dims are drawn, and every other case
 * counts its positions from the end. */
void vc_sweep(vc_planning *plan, vc_arrangement base, int64_t most);

/* Begins a batch, and sweeps it in the plain layout. */
void vc_sweep_batch(vc_planning *plan, const vc_batch *batch, int64_t most);

/* Does that for a batch of one level, with each set of batched inputs in place of its own. */
void vc_sweep_sets(vc_planning *plan, vc_batch batch, int64_t most);

#endif
