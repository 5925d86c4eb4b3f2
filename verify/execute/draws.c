#include "verify/execute/draws.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/hash.h"
#include "verify/execute/judge.h"

enum { LOOP_DRAWS = 12, VMAP_DRAWS = 4 };

typedef struct {
  vc_executor *executor;
  vc_vmap_runner *run_vmap;
  uint32_t next_draw;
  bool on_copies;                 /* vmap gets the first lane in every lane */
  vc_lanes *vmap[VMAP_DRAWS + 2]; /* each has all the results; the last two are for fresh draws */
  vc_comparison comparison;
} drawing;

enum { FRESH = VMAP_DRAWS, OTHER_FRESH };

/* A bet that one of two events is the likelier, when a right rule makes them equally likely. The
 * stake then grows by nothing on average, so it reaches 10^12 once in 10^12 times at most. Every
 * round costs a little, which ends a bet that leads nowhere. */
typedef struct {
  double log_stake;
} bet;

static bool is_won(bet b) { return b.log_stake > log(1e12); }
static bool is_open(bet b) { return b.log_stake > -0.3 && !is_won(b); }

static void play(bet *b, bool wins, bool loses) {
  b->log_stake += (wins == loses ? 0 : log(wins ? 1.8 : 0.2)) - 0.03;
}

/* A part as a finite number, so that any two can be ordered and subtracted. */
static double value_at(const vc_lanes *lanes, int64_t lane, int64_t part) {
  double value = vc_part_value(lanes, lane, part);
  return isnan(value) ? 0x1p901 : fmax(fmin(value, 0x1p900), -0x1p900);
}

static vc_lanes *copy_of(vc_workspace *space, const vc_loop_outcome *loop, const vc_lanes *given) {
  vc_lanes *copies = vc_take(space, loop->result_count, sizeof *copies);
  for (int i = 0; i < loop->result_count; i++) {
    copies[i] = given ? given[i] : loop->results[i].lanes;
    size_t bytes = (size_t)copies[i].count * copies[i].lane_bytes;
    copies[i].first.data = memcpy(vc_take(space, 1, bytes), copies[i].first.data, bytes);
  }
  return copies;
}

/* Each case has draws of its own, so that a fault which one misses by luck another may find. */
static uint32_t first_vmap_draw(const vc_executor *executor) {
  const vc_case *tried = &executor->tried;
  uint64_t hash =
      vc_hash_word(executor->rounding.reference.seed, (uint64_t)vc_lane_total(&tried->batch));
  hash = vc_hash_word(hash, (uint64_t)tried->arrangement.out_dims[0]);
  for (int i = 0; i < tried->batch.sample->input_count; i++)
    hash = vc_hash_word(hash, vc_placement_of(&tried->batch, &tried->arrangement, i).positions[0] *
                                      VC_LAYOUT_COUNT +
                                  vc_placement_of(&tried->batch, &tried->arrangement, i).layout);
  return (uint32_t)hash;
}

/* The first of the loop's draws is the one that the executor has. */
static uint32_t loop_draw(const vc_executor *executor, int number) {
  return number ? (uint32_t)vc_hash_word(executor->rounding.reference.seed, (uint64_t)number) : 0;
}

/* They serve all the cases of a batch. One that fails repeats the first. */
static void draw_loops(vc_executor *executor) {
  const vc_reference *reference = &executor->rounding.reference;
  vc_workspace *space = reference->space;
  executor->draws = vc_take(space, LOOP_DRAWS, sizeof(vc_lanes *));
  for (int number = 0; number < LOOP_DRAWS; number++) {
    vc_lanes *kept = executor->draws[number] = copy_of(space, &executor->loop, NULL);
    vc_arena_mark mark = space->arena.top;
    vc_rerun whole = {.reference = reference, .batch = *reference->batch};
    whole.batch.draw = loop_draw(executor, number);
    const vc_expected *results = number ? vc_run_on(&whole, reference->inputs) : NULL;
    for (int i = 0; results && i < executor->loop.result_count; i++)
      if (results[i].lanes.lane_bytes == kept[i].lane_bytes)
        memcpy(kept[i].first.data, results[i].lanes.first.data,
               (size_t)kept[i].count * kept[i].lane_bytes);
    vc_arena_rewind(&space->arena, mark);
  }
}

static void fill_with_first_lane(const vc_placed *placed, const vc_lanes *lanes) {
  vc_array source = lanes->first;
  while (source.rank < placed->by_lane.rank)
    vc_array_insert_axis(&source, 0, placed->by_lane.shape[placed->by_lane.rank - source.rank - 1],
                         0);
  vc_array_copy(&placed->by_lane, &source);
}

/* False if this draw fails, or gives other types. */
static bool draw_vmap(drawing *d, int slot) {
  vc_executor *executor = d->executor;
  int input_count = executor->tried.batch.sample->input_count;
  for (int i = 0; d->on_copies && i < input_count; i++)
    fill_with_first_lane(executor->placed[i], &executor->inputs[i]);
  executor->tried.batch.draw = d->next_draw++;
  d->run_vmap(executor);
  executor->tried.batch.draw = 0;
  bool is_drawn = vc_gather_again(executor, d->vmap[slot]);
  for (int i = 0; i < input_count; i++)
    vc_restore(executor->placed[i]);
  return is_drawn;
}

/* The values between `low` and `high` in one part of vmap's, around one that it has given. */
typedef struct {
  vc_mismatch at;
  int vmap_draw, nearest_loop_draw;
  double low, high;
  double excess; /* the share of vmap's draws that are within, less that of the loop's */
} suspicion;

static vc_place_in_loop place_of(const drawing *d, vc_mismatch at) {
  const vc_executor *executor = d->executor;
  return (vc_place_in_loop){
      at.result, vc_loop_lane(&executor->loop, &executor->tried.batch, at.lane), at.part};
}

static bool is_within(const suspicion *s, double value) {
  return s->low < value && value < s->high;
}

/* The interval reaches half way to the loop's values on either side. */
static suspicion suspect(const drawing *d, vc_mismatch at, int vmap_draw) {
  const vc_lanes *given = &d->vmap[vmap_draw][at.result];
  double value = value_at(given, at.lane, at.part), nearest = INFINITY;
  double close = vc_last_places(vc_part_dtype(given)) * fabs(value);
  suspicion s = {at, vmap_draw, .low = -INFINITY, .high = INFINITY};
  for (int i = 0; i < LOOP_DRAWS; i++) {
    double other = value_at(&d->executor->draws[i][at.result], place_of(d, at).lane, at.part);
    if (fabs(other - value) <= close)
      s.excess -= 1.0 / LOOP_DRAWS;
    else if (other < value)
      s.low = fmax(s.low, (other + value) / 2);
    else
      s.high = fmin(s.high, (other + value) / 2);
    if (fabs(other - value) > close && fabs(other - value) < nearest)
      nearest = fabs(other - value), s.nearest_loop_draw = i;
  }
  for (int i = 0; i < VMAP_DRAWS; i++)
    s.excess +=
        is_within(&s, value_at(&d->vmap[i][at.result], at.lane, at.part)) / (double)VMAP_DRAWS;
  return s;
}

static bool is_confirmed(drawing *d, const suspicion *s) {
  const vc_reference *reference = &d->executor->rounding.reference;
  vc_mismatch at = s->at;
  bet b = {0};
  while (is_open(b) && draw_vmap(d, FRESH)) {
    vc_arena_mark mark = reference->space->arena.top;
    vc_rerun rerun = vc_begin_rerun(reference, place_of(d, at).lane, 0);
    rerun.batch.draw = d->next_draw++;
    const vc_expected *loop = vc_run_on(&rerun, rerun.inputs);
    play(&b, is_within(s, value_at(&d->vmap[FRESH][at.result], at.lane, at.part)),
         !loop || is_within(s, value_at(&loop[at.result].lanes, 0, at.part)));
    vc_arena_rewind(&reference->space->arena, mark);
  }
  return is_won(b);
}

/* Whether vmap's value is the nearest of the loop's, but for rounding. */
static bool is_rounding(const drawing *d, const suspicion *s) {
  const vc_executor *executor = d->executor;
  vc_batch batch = executor->tried.batch;
  vc_loop_outcome loop = executor->loop;
  vc_rounding rounding = {.reference = executor->rounding.reference};
  batch.draw = loop_draw(executor, s->nearest_loop_draw);
  loop.results = vc_take(rounding.reference.space, loop.result_count, sizeof *loop.results);
  for (int i = 0; i < loop.result_count; i++)
    loop.results[i] = (vc_expected){.lanes = executor->draws[s->nearest_loop_draw][i]};
  rounding.reference.batch = &batch;
  rounding.reference.loop = &loop;
  return vc_part_agrees(&(vc_comparison){.rounding = &rounding}, place_of(d, s->at),
                        vc_part_at(&d->vmap[s->vmap_draw][s->at.result], s->at.lane, s->at.part));
}

static bool is_steady(vc_lanes *const *draws, int count, int result, int64_t lane, int64_t part) {
  double first = value_at(&draws[0][result], lane, part);
  for (int i = 1; i < count; i++)
    if (value_at(&draws[i][result], lane, part) != first)
      return false;
  return true;
}

/* A part that seems not to be random may yet be so once in a while, so it too gets its bet. */
static bool is_steadily_wrong(drawing *d, vc_mismatch at) {
  const char *actual = vc_part_at(&d->vmap[0][at.result], at.lane, at.part);
  if (vc_part_agrees(&d->comparison, place_of(d, at), actual))
    return false;
  suspicion s = suspect(d, at, 0);
  return is_confirmed(d, &s);
}

/* A fault in what is random shows in many parts, so a spread of them is searched, and only the
 * worst is followed up. */
static vc_verdict judge_result(drawing *d, int result) {
  enum { MOST_SEARCHED = 4096 };
  vc_executor *executor = d->executor;
  int64_t parts = vc_part_count(&d->vmap[0][result]), count = d->vmap[0][result].count * parts;
  suspicion worst = {0};
  for (int64_t i = 0; i < count; i++) {
    vc_mismatch at = executor->mismatch = (vc_mismatch){result, i / parts, i % parts};
    int64_t loop_lane = place_of(d, at).lane;
    if (is_steady(executor->draws, LOOP_DRAWS, result, loop_lane, at.part) &&
        is_steady(d->vmap, VMAP_DRAWS, result, at.lane, at.part)) {
      if (is_steadily_wrong(d, at))
        return VC_FAIL_VALUES;
    } else if ((int64_t)(vc_hash_word(0, (uint64_t)i) % (uint64_t)count) < MOST_SEARCHED &&
               vc_is_judged_in_full(&executor->rounding, loop_lane)) {
      d->comparison.has_evidence |= isfinite(vc_part_value(&d->vmap[0][result], at.lane, at.part));
      for (int draw = 0; draw < VMAP_DRAWS; draw++) {
        suspicion s = suspect(d, at, draw);
        worst = s.excess > worst.excess ? s : worst;
      }
    }
  }
  executor->mismatch = worst.at;
  bool is_wrong = worst.excess > 0.3 && is_confirmed(d, &worst) && !is_rounding(d, &worst);
  return is_wrong ? VC_FAIL_DISTRIBUTION : VC_PASS_COMPARED;
}

/* The pairs of parts that are next to each other along one axis of a result. */
typedef struct {
  int result;
  int64_t extent, stride; /* of the axis, in parts */
  double least_move;      /* anything less may be rounding */
} neighbours;

/* The loop's first draws say which parts are random. The others are as many as vmap's. */
enum { SCOUTING_DRAWS = LOOP_DRAWS - VMAP_DRAWS };

/* How far a part moves in the loop. */
static double range_of(const drawing *d, vc_mismatch at) {
  double low = INFINITY, high = -INFINITY;
  for (int i = 0; i < SCOUTING_DRAWS; i++) {
    double value = vc_part_value(&d->executor->draws[i][at.result], place_of(d, at).lane, at.part);
    if (isfinite(value))
      low = fmin(low, value), high = fmax(high, value);
  }
  return fmax(high - low, 0);
}

/* 1 if a part rises from one draw to another, -1 if it falls, and otherwise 0. */
static int move_of(const neighbours *n, const vc_lanes *from, const vc_lanes *to, int64_t lane,
                   int64_t part) {
  double change = value_at(to, lane, part) - value_at(from, lane, part);
  return (change > n->least_move) - (change < -n->least_move);
}

/* Two parts that follow from one draw always move the same way, or always opposite ways. */
static bool move_apart(const neighbours *n, const vc_lanes *draws, int64_t lane, int64_t part) {
  bool is_alike = true, is_opposite = true;
  for (int i = 1; i < VMAP_DRAWS; i++)
    for (int j = 0; j < i; j++) {
      int move = move_of(n, &draws[j], &draws[i], lane, part);
      int next = move_of(n, &draws[j], &draws[i], lane, part + n->stride);
      is_alike &= move == next;
      is_opposite &= move == -next;
    }
  return !is_alike && !is_opposite;
}

/* As many draws of one result from the loop as from vmap. */
typedef struct {
  vc_lanes loop[VMAP_DRAWS], vmap[VMAP_DRAWS];
} paired_draws;

/* 1 if far more random neighbours move apart in the loop, -1 if far more do under vmap, and
 * otherwise 0. Only the first `lane_count` lanes are looked at. */
static int imbalance(const drawing *d, const neighbours *n, const paired_draws *draws,
                     int64_t lane_count) {
  enum { MOST_PAIRS = 256, FAR_MORE = 3 };
  int64_t parts = vc_part_count(draws->vmap), in_loop = 0, in_vmap = 0;
  for (int64_t lane = 0; lane < lane_count; lane++)
    for (int64_t part = 0; part < parts; part += (parts / MOST_PAIRS) | 1) {
      vc_mismatch at = {n->result, lane, part}, next = {n->result, lane, part + n->stride};
      if (part / n->stride % n->extent == n->extent - 1 ||
          fmin(range_of(d, at), range_of(d, next)) <= 4 * n->least_move)
        continue;
      in_loop += move_apart(n, draws->loop, place_of(d, at).lane, part);
      in_vmap += move_apart(n, draws->vmap, lane, part);
    }
  int64_t slack = lane_count > 1;
  return (in_loop > FAR_MORE * in_vmap + slack) - (in_vmap > FAR_MORE * in_loop + slack);
}

/* Fresh draws of the loop. False if one fails, or gives other types. */
static bool draw_first_lane(drawing *d, int result, vc_lanes *draws) {
  for (int i = 0; i < VMAP_DRAWS; i++) {
    vc_rerun rerun = vc_begin_rerun(&d->executor->rounding.reference, 0, 0);
    rerun.batch.draw = d->next_draw++;
    const vc_expected *loop = vc_run_on(&rerun, rerun.inputs);
    if (!loop || loop[result].lanes.lane_bytes != d->vmap[i][result].lane_bytes)
      return false;
    draws[i] = loop[result].lanes;
  }
  return true;
}

static bool is_imbalance_confirmed(drawing *d, const neighbours *n, int suspected) {
  vc_workspace *space = d->executor->rounding.reference.space;
  bet b = {0};
  for (bool is_drawn = true; is_drawn && is_open(b);) {
    paired_draws draws;
    for (int i = 0; i < VMAP_DRAWS; i++) {
      if (!draw_vmap(d, i))
        return false;
      draws.vmap[i] = d->vmap[i][n->result];
    }
    vc_arena_mark mark = space->arena.top;
    is_drawn = draw_first_lane(d, n->result, draws.loop);
    int found = is_drawn ? imbalance(d, n, &draws, 1) : 0;
    play(&b, found == suspected, found == -suspected);
    vc_arena_rewind(&space->arena, mark);
  }
  return is_won(b);
}

/* The part of the first lane that moves the most. */
static vc_mismatch widest_part(const drawing *d, int result) {
  vc_mismatch widest = {result, 0, 0};
  double most = 0;
  for (vc_mismatch at = widest; at.part < vc_part_count(&d->vmap[0][result]); at.part++) {
    double range = range_of(d, at);
    if (range > most)
      most = range, widest = at;
  }
  return widest;
}

static double largest_in_first_lane(const vc_lanes *lanes) {
  double largest = 0;
  for (int64_t i = 0; !vc_dtype_is_discrete(lanes->first.dtype) && i < vc_part_count(lanes); i++)
    if (isfinite(vc_part_value(lanes, 0, i)))
      largest = fmax(largest, fabs(vc_part_value(lanes, 0, i)));
  return largest;
}

/* A draw that cancels out, as in `x + r - r`, leaves rounding errors, which may move in any way. */
static double jitter_of(const vc_executor *executor, int result) {
  const vc_lanes *lanes = &executor->draws[0][result];
  if (vc_dtype_is_discrete(lanes->first.dtype))
    return 0;
  double largest = largest_in_first_lane(lanes);
  for (int i = 0; i < executor->tried.batch.sample->input_count; i++)
    largest = fmax(largest, largest_in_first_lane(&executor->inputs[i]));
  return fmax(1e-4, vc_last_places(vc_part_dtype(lanes))) * largest;
}

/* This finds one draw for a whole row where the loop has one for each element, and the reverse. */
static vc_verdict judge_neighbours(drawing *d, int result) {
  enum { MOST_LANES = 8 };
  vc_executor *executor = d->executor;
  const vc_lanes *given = &d->vmap[0][result];
  if (vc_part_count(given) < 2)
    return VC_PASS_COMPARED;
  vc_mismatch widest = executor->mismatch = widest_part(d, result);
  double range = range_of(d, widest);
  neighbours n = {result, .stride = vc_part_count(given),
                  .least_move = fmax(range / 100, jitter_of(executor, result))};
  for (int axis = 0; range > n.least_move && axis < given->first.rank; axis++) {
    paired_draws draws;
    for (int i = 0; i < VMAP_DRAWS; i++) {
      draws.loop[i] = executor->draws[SCOUTING_DRAWS + i][result];
      draws.vmap[i] = d->vmap[i][result];
    }
    n.extent = given->first.shape[axis];
    n.stride /= n.extent;
    int suspected = imbalance(d, &n, &draws, vc_smaller(given->count, MOST_LANES));
    if (suspected && !vc_dtype_is_discrete(given->first.dtype))
      n.least_move =
          fmax(n.least_move, vc_allowed_difference(&executor->rounding, place_of(d, widest)));
    if (suspected && is_imbalance_confirmed(d, &n, suspected))
      return VC_FAIL_DEPENDENCE;
  }
  return VC_PASS_COMPARED;
}

/* From the first lane of one draw to some lane of another. */
static double distance(const vc_lanes *from, const vc_lanes *to, int64_t lane) {
  double sum = 0;
  for (int64_t i = 0; i < vc_part_count(from); i++) {
    double difference = fabs(vc_part_value(from, 0, i) - vc_part_value(to, lane, i));
    sum += isfinite(difference) ? difference : 0;
  }
  return sum;
}

/* An independent lane is as near to the first lane of its own draw as it is to that of another. */
static bool shares_a_draw(drawing *d, int result, int64_t lane) {
  const vc_lanes *own = &d->vmap[FRESH][result], *other = &d->vmap[OTHER_FRESH][result];
  bet b = {0};
  while (is_open(b) && draw_vmap(d, FRESH) && draw_vmap(d, OTHER_FRESH)) {
    double within = distance(own, own, lane), across = distance(own, other, lane);
    play(&b, within<across, within> across);
  }
  return is_won(b);
}

/* `spread` is the usual distance between two draws. */
static bool has_own_draw(drawing *d, int result, int64_t lane, double spread) {
  enum { TRIES = 6 };
  const vc_lanes *own = &d->vmap[FRESH][result];
  for (int i = 0; i < TRIES && draw_vmap(d, FRESH); i++) {
    double size = 0;
    for (int64_t part = 0; part < vc_part_count(own); part++)
      size += isfinite(vc_part_value(own, 0, part)) ? fabs(vc_part_value(own, 0, part)) : 0;
    if (distance(own, own, lane) > fmax(spread / 10, vc_last_places(vc_part_dtype(own)) * size))
      return true;
  }
  return false;
}

/* The first lane is held against its neighbour at each level, or the first of the next chunk. At a
 * level that batches no input, no rule is asked. */
static vc_verdict judge_lanes(drawing *d, int result) {
  vc_executor *executor = d->executor;
  const vc_batch *batch = &executor->tried.batch;
  double spread = 0;
  for (int i = 1; i < LOOP_DRAWS; i++)
    spread += distance(&executor->draws[0][result], &executor->draws[i][result], 0) / LOOP_DRAWS;
  for (int level = 0; spread > 0 && level < batch->level_count; level++) {
    int64_t chunk = level == 0 ? executor->tried.arrangement.chunk_size : 0;
    int64_t index = vc_smaller(vc_larger(chunk, 1), batch->sizes[level] - 1);
    int64_t lane = index * vc_lane_stride(batch, level);
    executor->mismatch = (vc_mismatch){result, lane, 0};
    if (lane == 0 || !batch->batched[level])
      continue;
    if (batch->sample->randomness == VC_DRAWS_DIFFER && shares_a_draw(d, result, lane))
      return VC_FAIL_SHARED_DRAW;
    if (batch->sample->randomness == VC_DRAWS_AGREE && has_own_draw(d, result, lane, spread))
      return VC_FAIL_OWN_DRAWS;
  }
  return VC_PASS_COMPARED;
}

vc_verdict vc_judge_draws(vc_executor *executor, vc_vmap_runner *run_vmap) {
  const vc_batch *batch = &executor->tried.batch;
  const vc_loop_outcome *loop = &executor->loop;
  if (vc_lane_total(batch) == 0)
    return VC_PASS_NO_VALUES;
  if (!executor->draws)
    draw_loops(executor);
  drawing d = {executor, run_vmap, first_vmap_draw(executor),
               .comparison = {.rounding = &executor->rounding,
                              .has_evidence = batch->sample->has_own_comparison}};
  for (int slot = 0; slot < VC_LENGTH(d.vmap); slot++) {
    d.vmap[slot] = copy_of(&executor->case_space, loop, executor->actual);
    if (slot > 0 && slot < VMAP_DRAWS)
      draw_vmap(&d, slot);
  }
  vc_verdict verdict = VC_PASS_COMPARED;
  int first_judged = batch->sample->has_own_comparison ? loop->output_count : 0;
  for (int i = first_judged; i < loop->result_count && !vc_is_failure(verdict); i++)
    verdict = judge_result(&d, i);
  for (int i = first_judged; i < loop->result_count && !vc_is_failure(verdict); i++)
    verdict = judge_neighbours(&d, i);
  d.on_copies = true;
  for (int i = 0; i < loop->result_count && !batch->poison.kind && !vc_is_failure(verdict); i++)
    verdict = judge_lanes(&d, i);
  return vc_is_failure(verdict) ? verdict : vc_verdict_of(&d.comparison);
}
