/* The means that the plan's axes share: sets of batched inputs, and sweeps over positions. */
#ifndef VC_VERIFY_PLAN_SWEEP_H
#define VC_VERIFY_PLAN_SWEEP_H

#include "verify/case/random.h"
#include "verify/results/score.h"

typedef struct {
  vc_checker *checker;
  const vc_subject *subject;
  const vc_profile *profile;
  int64_t sweep;           /* the profile's, as the suite has it */
  const vc_sample *sample; /* the unit's */
  bool valid;              /* the plain call takes it */
  bool is_listed;          /* its cases will be chosen from by their size */
  double made_size;        /* by one lane of the sample */
  vc_set *sets;            /* of batched inputs; the last has all that can be */
  int set_count;
  bool has_every_set;
  /* Where a choice is not multiplied with the others, it takes turns, or is drawn. Neither depends
   * on the seed, so a seed changes the values and never the plan. */
  int turn;
  vc_random random;
} vc_planner;

/* Chooses the sets: all that there are, or a spread of as many as the profile allows. */
void vc_planner_init(vc_planner *planner, vc_checker *checker, bool is_listed);

static inline vc_set vc_batchable(const vc_planner *planner) {
  return planner->sets[planner->set_count - 1];
}

static inline bool vc_plans_axis(const vc_planner *planner, vc_dimension dimension) {
  return (vc_task_dimensions(planner->checker->executor.unit.task) &
          ~planner->sample->dimensions_left_out & VC_DIMENSION_BIT(dimension)) != 0;
}

/* A single level, with at least 2 lanes and no extent's number of them. */
vc_batch vc_plain_batch(const vc_sample *sample, vc_set batched);

/* Whether so many lanes of the sample are a reasonable case. */
static inline bool vc_fits_plan(const vc_sample *sample, int64_t lanes) {
  int64_t most = (INT64_C(1) << 22) / lanes;
  return vc_largest_lane(sample) <= most && sample->largest_intermediate <= most;
}

/* Whether the plan has a batch of so many lanes of the unit's sample. If not, that counts as cut.
 */
bool vc_takes_batch_of(const vc_planner *planner, int64_t lanes);

/* A copy of a sample, to edit. It lasts as long as the unit. */
vc_sample *vc_variant_of(const vc_planner *planner, const vc_sample *sample);
/* Whether the plain call takes it. Asking leaves the current batch. */
bool vc_is_accepted(const vc_planner *planner, const vc_sample *sample);
/* A copy with the chosen extents changed, or NULL if the plain call does not take that. */
vc_sample *vc_resized_variant(const vc_planner *planner, const vc_sample *sample, vc_set chosen,
                              int64_t value);

/* Of the batch that the checker is in. */
double vc_position_count(const vc_planner *planner);
int vc_out_dim_count(const vc_planner *planner, int level);

/* Sets the positions to the `index`th of `count` that are spread over the batch's choices; to every
 * one in turn, if `count` covers them all. The first has every batch axis in front. */
void vc_choose_positions(vc_planner *planner, int64_t index, int64_t count, vc_arrangement *into);

/* Checks `base` at up to `most` choices of positions in the current batch. Out-dims and the
 * spelling of positions take turns. */
void vc_sweep(vc_planner *planner, vc_arrangement base, int64_t most);

/* Enters a batch and sweeps it in the plain layout. */
void vc_sweep_batch(vc_planner *planner, const vc_batch *batch, int64_t most);

#endif
