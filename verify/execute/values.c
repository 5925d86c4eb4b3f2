#include "verify/execute/values.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/execute/domain.h"
#include "verify/execute/special_values.h"

/* The first word of a random stream's name. */
enum { DRAWING, CHOOSING_AN_ELEMENT };

/* Huge floats dwarf the other lanes, yet a product of six stays finite in f32. Huge integers do not
 * fit the fraction of a float of their size. */
static void make_huge(const vc_lanes *lanes, int64_t lane) {
  vc_dtype dtype = vc_part_dtype(lanes);
  int bits = vc_dtype_size(dtype) == 4 ? 24 : 54;
  for (int64_t i = 0; i < vc_part_count(lanes); i++) {
    char *part = vc_part_at(lanes, lane, i);
    if (vc_dtype_is_discrete(dtype))
      vc_store_int(part, dtype, vc_load_int(part, dtype) + (INT64_C(1) << bits) + 16);
    else
      vc_store_real(part, dtype, vc_load_real(part, dtype) * (dtype == VC_F16 ? 0x1p5 : 0x1p20));
  }
}

static double poison_value(vc_poison_kind kind, const vc_input *input, double old) {
  const double values[VC_POISON_KIND_COUNT] = {
      [VC_POISON_NAN] = NAN,
      [VC_POISON_INFINITY] = INFINITY,
      [VC_POISON_MINUS_INFINITY] = -INFINITY,
      [VC_POISON_ZERO] = 0,
      [VC_POISON_NEGATED] = -old,
      [VC_POISON_MINUS_ONE] = -1,
      [VC_POISON_MINUS_EXTENT] = -(double)input->domain.extent,
      [VC_POISON_EXTENT] = (double)input->domain.extent,
  };
  return values[kind];
}

/* The first of a matrix is on its diagonal, where any structure allows a new value. */
static int64_t element_to_poison(const vc_batch *batch, const vc_input *input, uint64_t seed) {
  vc_random random =
      vc_random_stream(seed, CHOOSING_AN_ELEMENT, batch->poison.kind, (uint32_t)batch->poison.lane);
  if (input->domain.words & VC_DOMAINS_OF_MATRICES)
    return 0;
  return vc_random_below(&random, vc_input_count(input));
}

static void poison_lane(const vc_batch *batch, const vc_lanes *lanes, int64_t lane, uint64_t seed) {
  vc_poison poison = batch->poison;
  const vc_input *input = &batch->sample->inputs[poison.input];
  if (poison.kind == VC_POISON_HUGE) {
    make_huge(lanes, lane);
    return;
  }
  bool all = poison.lane == VC_EVERY_LANE || poison.kind == VC_POISON_ZERO ||
             poison.kind == VC_POISON_NEGATED;
  int64_t chosen = element_to_poison(batch, input, seed);
  vc_array array = vc_lane_array(lanes, lane);
  for (int64_t i = 0; i < lanes->elements; i++)
    if (all || i == chosen)
      vc_write(&array, i, poison_value(poison.kind, input, vc_read(&array, i)));
}

static void draw_lane(const vc_batch *batch, int index, vc_random random, double *values,
                      const vc_lanes *lanes, int64_t lane) {
  const vc_input *input = &batch->sample->inputs[index];
  vc_dtype dtype = vc_part_dtype(lanes);
  int parts = input->dtype == dtype ? 1 : 2;
  bool masked = batch->masking && index != batch->poison.input && vc_is_free(input);
  bool has_imaginary_part =
      vc_is_free(input) || (input->is_guessed && !(input->domain.words & VC_DOMAINS_OF_MATRICES)) ||
      !(input->domain.words & ~(VC_DOMAIN_NONZERO | VC_DOMAIN_REFINED | VC_DOMAIN_FORMED));
  int64_t period = lanes->elements;
  if (vc_has_input(batch->equal_rows, batch->sample, index) && input->rank > 0 && period > 0)
    period /= input->shape[0];
  vc_parts stored = vc_parts_of(lanes);
  int64_t first = lane * vc_part_count(lanes);
  for (int part = 0; part < parts; part++) {
    vc_draw_lane(input, batch->whole_numbers, &random, values);
    for (int64_t i = 0; i < lanes->elements; i++) {
      values[i] = masked ? dtype == VC_BOOL && batch->masking == VC_MASK_TRUE
                  : part == 1 && !has_imaginary_part ? 0
                                                     : values[i < period ? i : i - period];
      vc_store_part(stored, first + i * parts + part, values[i]);
    }
  }
}

/* A function's large lanes are drawn in a quicker way. One that all lanes share can show no mix-up,
 * and so repeats a prime number of values. */
static bool draws_quickly(const vc_batch *batch, int index, const vc_subject *subject) {
  enum { LARGE = 1 << 16 };
  const vc_input *input = &batch->sample->inputs[index];
  unsigned simple = VC_DOMAIN_POSITIVE | VC_DOMAIN_RANGE | VC_DOMAIN_TENTATIVE | VC_DOMAIN_REFINED;
  return subject->is_function && vc_input_count(input) >= LARGE &&
         vc_dtype_is_float(input->dtype) && !(input->domain.words & ~simple) &&
         !batch->whole_numbers && !batch->masking &&
         !vc_has_input(batch->equal_rows, batch->sample, index);
}

static void draw_quickly(const vc_batch *batch, int index, uint64_t key, vc_array lane) {
  enum { PERIOD = 32749 };
  bool is_shared = !vc_has_input(vc_batched_anywhere(batch), batch->sample, index);
  int64_t count = vc_array_count(&lane), drawn = is_shared ? PERIOD : count;
  vc_draw_floats(&batch->sample->inputs[index], key, lane.data, drawn);
  for (int64_t i = drawn; i < count; i += drawn)
    memcpy(vc_array_offset(&lane, i), lane.data,
           (size_t)vc_smaller(drawn, count - i) * vc_dtype_size(lane.dtype));
}

/* What the plan does to values on purpose stays as it is, unless they must have a form. So a guess
 * that has been moved towards the example is still tried as it was. */
static bool is_refined(const vc_batch *batch, const vc_input *input, bool is_poisoned) {
  return (input->domain.words & VC_DOMAIN_FORMED) ||
         ((input->domain.words & VC_DOMAIN_REFINED) && !is_poisoned && !batch->whole_numbers &&
          !batch->masking);
}

static void make_input(vc_workspace *space, const vc_batch *batch, int index, uint64_t seed,
                       const vc_subject *subject, vc_stream_cache *cache, vc_lanes *lanes) {
  const vc_input *input = &batch->sample->inputs[index];
  vc_lanes_init(space, lanes, input->dtype, vc_input_shape(input),
                vc_input_lane_total(batch, index));
  bool is_drawn = input->domain.words & VC_DOMAIN_DRAWN,
       is_quick = draws_quickly(batch, index, subject);
  double *values = vc_take(space, is_drawn || is_quick ? 0 : lanes->elements, sizeof *values);
  /* An unbatched input has only one lane to be lucky with, so it differs from batch to batch. */
  vc_set batched = vc_batched_anywhere(batch);
  uint32_t base = vc_has_input(batched, batch->sample, index) ? 0 : ~(uint32_t)batched;
  for (int64_t lane = 0; lane < lanes->count; lane++) {
    uint32_t name =
        base + (vc_has_input(batch->equal_lanes, batch->sample, index) ? 0 : (uint32_t)lane);
    vc_random random = vc_random_stream(seed, DRAWING, (uint32_t)index, name);
    random.cache = cache;
    vc_array array = vc_lane_array(lanes, lane);
    bool is_poisoned = batch->poison.kind && batch->poison.input == index &&
                       (batch->poison.lane == lane || batch->poison.lane == VC_EVERY_LANE);
    if (is_drawn)
      subject->draw(subject->self, index, vc_random_bits(&random), &array);
    else if (is_quick)
      draw_quickly(batch, index, vc_random_bits(&random), array);
    else
      draw_lane(batch, index, random, values, lanes, lane);
    if (is_refined(batch, input, is_poisoned))
      subject->refine(subject->self, index, input->domain.closeness, vc_random_bits(&random),
                      &array);
    if (is_poisoned)
      poison_lane(batch, lanes, lane, seed);
  }
  if (batch->special.kind)
    vc_make_special(space, batch, index, seed, lanes);
}

vc_lanes *vc_make_inputs(vc_workspace *space, const vc_batch *batch, uint64_t seed,
                         const vc_subject *subject, vc_stream_cache *cache) {
  vc_lanes *inputs = vc_take(space, batch->sample->input_count, sizeof *inputs);
  for (int i = 0; i < batch->sample->input_count; i++)
    make_input(space, batch, i, seed ^ (uint64_t)batch->draw << 32, subject, cache, &inputs[i]);
  return inputs;
}
