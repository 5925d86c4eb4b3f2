/* A case, and what it is made from. This folder holds the engine's vocabulary: the subject that is
 * checked, its samples, the cases, their ids and their verdicts. A case is a plain value. It says
 * all that is needed to run it, so the same one is listed, selected, run, shrunk and replayed, and
 * its id rebuilds it exactly.
 *
 * A case has two parts. Its batch decides the values, and so what the loop gives. Its arrangement
 * says how those values lie in memory, which must make no difference. */
#ifndef VC_VERIFY_CASE_CASE_H
#define VC_VERIFY_CASE_CASE_H

#include "verify/case/special.h"

typedef enum {
  VC_POISON_NONE,
  VC_POISON_HUGE,
  VC_POISON_NAN,
  VC_POISON_INFINITY,
  VC_POISON_MINUS_INFINITY,
  VC_POISON_ZERO,
  VC_POISON_NEGATED,
  VC_POISON_MINUS_ONE, /* these three are for indices */
  VC_POISON_MINUS_EXTENT,
  VC_POISON_EXTENT,
  VC_POISON_KIND_COUNT,
} vc_poison_kind;

enum { VC_EVERY_LANE = -1 };

typedef struct {
  vc_poison_kind kind;
  int input;
  int64_t lane; /* among the input's own; VC_EVERY_LANE poisons every element too */
} vc_poison;

/* Whether this kind of poison means anything for the input. */
bool vc_poison_suits(vc_poison_kind kind, const vc_input *input);

/* What becomes of the inputs that are not poisoned, where their domain allows. */
typedef enum { VC_MASK_NONE, VC_MASK_ZERO, VC_MASK_TRUE, VC_MASK_COUNT } vc_masking;

typedef struct {
  const vc_sample *sample;
  int level_count;
  int64_t sizes[VC_MAX_LEVELS]; /* outermost first */
  vc_set batched[VC_MAX_LEVELS];
  vc_set equal_lanes; /* inputs whose lanes are copies */
  vc_set equal_rows;  /* inputs that do not vary along a lane's first axis */
  vc_set shared;      /* two inputs that lie in the same memory, or none; see vc_can_share */
  vc_special special;
  vc_poison poison;
  vc_masking masking;
  vc_mode mode;
  bool whole_numbers;
  bool on_reference; /* the loop runs on the untuned device */
  bool is_traced;    /* see vc_subject_call */
  bool is_draft;     /* no part of the case, but a quicker way to run it; see vc_subject_call */
  bool is_probe;
  vc_jitter jitter;
  uint32_t draw; /* as in vc_subject_call; when a batch is loaded, it also gives other values */
} vc_batch;

typedef enum {
  VC_LAYOUT_PLAIN,
  VC_LAYOUT_PERMUTED,   /* column-major */
  VC_LAYOUT_TRANSPOSED, /* only the last two axes are */
  VC_LAYOUT_STEPPED,
  VC_LAYOUT_PADDED,
  VC_LAYOUT_OFFSET,
  VC_LAYOUT_REVERSED,
  VC_LAYOUT_BROADCAST, /* stride 0 wherever the batch has equal lanes or rows */
  VC_LAYOUT_COUNT,
} vc_layout;

/* Where one input, or one bundle of them, lies. An inner position is counted without the outer
 * batch axes. */
typedef struct {
  uint8_t positions[VC_MAX_LEVELS];
  uint8_t layout;
} vc_placement;

typedef struct {
  vc_placement bundles[VC_MAX_BUNDLES];
  int out_dims[VC_MAX_LEVELS]; /* an output of too low a rank takes its last position */
  bool from_end;               /* in-dims and out-dims are spelled as negative */
  bool watch_heap;             /* the call is repeated, to see whether it leaks */
  bool marks_unreached;        /* the outputs that no batched input reaches get out-dim None */
  int64_t chunk_size;
} vc_arrangement;

typedef struct {
  vc_batch batch;
  vc_arrangement arrangement;
} vc_case;

/* One level of so many lanes. */
static inline vc_batch vc_batch_of(const vc_sample *sample, vc_set batched, int64_t size) {
  return (vc_batch){.sample = sample, .level_count = 1, .sizes = {size}, .batched = {batched}};
}

/* The same with the fewest lanes, from 2, that no axis of an input could be mistaken for. */
static inline vc_batch vc_plain_batch(const vc_sample *sample, vc_set batched) {
  if (sample->collective_lanes)
    return vc_batch_of(sample, batched, sample->collective_lanes);
  int64_t size = 2;
  while (vc_sample_has_extent(sample, size))
    size++;
  return vc_batch_of(sample, batched, size);
}

static inline vc_batch vc_nested_batch(const vc_sample *sample, vc_set outer, int64_t outer_size,
                                       vc_set inner, int64_t inner_size) {
  return (vc_batch){.sample = sample,
                    .level_count = 2,
                    .sizes = {outer_size, inner_size},
                    .batched = {outer, inner}};
}

/* A long batch repeats a few lanes, which keeps its loop short. The period is a prime, so that no
 * power of two, as from a vector or an overflow, takes a lane to its like. */
enum { VC_LONG_BATCH = 64, VC_LANE_PERIOD = 17 };

/* How many different lanes a level has. With none, one is made up to learn the shapes from. */
static inline int64_t vc_distinct_lanes(const vc_batch *batch, int level) {
  int64_t size = level < batch->level_count ? batch->sizes[level] : 1;
  if (batch->level_count == 1 && size > VC_LONG_BATCH)
    return VC_LANE_PERIOD;
  return size > 0 ? size : 1;
}

static inline bool vc_is_batched_at(const vc_batch *batch, int level, int input) {
  return level < batch->level_count && vc_has_input(batch->batched[level], batch->sample, input);
}

static inline int64_t vc_input_lanes(const vc_batch *batch, int level, int input) {
  return vc_is_batched_at(batch, level, input) ? vc_distinct_lanes(batch, level) : 1;
}

static inline int64_t vc_input_lane_total(const vc_batch *batch, int input) {
  int64_t total = 1;
  for (int level = 0; level < batch->level_count; level++)
    total *= vc_input_lanes(batch, level, input);
  return total;
}

static inline vc_set vc_batched_anywhere(const vc_batch *batch) {
  vc_set batched = 0;
  for (int level = 0; level < batch->level_count; level++)
    batched |= batch->batched[level];
  return batched;
}

/* Lanes are numbered with the innermost level counting fastest. This is how far apart two
 * neighbours at a level are. */
static inline int64_t vc_lane_stride(const vc_batch *batch, int level) {
  int64_t stride = 1;
  while (++level < batch->level_count)
    stride *= batch->sizes[level];
  return stride;
}

static inline int64_t vc_lane_total(const vc_batch *batch) { return vc_lane_stride(batch, -1); }

static inline int64_t vc_index_at(const vc_batch *batch, int level, int64_t lane) {
  return lane / vc_lane_stride(batch, level) % batch->sizes[level];
}

/* Sets `out_dims` to those of each level, and gives whether any is not 0. */
static inline bool vc_list_out_dims(const vc_arrangement *arrangement, int64_t *out_dims) {
  bool is_any = false;
  for (int level = 0; level < VC_MAX_LEVELS; level++)
    is_any |= (out_dims[level] = arrangement->out_dims[level]) != 0;
  return is_any;
}

/* The input's rank as a level sees it, that level's batch axis included. */
static inline int vc_rank_at(const vc_batch *batch, int level, int input) {
  int rank = batch->sample->inputs[input].rank;
  for (; level < batch->level_count; level++)
    rank += vc_is_batched_at(batch, level, input);
  return rank;
}

/* An input with fewer axes than its bundle's position takes its last. */
static inline vc_placement vc_placement_of(const vc_batch *batch, const vc_arrangement *arrangement,
                                           int input) {
  vc_placement placement = arrangement->bundles[vc_bundle_of(batch->sample, input)];
  for (int level = 0; batch->sample->bundle_count && level < batch->level_count; level++)
    if (vc_is_batched_at(batch, level, input) &&
        placement.positions[level] >= vc_rank_at(batch, level, input))
      placement.positions[level] = (uint8_t)(vc_rank_at(batch, level, input) - 1);
  return placement;
}

static inline int vc_in_dim(const vc_case *tried, int level, int input) {
  return vc_placement_of(&tried->batch, &tried->arrangement, input).positions[level];
}

/* How many positions a bundle's batch axis can have at a level. */
static inline int vc_position_choices(const vc_batch *batch, int level, int bundle) {
  return vc_rank_at(batch, level, vc_leading_input(batch->sample, bundle));
}

/* Of two inputs, one whose values will do for the other too; or -1. */
int vc_source_of_shared(const vc_sample *sample, vc_set pair);

/* Whether the batch's shared inputs can lie in the same memory. The source has its own lanes there,
 * and the other gets whatever its placement makes of them. So in such a batch, as in one that is
 * written to, each arrangement has a loop of its own. */
bool vc_can_share(const vc_batch *batch);

/* Whether the plan has chosen its values to be unlike those that a user would give. */
static inline bool vc_has_odd_values(const vc_batch *batch) {
  return batch->poison.kind || batch->special.kind || batch->shared;
}

/* Whether the inputs stay within the limit on rank when they are batched. */
static inline bool vc_inputs_fit(const vc_batch *batch) {
  for (int i = 0; i < batch->sample->input_count; i++)
    if (vc_rank_at(batch, 0, i) > VC_MAX_RANK)
      return false;
  return true;
}

#endif
