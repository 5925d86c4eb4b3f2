#include "verify/workers/unit.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"
#include "verify/case/size.h"
#include "verify/execute/fitting.h"
#include "verify/execute/heap.h"
#include "verify/explain/earlier.h"
#include "verify/explain/explain.h"
#include "verify/plan/plan.h"
#include "verify/results/constants.h"
#include "verify/workers/cases.h"
#include "verify/workers/shared.h"

struct vc_worker {
  vc_watch *watch;
  vc_workspace space; /* lasts as long as the sample */
  vc_case_queue queue;
  vc_claim *claim;
  vc_sample_state *state;

  int64_t planned_sample; /* its number in the run, or -1 */
  vc_sample sample;
  vc_plan plan;
  /* A worker that takes this one's place makes the plan again, and must number what follows alike.
   */
  int64_t attempts_in_plan;
  int deaths_in_plan;
};

vc_worker *vc_new_worker(vc_watch *watch) {
  vc_worker *worker = calloc(1, sizeof *worker);
  if (worker) {
    worker->watch = watch;
    worker->space.announced = &watch->engine_bytes;
    worker->planned_sample = -1;
  }
  return worker;
}

void vc_free_worker(vc_worker *worker) {
  if (!worker)
    return;
  vc_clear_score(&worker->queue.score);
  vc_release_queue(&worker->queue);
  vc_arena_free(&worker->space.arena);
  free(worker);
}

void vc_forget_deaths(vc_worker *worker, int64_t next_sample) {
  worker->watch->death_count = next_sample == worker->planned_sample ? worker->deaths_in_plan : 0;
}

static void count_gaps(vc_counts *counts, const vc_plan_gaps *gaps) {
  counts->samples_too_large = gaps->is_too_large;
  counts->samples_capped = gaps->in_dims_possible > 0;
  counts->in_dims_possible = gaps->in_dims_possible;
  counts->in_dims_tried = gaps->in_dims_tried;
  counts->samples_in_pairs = gaps->in_dims_strength == 2;
  counts->samples_in_triples = gaps->in_dims_strength == 3;
  counts->cases_over_budget = gaps->cases_over_budget;
  counts->cases_cut = gaps->cases_cut;
  counts->dimensions_cut = gaps->dimensions_cut;
}

static unsigned dimensions_to_plan(vc_worker *worker, vc_unit unit) {
  unsigned leaks = VC_DIMENSION_BIT(VC_DIMENSION_LEAKS);
  unsigned dimensions = vc_task_dimensions(unit.task) & ~worker->sample.dimensions_left_out;
  unsigned skipped = dimensions & vc_skipped_dimensions(unit.task, unit.dtype);
  worker->queue.score.counts.dimensions_skipped = skipped;
  dimensions &= ~skipped;
  bool is_blind = (dimensions & leaks) && !vc_sees_heap(&worker->space);
  worker->queue.score.counts.samples_leaks_unseen = is_blind;
  return is_blind ? dimensions & ~leaks : dimensions;
}

/* A rule with a state may be right on each sample and wrong after another, and which samples meet
 * in a worker is a matter of chance. So each begins with a call of the same sample in the dtype
 * before, or in the first dtype with one of each sample before. */
static void recall_earlier_samples(vc_worker *worker, vc_unit unit) {
  enum { MOST_SAMPLES = 8 };
  const vc_task *task = unit.task;
  if (task->subject->is_function || task->survey || task->only_plans || task->select ||
      task->suite != &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
    return;
  int place = 0;
  while (vc_sample_at(task, place).dtype != unit.dtype)
    place++;
  vc_unit earlier = vc_sample_at(task, place > 0 ? place - 1 : 0);
  if (vc_find_skip(task, VC_DTYPE_BIT(earlier.dtype)) ||
      vc_find_xfail(task, VC_DTYPE_BIT(earlier.dtype)))
    return;
  earlier.sample = place > 0 ? unit.sample : (int)vc_larger(unit.sample - MOST_SAMPLES, 0);
  for (; earlier.sample < unit.sample + (place > 0); earlier.sample++) {
    vc_sample sample;
    vc_verdict verdict;
    if (vc_describe_sample(task->subject, earlier.sample, earlier.dtype, &sample, &(vc_error){0}) &&
        !sample.error && vc_lane_size(&sample, 0) < VC_MIB / 16 &&
        vc_run_uncounted(&worker->queue, earlier, &sample, &verdict)->death)
      return;
  }
}

/* Likewise one that joins a sample first makes the call that the sample begins with. Every worker
 * leaves room for that among its attempts, so that all number what follows alike. */
static void recall_first_case(vc_worker *worker, vc_unit unit) {
  enum { MOST_ATTEMPTS = 4 };
  int64_t attempt = worker->watch->attempt;
  if (worker->claim->first > 0)
    vc_run_uncounted(&worker->queue, unit, &worker->sample, &(vc_verdict){0});
  worker->watch->attempt = attempt + MOST_ATTEMPTS;
}

/* False if the sample is to have no cases. */
static bool make_plan(vc_worker *worker, vc_unit unit, vc_error *error) {
  const vc_subject *subject = unit.task->subject;
  vc_case_queue *queue = &worker->queue;
  vc_counts *counts = &queue->score.counts;
  vc_sample *sample = &worker->sample;
  vc_arena_rewind(&worker->space.arena, (vc_arena_mark){0});
  worker->planned_sample = -1;
  if (unit.task->follows_others && worker->claim->first == 0 && vc_is_past(unit.task->deadline)) {
    counts->first_cases_out_of_time++;
    return false;
  }
  worker->watch->measures = (vc_measures){0};
  recall_earlier_samples(worker, unit);
  worker->watch->measures = (vc_measures){0};
  if (!vc_describe_sample(subject, unit.sample, unit.dtype, sample, error))
    return false;
  if (sample->is_off_form && !(vc_task_dimensions(unit.task) & ~sample->dimensions_left_out))
    return false;
  counts->samples = 1;
  counts->samples_without_inputs = sample->input_count == 0;
  counts->samples_too_large = vc_largest_lane(sample) > VC_MOST_CASE_ELEMENTS / 2;
  if (counts->samples_too_large)
    return false;
  vc_fit_guesses(&queue->spare, sample);
  vc_answer answer = vc_check_sample(queue);
  if (sample->is_guess ? answer.verdict != VC_PASS_NO_VALUES : vc_is_failure(answer.verdict))
    return false;
  vc_make_plan(&worker->plan, &(vc_plan_request){.space = &worker->space,
                                                 .unit = unit,
                                                 .sample = sample,
                                                 .answer = answer,
                                                 .dimensions = dimensions_to_plan(worker, unit),
                                                 .ask = vc_ask_plain_call,
                                                 .asker = queue});
  count_gaps(counts, &worker->plan.gaps);
  if (worker->plan.is_large)
    vc_release_queue(queue);
  if (unit.task->select)
    unit.task->select(&worker->plan, unit.task->selector);
  recall_first_case(worker, unit);
  worker->planned_sample = worker->claim->sample;
  worker->attempts_in_plan = worker->watch->attempt;
  worker->deaths_in_plan = 0;
  for (int i = 0; i < worker->watch->death_count; i++)
    worker->deaths_in_plan += worker->watch->deaths[i].attempt <= worker->attempts_in_plan;
  return !unit.task->only_plans;
}

/* What planning counts is the first claim's to report. */
static bool prepare_plan(vc_worker *worker, vc_unit unit, vc_error *error) {
  vc_counts *counts = &worker->queue.score.counts;
  if (worker->planned_sample == worker->claim->sample) {
    worker->watch->attempt = worker->attempts_in_plan;
    return true;
  }
  bool is_planned = make_plan(worker, unit, error);
  if (worker->claim->first == 0)
    return is_planned;
  if (!counts->failed)
    *counts = (vc_counts){0};
  if (!is_planned && !counts->failed && !error->kind)
    vc_error_set(error, VC_ERROR_RESOURCE, "sample %d of %s runs in one worker and not in another",
                 unit.sample, unit.task->subject->name);
  return is_planned;
}

static bool is_over(vc_worker *worker) {
  const vc_counts *counts = &worker->queue.score.counts;
  /* A function's later cases depend on those that could not be batched, as on those that failed. */
  bool is_telling = counts->failed || (counts->skipped && vc_has_budget(worker->queue.unit.task));
  if (is_telling && worker->claim->end < VC_UNITS_IN_SAMPLE)
    vc_claim_rest(worker->claim, worker->state);
  return worker->queue.is_stopped || vc_is_superseded(worker->claim, worker->state);
}

static bool take_case(void *self, const vc_planned_case *planned) {
  vc_worker *worker = self;
  worker->state->cases_taken++;
  if (worker->claim->on_case)
    worker->claim->on_case(worker->claim->listener);
  vc_queue_case(&worker->queue, planned);
  return !is_over(worker);
}

static void run_unit(vc_worker *worker, int number) {
  const vc_plan *plan = &worker->plan;
  vc_plan_round round = worker->queue.unit.round = number / VC_DIMENSION_COUNT;
  vc_dimension dimension = worker->queue.unit.dimension = number % VC_DIMENSION_COUNT;
  bool goes_on = true;
  for (int64_t i = plan->starts[dimension]; i < plan->starts[dimension + 1] && goes_on; i++)
    if (plan->cases[i]->round == round && !plan->cases[i]->is_dropped)
      goes_on = take_case(worker, plan->cases[i]);
  vc_flush_queue(&worker->queue);
  if (round == VC_SECOND_ROUND && (plan->unlisted & VC_DIMENSION_BIT(dimension)) &&
      !is_over(worker)) {
    vc_emit_unlisted(plan, dimension, take_case, worker);
    vc_flush_queue(&worker->queue);
  }
}

/* Others are let in once the first unit has passed: as many as their tensors leave room for. An op
 * has samples enough for all, and stays with one. */
static void invite_others(vc_worker *worker) {
  const vc_plan *plan = &worker->plan;
  double largest = 1;
  for (int64_t i = 0; i < plan->count; i++)
    largest = fmax(largest, plan->cases[i]->is_dropped ? 0 : plan->cases[i]->size);
  int others = (int)fmin(VC_MOST_WORKERS_ON_SAMPLE - 1, 64 * VC_MIB / largest);
  if (others > 0 && worker->queue.unit.task->subject->is_function)
    worker->state->vacancies = others;
  else
    vc_claim_rest(worker->claim, worker->state);
}

static void run_units(vc_worker *worker) {
  vc_claim *claim = worker->claim;
  worker->state->cases_planned = worker->plan.count;
  if (worker->plan.is_large)
    worker->queue.budget = vc_sample_budget(worker->queue.unit.task);
  for (int number = claim->first;
       !is_over(worker) && (number < claim->end || vc_extend_claim(claim, worker->state));
       number++) {
    if (number == 1 && claim->first == 0)
      invite_others(worker);
    run_unit(worker, number);
  }
}

/* False if memory ran short. */
static bool check(vc_worker *worker, vc_unit unit, vc_error *error) {
  jmp_buf out_of_memory;
  worker->space.out_of_memory = &out_of_memory;
  vc_reset_queue(&worker->queue, unit, &worker->sample, &worker->space, worker->watch);
  if (setjmp(out_of_memory))
    return false;
  if (vc_find_skip(unit.task, VC_DTYPE_BIT(unit.dtype)))
    worker->queue.score.counts.samples_excused = 1;
  else if (prepare_plan(worker, unit, error))
    run_units(worker);
  return !vc_ran_short(unit.task->subject);
}

static json_t *notes_of(const vc_worker *worker, const vc_task *task) {
  const vc_score *score = &worker->queue.score;
  if (task->subject->notes)
    return score->counts.samples_excused ? NULL : task->subject->notes(task->subject->self);
  bool is_telling = score->counts.compared && task->suite == &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE] &&
                    !task->subject->is_function && !task->select;
  return is_telling ? vc_notes_on_arguments(&worker->sample, score->varied) : NULL;
}

/* In a survey it costs only the sample: one failure takes the place of all that the claim found. */
static bool score_exception(vc_worker *worker, const vc_task *task) {
  const vc_subject *subject = task->subject;
  json_t *attachments =
      task->survey && subject->take_exception ? subject->take_exception(subject->self) : NULL;
  if (!attachments)
    return false;
  vc_score *score = &worker->queue.score;
  vc_clear_score(score);
  score->counts.failed = score->failure_count = 1;
  vc_failure *failure = score->failures;
  *failure = (vc_failure){.verdict = VC_FAIL_UNVERIFIED,
                          .kinds = VC_KIND_BIT(VC_FAIL_UNVERIFIED),
                          .count = 1,
                          .headline = "not audited: vmapcheck itself raised an exception",
                          .remarks = {{.label = "cause"}},
                          .remark_count = 1,
                          .attachments = attachments};
  vc_writer cause = VC_WRITER(failure->remarks[0].text);
  vc_put_text(&cause, json_string_value(json_object_get(attachments, "exception")));
  worker->planned_sample = -1;
  return true;
}

vc_sample_result *vc_run_claim(vc_worker *worker, vc_unit unit, vc_claim *claim,
                               vc_sample_state *state) {
  const vc_subject *subject = unit.task->subject;
  vc_score *score = &worker->queue.score;
  vc_error error = {VC_OK, ""};
  worker->claim = claim;
  worker->state = state;
  worker->watch->attempt = 0;
  if (!check(worker, unit, &error))
    vc_error_set(&error, VC_ERROR_RESOURCE, "out of memory for sample %d of %s", unit.sample,
                 subject->name);
  json_t *notes = notes_of(worker, unit.task);
  if (score_exception(worker, unit.task)) {
    error = (vc_error){VC_OK, ""};
  } else if (score->counts.samples || claim->first > 0) {
    vc_name_arguments(&score->names, &worker->sample);
    vc_name_inputs(&score->grid.names, &worker->sample);
  }
  if (error.kind || worker->planned_sample != claim->sample || unit.task->only_plans)
    vc_claim_rest(claim, state);
  score->counts.seconds = vc_now() - claim->began;
  vc_sample_result *result = vc_result_of_score(score, claim->sample);
  if (result) {
    result->first_unit = claim->first;
    result->end_unit = claim->end;
    result->error = error;
    result->notes = json_incref(notes);
  }
  json_decref(notes);
  return result;
}

/* False if memory ran short. An id that cannot be read counts no case. */
static bool run_id(vc_worker *worker, vc_unit unit, vc_task *task, const char *id) {
  jmp_buf out_of_memory;
  vc_case_queue *queue = &worker->queue;
  worker->space.out_of_memory = &out_of_memory;
  vc_reset_queue(queue, unit, &worker->sample, &worker->space, worker->watch);
  if (setjmp(out_of_memory))
    return false;
  vc_executor *executor = &queue->spare;
  vc_case last;
  vc_remark earlier;
  if (!vc_lead_up_to_case(executor, &worker->space, task, id, &last, &earlier, &(vc_error){0}))
    return true;
  vc_verdict verdict = vc_execute_case(executor, &last);
  vc_failure *failure = vc_count_verdict(&queue->score, executor, (vc_traits){{0}}, verdict);
  if (failure) {
    vc_explain(executor, verdict, failure);
    vc_remark_on_earlier(failure, &earlier);
  }
  return !vc_ran_short(task->subject);
}

static vc_sample_result *run_with_history(vc_worker *worker, vc_unit unit, vc_claim *claim,
                                          vc_sample_state *state) {
  char *text = malloc(VC_LONGEST_RETRY);
  if (!text)
    return NULL;
  vc_writer history = vc_writer_over(text, VC_LONGEST_RETRY);
  worker->queue.history = &history;
  vc_sample_result *result = vc_run_claim(worker, unit, claim, state);
  worker->queue.history = NULL;
  if (result) {
    json_decref(result->notes);
    result->notes = json_pack("[o]", vc_json_text(text));
  }
  free(text);
  return result;
}

/* A replay makes no drafts, so neither does this. */
vc_sample_result *vc_retry_claim(vc_worker *worker, vc_unit unit, vc_claim *claim,
                                 vc_sample_state *state, const char *id) {
  vc_subject subject = *unit.task->subject;
  subject.call_many = NULL;
  subject.attach = NULL;
  subject.notes = NULL;
  vc_task task = *unit.task;
  task.subject = &subject;
  task.first_failure_only = true;
  unit.task = &task;
  vc_claim_rest(claim, state);
  if (!*id)
    return run_with_history(worker, unit, claim, state);
  worker->watch->attempt = 0;
  if (!run_id(worker, unit, &task, id))
    return NULL;
  score_exception(worker, &task);
  return vc_result_of_score(&worker->queue.score, claim->sample);
}
