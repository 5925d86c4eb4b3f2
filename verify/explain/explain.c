#include "verify/explain/explain.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/print.h"
#include "verify/case/case_id.h"

enum { SHOWN_ELEMENTS = 8 };

static vc_writer add_remark(vc_failure *failure, const char *label) {
  vc_remark *remark = &failure->remarks[failure->remark_count++];
  snprintf(remark->label, sizeof remark->label, "%.47s", label);
  remark->mark_count = 0;
  return VC_WRITER(remark->text);
}

/* In the latest remark. */
static void mark(vc_failure *failure, size_t begin, size_t end) {
  vc_remark *remark = &failure->remarks[failure->remark_count - 1];
  if (begin < end && remark->mark_count < VC_MOST_MARKS) {
    remark->marks[remark->mark_count][0] = (int16_t)begin;
    remark->marks[remark->mark_count++][1] = (int16_t)end;
  }
}

static const char *reference_name(const vc_executor *executor) {
  return vc_reference_name(executor->unit.task->suite);
}

static const char *candidate_name(const vc_executor *executor) {
  return vc_candidate_name(executor->unit.task->suite);
}

static bool can_be_batched(const vc_sample *sample) {
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].never_batched)
      return true;
  return false;
}

static void put_input(vc_writer *writer, const vc_case *tried, int index) {
  const vc_batch *batch = &tried->batch;
  const vc_input *input = &batch->sample->inputs[index];
  vc_placement placement = vc_placement_of(batch, &tried->arrangement, index);
  vc_put(writer, "%s: ", input->name);
  vc_put_type(writer, input->dtype, vc_input_shape(input));
  if (placement.layout != VC_LAYOUT_PLAIN)
    vc_put(writer, " %s", vc_layout_name(placement.layout));
  if (!vc_has_input(vc_batched_anywhere(batch), batch->sample, index)) {
    vc_put(writer, "%s", can_be_batched(batch->sample) ? ", unbatched" : "");
    return;
  }
  vc_put(writer, ", in-dim ");
  for (int level = 0; level < batch->level_count; level++) {
    int shift = tried->arrangement.from_end ? vc_rank_at(batch, level, index) : 0;
    vc_put(writer, "%s", level ? " then " : "");
    if (vc_is_batched_at(batch, level, index))
      vc_put(writer, "%d", placement.positions[level] - shift);
    else
      vc_put(writer, "none");
  }
}

static void put_poison(vc_writer *writer, const vc_batch *batch) {
  vc_poison poison = batch->poison;
  vc_put(writer, "; `%s` holds %s", batch->sample->inputs[poison.input].name,
         vc_poison_name(poison.kind));
  if (poison.kind == VC_POISON_HUGE || poison.kind == VC_POISON_NEGATED)
    vc_put(writer, " values");
  if (poison.lane != VC_EVERY_LANE &&
      vc_has_input(vc_batched_anywhere(batch), batch->sample, poison.input))
    vc_put(writer, " in lane %" PRId64, poison.lane);
  if (batch->masking)
    vc_put(writer, ", and the others %s", vc_masking_name(batch->masking));
}

static void put_names(vc_writer *writer, const vc_sample *sample, vc_set bundles) {
  enum { MOST_NAMED = 3 };
  int count = __builtin_popcountll(bundles);
  if (count > MOST_NAMED)
    vc_put(writer, "; %d tensors", count);
  for (vc_set rest = bundles; rest && count <= MOST_NAMED; rest &= rest - 1)
    vc_put(writer, "%s`%s`",
           rest == bundles     ? "; "
           : rest & (rest - 1) ? ", "
                               : " and ",
           sample->inputs[vc_leading_input(sample, __builtin_ctzll(rest))].name);
}

static void put_values(vc_writer *writer, const vc_batch *batch) {
  vc_set special = batch->special.bundles;
  put_names(writer, batch->sample, batch->shared);
  vc_put(writer, "%s", batch->shared ? " share their memory" : "");
  put_names(writer, batch->sample, special);
  if (special)
    vc_put(writer, " hold%s %s", special & (special - 1) ? "" : "s",
           vc_special_phrase(batch->special.kind));
  if (batch->poison.kind)
    put_poison(writer, batch);
}

static void put_batch(vc_writer *writer, const vc_case *tried) {
  const vc_batch *batch = &tried->batch;
  vc_put(writer, "%sbatch %" PRId64, writer->length ? ", " : "", batch->sizes[0]);
  for (int level = 1; level < batch->level_count; level++)
    vc_put(writer, " then %" PRId64, batch->sizes[level]);
  int64_t out_dims[VC_MAX_LEVELS];
  bool is_moved = vc_list_out_dims(&tried->arrangement, out_dims);
  for (int level = 0; is_moved && level < batch->level_count; level++)
    vc_put(writer, "%s%" PRId64, level ? " then " : ", out-dim ", out_dims[level]);
  if (tried->arrangement.marks_unreached)
    vc_put(writer, ", out-dim None for each output that nothing batched reaches");
  static const char *const modes[VC_MODE_COUNT] = {"", ", under autocast", ", compiled",
                                                   ", compiled with dynamic shapes"};
  vc_put_text(writer, modes[batch->mode]);
  if (tried->arrangement.chunk_size)
    vc_put(writer, ", in chunks of %" PRId64, tried->arrangement.chunk_size);
}

/* Of many inputs, only the first few that the case does something to are shown. */
static bool is_shown(const vc_case *tried, int input, int shown_count) {
  enum { FEW_INPUTS = 8 };
  const vc_batch *batch = &tried->batch;
  if (batch->sample->input_count <= FEW_INPUTS ||
      (batch->poison.kind && batch->poison.input == input))
    return true;
  return shown_count < FEW_INPUTS / 2 &&
         (vc_has_input(vc_batched_anywhere(batch), batch->sample, input) ||
          vc_placement_of(batch, &tried->arrangement, input).layout);
}

static void put_case(vc_writer *writer, const vc_case *tried) {
  const vc_batch *batch = &tried->batch;
  const vc_sample *sample = batch->sample;
  int shown = 0;
  for (int i = 0; i < sample->input_count; i++) {
    if (is_shown(tried, i, shown)) {
      vc_put(writer, "%s", shown++ ? "; " : "");
      put_input(writer, tried, i);
    }
  }
  if (shown < sample->input_count)
    vc_put(writer, "%s%d other tensors", shown ? "; " : "", sample->input_count - shown);
  for (int i = 0; i < sample->attribute_count; i++) {
    const vc_attribute *attribute = &sample->attributes[i];
    if (vc_is_at_default(attribute))
      continue;
    vc_put(writer, "%s%s=", writer->length ? "; " : "", attribute->name);
    vc_put_attribute_value(writer, attribute);
  }
  if (can_be_batched(sample))
    put_batch(writer, tried);
  put_values(writer, batch);
}

vc_phrase vc_spell_case(const vc_case *tried) {
  vc_phrase words;
  vc_writer writer = VC_WRITER(words.text);
  put_case(&writer, tried);
  return words;
}

vc_spelling vc_spell_lane(const vc_batch *batch, int64_t lane) {
  vc_spelling name;
  vc_writer writer = VC_WRITER(name.text);
  for (int level = 0; level < batch->level_count; level++)
    vc_put(&writer, "%s%" PRId64, level ? ", " : "lane ", vc_index_at(batch, level, lane));
  return name;
}

static void remark_on_inputs(const vc_executor *executor, int64_t loop_lane, vc_failure *failure) {
  const vc_batch *batch = &executor->tried.batch;
  vc_writer writer = add_remark(failure, "given");
  for (int i = 0, shown = 0; i < batch->sample->input_count; i++) {
    if (!is_shown(&executor->tried, i, shown))
      continue;
    vc_array lane =
        vc_lane_array(&executor->inputs[i], vc_input_lane(&executor->loop, batch, i, loop_lane));
    vc_put(&writer, "%s%s ", shown++ ? "   " : "", batch->sample->inputs[i].name);
    vc_put_elements(&writer, &lane, SHOWN_ELEMENTS);
  }
}

static void put_result_name(vc_writer *writer, const vc_executor *executor, int index) {
  int input = executor->loop.results[index].written_input;
  if (input >= 0)
    vc_put(writer, "`%s` afterwards: ", executor->tried.batch.sample->inputs[input].name);
  else if (executor->loop.results[index].name)
    vc_put(writer, "%s: ", executor->loop.results[index].name);
  else if (executor->loop.output_count > 1)
    vc_put(writer, "output %d: ", index);
}

/* `marked` is among the elements that are shown. */
static void put_lane_or_element(vc_failure *failure, vc_writer *writer, vc_array lane,
                                int64_t element, vc_set marked) {
  static const char punctuation[] = "[], ";
  size_t at = writer->length;
  if (element < SHOWN_ELEMENTS)
    vc_put_elements(writer, &lane, SHOWN_ELEMENTS);
  else
    vc_put_element(writer, &lane, element);
  for (; marked; marked >>= 1) {
    size_t begin = at + strspn(writer->start + at, punctuation);
    at = begin + strcspn(writer->start + begin, punctuation);
    if (marked & 1)
      mark(failure, begin, at);
  }
}

/* A comparison of the user's names no element, so then any that differs counts. */
static bool is_wrong(vc_executor *executor, vc_place_in_loop at) {
  const vc_expected *expected = &executor->loop.results[at.result];
  const vc_lanes *actual = &executor->actual[at.result];
  const char *got = vc_part_at(actual, executor->mismatch.lane, at.part);
  if (executor->tried.batch.sample->has_own_comparison)
    return memcmp(got, vc_part_at(&expected->lanes, at.lane, at.part),
                  vc_dtype_size(vc_part_dtype(actual))) != 0;
  if (!expected->leeway)
    return !vc_part_agrees(&(vc_comparison){.rounding = &executor->rounding}, at, got);
  double allowed =
      expected
          ->leeway[at.lane * actual->elements + at.part * actual->elements / vc_part_count(actual)];
  return !isinf(allowed) && !(fabs(vc_part_value(&expected->lanes, at.lane, at.part) -
                                   vc_load_real(got, vc_part_dtype(actual))) <= allowed);
}

/* Those that are shown with the first wrong one, and differ by more than rounding. */
static vc_set wrong_elements(vc_executor *executor, int64_t loop_lane, int64_t first) {
  int result = executor->mismatch.result;
  const vc_lanes *lanes = &executor->actual[result];
  if (first >= SHOWN_ELEMENTS || executor->tried.batch.sample->randomness)
    return vc_only(first >= SHOWN_ELEMENTS ? 0 : (int)first);
  vc_set wrong = 0;
  int64_t parts = vc_part_count(lanes) / lanes->elements;
  for (int64_t part = 0; part < parts * vc_smaller(lanes->elements, SHOWN_ELEMENTS); part++)
    if (is_wrong(executor, (vc_place_in_loop){result, loop_lane, part}))
      wrong |= vc_only((int)(part / parts));
  return wrong;
}

static void remark_on_values(vc_executor *executor, vc_failure *failure) {
  const vc_batch *batch = &executor->tried.batch;
  vc_mismatch wrong = executor->mismatch;
  const vc_lanes *expected = &executor->loop.results[wrong.result].lanes;
  int64_t loop_lane = vc_loop_lane(&executor->loop, batch, wrong.lane);
  int64_t element = wrong.part * expected->elements / vc_part_count(expected);
  vc_writer writer = add_remark(
      failure, can_be_batched(batch->sample) ? vc_spell_lane(batch, wrong.lane).text : "result");
  put_result_name(&writer, executor, wrong.result);
  if (element >= SHOWN_ELEMENTS)
    vc_put(&writer, "element %" PRId64 ": ", element);
  vc_set marked = wrong_elements(executor, loop_lane, element);
  vc_put(&writer, "%s ", reference_name(executor));
  put_lane_or_element(failure, &writer, vc_lane_array(expected, loop_lane), element, marked);
  vc_put(&writer, "   %s ", candidate_name(executor));
  put_lane_or_element(failure, &writer, vc_lane_array(&executor->actual[wrong.result], wrong.lane),
                      element, marked);
  remark_on_inputs(executor, loop_lane, failure);
}

static void remark_on_type(const vc_executor *executor, vc_failure *failure) {
  int index = executor->mismatch.result;
  vc_writer writer = add_remark(failure, "result");
  if (index < 0) {
    vc_put(&writer, "%s %d outputs   %s %d", reference_name(executor), executor->loop.output_count,
           candidate_name(executor), executor->outcome.output_count);
    return;
  }
  vc_array wanted = executor->loop.results[index].lanes.first;
  if (!vc_is_unreached(executor, index))
    vc_expected_physical(&executor->tried, &executor->loop.results[index].lanes.first, &wanted);
  put_result_name(&writer, executor, index);
  vc_put(&writer, "%s %s   %s %s", reference_name(executor), vc_spell_type(&wanted).text,
         candidate_name(executor), vc_spell_type(&executor->outcome.outputs[index].array).text);
}

static void put_alias(vc_writer *writer, const vc_sample *sample, int alias) {
  if (alias < 0 || alias >= sample->input_count)
    vc_put(writer, "a fresh tensor");
  else
    vc_put(writer, "a view of `%s`", sample->inputs[alias].name);
}

static void remark_on_alias(const vc_executor *executor, vc_failure *failure) {
  int index = executor->mismatch.result;
  vc_writer writer = add_remark(failure, "result");
  put_result_name(&writer, executor, index);
  vc_put(&writer, "should be ");
  put_alias(&writer, executor->tried.batch.sample, executor->loop.results[index].promised_alias);
  vc_put(&writer, ", but is ");
  put_alias(&writer, executor->tried.batch.sample, executor->outcome.outputs[index].alias);
}

static void remark_on_memory(const vc_executor *executor, vc_verdict verdict, vc_failure *failure) {
  vc_writer writer = add_remark(failure, "memory");
  if (verdict == VC_FAIL_LEAK)
    vc_put(&writer, "%s grows by about %" PRId64 " bytes with each call",
           vc_subject_of(executor)->device_type ? "the memory in use" : "the heap",
           executor->leaked_bytes);
  else if (executor->damaged_input < 0)
    vc_put(&writer, "the guard bytes around a buffer were overwritten");
  else
    vc_put(&writer, "%s `%s` changed",
           verdict == VC_FAIL_OVERRUN ? "the bytes around" : "the values of",
           executor->tried.batch.sample->inputs[executor->damaged_input].name);
}

static void remark(vc_failure *failure, const char *label, const char *text) {
  vc_writer writer = add_remark(failure, label);
  vc_put(&writer, "%s", text ? text : "");
}

static void remark_on_rejection(const vc_executor *executor, vc_failure *failure) {
  vc_writer writer = add_remark(failure, reference_name(executor));
  vc_put(&writer, "fails in lane %" PRId64 ": %s", executor->loop.failing_lane,
         executor->loop.message);
  remark_on_inputs(executor, executor->loop.failing_lane, failure);
}

static void remark_on_evidence(vc_executor *executor, vc_verdict verdict, vc_failure *failure) {
  switch (verdict) {
  case VC_FAIL_VALUES:
  case VC_FAIL_SHARED_WRITE:
  case VC_FAIL_DISTRIBUTION:
    remark_on_values(executor, failure);
    break;
  case VC_FAIL_SHAPE:
  case VC_FAIL_DTYPE:
    remark_on_type(executor, failure);
    break;
  case VC_FAIL_ALIAS:
    remark_on_alias(executor, failure);
    break;
  case VC_FAIL_OVERWRITE:
  case VC_FAIL_OVERRUN:
  case VC_FAIL_LEAK:
    remark_on_memory(executor, verdict, failure);
    break;
  case VC_FAIL_ACCEPTS:
  case VC_FAIL_PLAIN_CALL:
    remark_on_rejection(executor, failure);
    break;
  case VC_FAIL_SAMPLE:
    remark(failure, "expected", executor->tried.batch.sample->error);
    break;
  default:
    if (executor->outcome.error)
      remark(failure, candidate_name(executor), executor->outcome.message);
    if (verdict == VC_FAIL_NO_RULE && executor->outcome.lacking_rule)
      snprintf(failure->lacking_rule, sizeof failure->lacking_rule, "%s",
               executor->outcome.lacking_rule);
  }
}

static void put_headline(const vc_executor *executor, vc_verdict verdict, vc_failure *failure) {
  vc_writer writer = VC_WRITER(failure->headline);
  const char *relation = vc_verdict_relation(verdict);
  if (verdict == VC_FAIL_RAISES && executor->loop.error)
    vc_put(&writer, "%s fails for another reason than the %s",
           executor->unit.task->suite->candidate ? vc_spell("the %s", candidate_name(executor)).text
                                                 : "vmap",
           reference_name(executor));
  else if (relation && executor->unit.task->suite->candidate)
    vc_put(&writer, "the %s %s the %s", candidate_name(executor), relation,
           reference_name(executor));
  else
    vc_put(&writer, "%s", vc_verdict_headline(verdict));
}

void vc_explain(vc_executor *executor, vc_verdict verdict, vc_failure *failure) {
  failure->verdict = verdict;
  failure->remark_count = 0;
  failure->lacks_derivative = !executor->death && executor->loop.error == VC_ERROR_NO_DERIVATIVE;
  put_headline(executor, verdict, failure);
  vc_writer writer = add_remark(failure, "smallest");
  put_case(&writer, &executor->tried);
  if (executor->death)
    remark(failure,
           verdict == VC_FAIL_PLAIN_CALL ? reference_name(executor) : candidate_name(executor),
           executor->death->cause);
  else
    remark_on_evidence(executor, verdict, failure);
}
