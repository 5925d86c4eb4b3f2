#include "verify/workers/cases.h"

#include <math.h>

#include "base/hash.h"
#include "verify/case/size.h"
#include "verify/explain/earlier.h"
#include "verify/explain/investigate.h"
#include "verify/results/constants.h"

enum { NO_BATCH = -1 };

static void reset_executor(vc_executor *executor, const vc_case_queue *queue, vc_watch *watch) {
  vc_executor_escape_to(executor, queue->space->out_of_memory);
  executor->unit = queue->unit;
  executor->watch = watch;
  executor->exhausted = executor->known_to_leak = false;
}

void vc_reset_queue(vc_case_queue *queue, vc_unit unit, const vc_sample *sample,
                    vc_workspace *space, vc_watch *watch) {
  vc_clear_score(&queue->score);
  queue->unit = unit;
  queue->sample = sample;
  queue->space = space;
  queue->is_stopped = queue->is_rehearsed = false;
  queue->budget = INFINITY;
  queue->deadly = (vc_traits){0};
  queue->deadly_dimensions = 0;
  queue->current = queue->group_count = 0;
  queue->batch_number = NO_BATCH;
  reset_executor(&queue->spare, queue, watch);
  reset_executor(&queue->careful, queue, watch);
  for (int i = 0; i < (unit.task->subject->call_many ? VC_MOST_CALLS : 1); i++)
    reset_executor(&queue->executors[i], queue, watch);
}

void vc_release_queue(vc_case_queue *queue) {
  vc_executor_free(&queue->spare);
  vc_executor_free(&queue->careful);
  for (int i = 0; i < VC_MOST_CALLS; i++)
    vc_executor_free(&queue->executors[i]);
}

/* A crash or a hang on what the plan has made up says nothing of the other cases, which are still
 * to be run. But more of its kind would only cost more workers. False if it is of no such kind. */
static bool avoid_its_kind(vc_case_queue *queue, const vc_executor *executor, vc_traits traits) {
  const vc_batch *batch = &executor->tried.batch;
  vc_set kinds = vc_only(VC_TRAIT_NO_LANES) | vc_only(VC_TRAIT_HUGE) |
                 vc_only(VC_TRAIT_NOT_FINITE) | vc_only(VC_TRAIT_SPOILED) |
                 vc_only(VC_TRAIT_BAD_INDEX) | vc_only(VC_TRAIT_VAST_BATCH) |
                 vc_only(VC_TRAIT_EXTREME) | vc_only(VC_TRAIT_SINGULAR) |
                 vc_only(VC_TRAIT_AUTOCAST) | vc_only(VC_TRAIT_COMPILED);
  /* A hang costs too much to try each other poison. */
  kinds |= vc_is_stall(executor->death->verdict) ? vc_only(VC_TRAIT_POISONED) : 0;
  vc_traits kind = vc_traits_in_both(traits, (vc_traits){{kinds}});
  queue->deadly = vc_traits_in_either(queue->deadly, kind);
  if (!kind.words[0] && vc_samples_equal(batch->sample, queue->sample))
    return false;
  queue->deadly_dimensions |= kind.words[0] ? 0 : VC_DIMENSION_BIT(queue->unit.dimension);
  return true;
}

static void record(vc_case_queue *queue, vc_executor *executor, vc_traits traits,
                   vc_verdict verdict) {
  const vc_task *task = queue->unit.task;
  vc_score *score = &queue->score;
  executor->unit = queue->unit;
  if (queue->history)
    vc_put_next_case(queue->history, executor, queue->sample);
  vc_failure *failure = vc_count_verdict(score, executor, traits, verdict);
  if (verdict == VC_PASS_COMPARED)
    score->varied |= vc_varied_attributes(queue->sample, executor->tried.batch.sample);
  if (verdict == VC_SKIPPED)
    queue->always_skipped =
        score->counts.skipped == 1 ? traits : vc_traits_in_both(queue->always_skipped, traits);
  for (int i = 0; i < score->failure_count && verdict == VC_PASS_COMPARED; i++)
    score->failures[i].has_exception |= vc_traits_include(traits, score->failures[i].always);
  if (!failure)
    return;
  failure->as_given += vc_is_as_given(executor, queue->sample);
  bool is_stall = executor->death && vc_is_stall(executor->death->verdict);
  bool is_avoided = executor->death && (task->subject->is_function || is_stall) &&
                    avoid_its_kind(queue, executor, traits);
  /* An op has many samples, each of which would stall in the same way. */
  score->stalled = score->stalled || (is_stall && !(is_avoided && task->subject->is_function));
  /* Each step of shrinking such a case would cost a worker too. */
  executor->exhausted = executor->exhausted || is_avoided;
  if (failure->count == 1)
    vc_investigate(executor, &queue->spare, queue->space, queue->sample, verdict, failure);
  executor->exhausted = executor->exhausted && !is_avoided;
  bool is_given_up = executor->exhausted || queue->spare.exhausted;
  score->counts.samples_given_up |= is_given_up;
  failure->is_cut_short |= executor->death && (is_avoided || is_given_up);
  queue->is_stopped = is_given_up || task->first_failure_only;
}

/* For a loop that fails, before there is any arrangement. */
static void record_batch(vc_case_queue *queue, vc_executor *executor, vc_verdict verdict) {
  record(queue, executor, vc_case_traits(&executor->tried, queue->unit.dtype), verdict);
}

static void execute_alone(vc_case_queue *queue, vc_executor *executor,
                          const vc_arrangement *arrangement, vc_traits traits) {
  vc_case alone = {executor->tried.batch, *arrangement};
  bool was_draft = alone.batch.is_draft;
  alone.batch.is_draft = false;
  executor = was_draft ? &queue->careful : executor;
  vc_verdict verdict =
      was_draft ? vc_execute_case(executor, &alone) : vc_execute_arrangement(executor, arrangement);
  if (vc_is_too_slow(executor)) {
    vc_count_cut_case(&queue->score.counts, queue->unit.dimension);
    queue->score.counts.cases_too_slow++;
  } else {
    record(queue, executor, traits, verdict);
  }
}

/* A draft may fail by the corners that it cuts, so it can only add to a failure that is known. */
static bool settles(const vc_case_queue *queue, vc_verdict draft, vc_traits traits) {
  return !vc_is_failure(draft) ||
         vc_place_of_cause(&queue->score, queue->unit, traits, draft) < queue->score.failure_count;
}

/* Once so many cases have ended in one way, a further one with all that those have in common is
 * taken to end so too, unless one such has passed: among those, another fault may be waiting. */
enum { ENOUGH_CASES = 24 };

/* A failure that was seen only on made-up calls must not stand for the call as given. */
static bool is_foretold(const vc_failure *failure, const vc_traits *traits) {
  return failure->count >= ENOUGH_CASES && !failure->has_exception &&
         vc_traits_include(*traits, failure->always) &&
         (failure->as_given || vc_has_trait(&failure->always, VC_TRAIT_NO_LANES) ||
          vc_has_trait(&failure->always, VC_TRAIT_POISONED));
}

/* An entry that names a kind or a dimension asks to be told of any other failure. */
static bool is_expected_narrowly(vc_unit unit, const vc_failure *failure) {
  const vc_excuse *excuse =
      vc_xfail_covering(unit.task, vc_scope_of(failure, VC_DTYPE_BIT(unit.dtype)));
  return excuse && vc_is_narrow(excuse->scope);
}

/* A case that is passed over for one failure might have shown any of the others too. */
static bool cut_short(vc_score *score, vc_failure *foretelling) {
  for (int i = 0; i < score->failure_count; i++)
    score->failures[i].is_cut_short |= !vc_has_trait(&foretelling->always, VC_TRAIT_NO_LANES);
  return foretelling->is_cut_short = true;
}

static bool is_needless(vc_case_queue *queue, const vc_traits *traits) {
  vc_score *score = &queue->score;
  const vc_task *task = queue->unit.task;
  if ((traits->words[0] & queue->deadly.words[0]) ||
      (queue->deadly_dimensions & VC_DIMENSION_BIT(queue->unit.dimension)))
    return true;
  if (!vc_has_budget(task) || task->select)
    return false;
  for (int i = 0; i < score->failure_count; i++)
    if (is_foretold(&score->failures[i], traits) &&
        !is_expected_narrowly(queue->unit, &score->failures[i]))
      return cut_short(score, &score->failures[i]);
  return score->counts.skipped >= ENOUGH_CASES && vc_traits_include(*traits, queue->always_skipped);
}

static void run_group(vc_case_queue *queue) {
  vc_outcome outcomes[VC_MOST_CALLS];
  bool is_called =
      queue->group_count > 0 && vc_call_group(queue->group, queue->group_count, outcomes);
  for (int i = 0; i < queue->group_count && !queue->is_stopped; i++) {
    const vc_grouped_case *grouped = &queue->group[i];
    if (is_needless(queue, &queue->group_traits[i])) {
      queue->score.counts.cases_needless++;
      continue;
    }
    vc_verdict draft = is_called ? vc_judge_grouped(grouped, &outcomes[i]) : VC_SKIPPED;
    if (is_called && settles(queue, draft, queue->group_traits[i]))
      record(queue, grouped->executor, queue->group_traits[i], draft);
    else
      execute_alone(queue, grouped->executor, &grouped->arrangement, queue->group_traits[i]);
  }
  queue->group_count = 0;
}

void vc_flush_queue(vc_case_queue *queue) {
  run_group(queue);
  queue->batch_number = NO_BATCH;
}

static vc_executor *idle_executor(vc_case_queue *queue) {
  vc_flush_queue(queue);
  return &queue->executors[queue->current];
}

/* A draft's loop that fails is run again with care, unless that would mean a second hang. */
static vc_verdict load_for_unit(vc_case_queue *queue, vc_executor *executor, vc_batch batch) {
  bool is_first = queue->unit.round == VC_FIRST_ROUND;
  unsigned traced = is_first ? batch.sample->traced_first : batch.sample->traced_later;
  batch.is_traced = !batch.mode && (traced & VC_DIMENSION_BIT(queue->unit.dimension));
  batch.is_draft = vc_can_draft(executor, &batch);
  vc_verdict verdict = vc_load_batch(executor, &batch);
  if (!batch.is_draft || !vc_is_failure(verdict) || executor->exhausted)
    return verdict;
  batch.is_draft = false;
  return vc_load_batch(executor, &batch);
}

const vc_executor *vc_run_uncounted(vc_case_queue *queue, vc_unit unit, const vc_sample *sample,
                                    vc_verdict *verdict) {
  vc_executor *executor = idle_executor(queue);
  executor->unit = unit;
  vc_case plain = {.batch = vc_plain_batch(sample, 0)};
  for (int i = 0; i < sample->input_count; i++)
    plain.batch.batched[0] |= sample->inputs[i].never_batched ? 0 : vc_only_input(sample, i);
  *verdict = load_for_unit(queue, executor, plain.batch);
  if (*verdict < VC_SKIPPED)
    *verdict = vc_execute_arrangement(executor, &plain.arrangement);
  if (queue->history)
    vc_put_next_case(queue->history, executor, sample);
  executor->unit = queue->unit;
  executor->exhausted = false;
  return executor;
}

/* A short batch goes before the first long one. It shows how long a lane takes, by which a slow
 * call is told from a hang, and whether vmap has only a loop to fall back on. */
static void rehearse(vc_case_queue *queue) {
  vc_flush_queue(queue);
  queue->is_rehearsed = true;
  queue->only_falls_back = false;
  if (queue->is_stopped)
    return;
  vc_verdict verdict;
  const vc_outcome *outcome =
      &vc_run_uncounted(queue, queue->unit, queue->sample, &verdict)->outcome;
  queue->only_falls_back =
      verdict < VC_SKIPPED && outcome->fallback_uses > 0 && !outcome->used_rule;
}

static void load_batch(vc_case_queue *queue, const vc_planned_case *planned) {
  const vc_batch *batch = &planned->value.batch;
  if (vc_lane_total(batch) > VC_LONG_BATCH && !queue->is_rehearsed)
    rehearse(queue);
  queue->batch_number = planned->batch_number;
  queue->batch_runs = queue->batch_has_failed = false;
  /* A selection has said how many cases it runs. */
  if (queue->is_stopped ||
      (planned->needs_rule && queue->only_falls_back && !queue->unit.task->select))
    return;
  queue->current = (queue->current + (queue->group_count > 0)) % VC_MOST_CALLS;
  vc_executor *executor = &queue->executors[queue->current];
  vc_verdict verdict = load_for_unit(queue, executor, *batch);
  queue->batch_runs = verdict < VC_SKIPPED;
  if (!queue->batch_runs)
    run_group(queue);
  if (vc_is_failure(verdict) && !queue->is_stopped)
    record_batch(queue, executor, verdict);
}

static void run_case(vc_case_queue *queue, const vc_planned_case *planned) {
  vc_executor *executor = &queue->executors[queue->current];
  if (vc_can_group(executor) && !planned->value.arrangement.marks_unreached) {
    queue->group[queue->group_count] = (vc_grouped_case){executor, planned->value.arrangement};
    queue->group_traits[queue->group_count] = planned->traits;
    if (++queue->group_count == VC_MOST_CALLS)
      run_group(queue);
    return;
  }
  run_group(queue);
  if (!queue->is_stopped)
    execute_alone(queue, executor, &planned->value.arrangement, planned->traits);
}

/* Counts the case if it is. */
static bool is_passed_over(vc_case_queue *queue, const vc_planned_case *planned) {
  const vc_task *task = queue->unit.task;
  vc_counts *counts = &queue->score.counts;
  bool is_first = queue->unit.round == VC_FIRST_ROUND;
  if (is_needless(queue, &planned->traits)) {
    counts->cases_needless++;
  } else if (queue->budget < 0) {
    vc_count_cut_case(counts, planned->dimension);
  } else if (vc_is_past(is_first ? task->deadline : task->depth_deadline)) {
    counts->cases_out_of_time++;
    counts->first_cases_out_of_time += is_first;
    counts->dimensions_out_of_time |= VC_DIMENSION_BIT(planned->dimension);
  } else {
    return false;
  }
  return true;
}

void vc_queue_case(vc_case_queue *queue, const vc_planned_case *planned) {
  vc_counts *counts = &queue->score.counts;
  if (is_passed_over(queue, planned))
    return;
  int64_t failed = counts->failed;
  if (planned->batch_number != queue->batch_number)
    load_batch(queue, planned);
  if (queue->batch_runs)
    run_case(queue, planned);
  /* An empty batch has no values to nudge. */
  if (counts->failed > failed && !queue->batch_has_failed &&
      !vc_has_trait(&planned->traits, VC_TRAIT_NO_LANES)) {
    queue->batch_has_failed = true;
    queue->budget -= VC_FAILURE_COST * planned->size;
  }
}

static vc_answer call_plainly(vc_executor *executor, const vc_sample *sample) {
  vc_batch lane = vc_batch_of(sample, 0, 1);
  lane.is_probe = true;
  vc_answer answer = {.verdict = vc_load_batch(executor, &lane), .output_rank = -1};
  const vc_loop_outcome *loop = &executor->loop;
  answer.rejection = vc_is_rejection(loop->error) ? loop->error : VC_OK;
  answer.message = loop->message;
  answer.is_fatal = executor->death;
  answer.output_count = loop->output_count;
  answer.is_finite = answer.has_results = vc_has_results(loop);
  answer.made_size = executor->watch->measures.made_size;
  for (int i = 0; i < loop->result_count && !loop->error; i++) {
    const vc_lanes *result = &loop->results[i].lanes;
    answer.largest_result = vc_larger(answer.largest_result, result->elements);
    if (answer.has_results)
      answer.digest =
          vc_hash_bytes(vc_hash_word(answer.digest, result->elements), result->first.data,
                        vc_smaller((int64_t)result->lane_bytes, 64));
    for (int64_t k = 0; answer.is_finite && k < vc_smaller(vc_part_count(result), 64); k++)
      answer.is_finite = isfinite(vc_part_value(result, 0, k));
    if (i < loop->output_count)
      answer.output_rank = (int)vc_larger(answer.output_rank, result->first.rank);
  }
  return answer;
}

/* A variation that breaks the plain call is the plan's own invention, so it is dropped in silence,
 * unless it has ended the asking, or may not be to blame. A kernel that takes a call and leaves its
 * result unwritten would go unnoticed by anyone, so that is reported too. */
vc_answer vc_ask_plain_call(void *self, vc_dimension dimension, const vc_sample *variation) {
  vc_case_queue *queue = self;
  vc_executor *executor = idle_executor(queue);
  if (queue->is_stopped || queue->score.counts.samples_given_up)
    return (vc_answer){.verdict = VC_SKIPPED, .output_rank = -1};
  vc_answer answer = call_plainly(executor, variation);
  if (vc_is_failure(answer.verdict) && (executor->exhausted || executor->loop.left_unwritten ||
                                        (executor->death && executor->death->from_outside))) {
    queue->unit.dimension = dimension;
    record_batch(queue, executor, answer.verdict);
    /* The cases that need no more answers are still worth running. */
    queue->is_stopped = queue->unit.task->first_failure_only;
    executor->exhausted = false;
  }
  return answer;
}

vc_answer vc_check_sample(vc_case_queue *queue) {
  const vc_sample *sample = queue->sample;
  if (sample->is_guess)
    return vc_ask_plain_call(queue, VC_DIMENSION_POSITIONS, sample);
  vc_executor *executor = idle_executor(queue);
  vc_answer answer = call_plainly(executor, sample);
  queue->score.counts.samples_rejected = answer.verdict == VC_PASS_REJECTED && !sample->error;
  if (answer.verdict == VC_PASS_NO_VALUES && sample->error && vc_needs_loop(executor))
    record_batch(queue, executor, VC_FAIL_SAMPLE);
  if (vc_is_failure(answer.verdict))
    record_batch(queue, executor, answer.verdict);
  return answer;
}
