#include "verify/execute/fitting.h"

#include <math.h>

#include "verify/execute/execute.h"

typedef struct {
  vc_executor *executor;
  vc_sample *sample;
  double example_share; /* as telling_share gives it, or NAN until it is needed */
  int deaths;
} fitting;

static void set_closeness(vc_input *input, int closeness) {
  if (!input->is_guessed)
    return;
  input->domain.closeness = closeness;
  if (closeness)
    input->domain.words |= VC_DOMAIN_REFINED;
  else if (!(input->domain.words & VC_DOMAIN_FORMED))
    input->domain.words &= ~VC_DOMAIN_REFINED;
}

static void set_all(vc_sample *sample, int closeness) {
  for (int i = 0; i < sample->input_count; i++)
    set_closeness(&sample->inputs[i], closeness);
}

/* Of a spread of the result's parts, the share that are finite and keep some digits when nudged. */
static double share_of_result(const vc_reference *reference, const vc_noise *noise, int result) {
  enum { SPREAD = 509 };
  const vc_lanes *lanes = &reference->loop->results[result].lanes;
  double digits = 32 * sqrt(vc_dtype_table[lanes->first.dtype].epsilon), telling = 0, all = 0;
  for (int64_t i = 0; i < vc_part_count(lanes); i += vc_part_count(lanes) / SPREAD + 1, all++) {
    double size = fabs(vc_part_value(lanes, 0, i));
    telling += isfinite(size) && vc_noise_in(reference, noise, result, 0, i).size <=
                                     digits * fmax(size, noise->results[result].ordinary_size);
  }
  return all > 0 ? telling / all : 1;
}

/* How much of one lane's results could show a wrong rule, from 0 to 1; or -1 if it has none. */
static double telling_share(fitting *f, uint32_t draw) {
  vc_executor *executor = f->executor;
  vc_batch lane = vc_batch_of(f->sample, 0, 1);
  lane.is_probe = true;
  lane.draw = draw;
  vc_verdict verdict = vc_load_batch(executor, &lane);
  f->deaths += executor->death != NULL;
  executor->exhausted = false;
  if (verdict != VC_PASS_NO_VALUES || !vc_has_results(&executor->loop))
    return -1;
  const vc_reference *reference = &executor->rounding.reference;
  vc_noise *noise = vc_noise_of_lane(reference, &executor->rounding.noise, 0);
  vc_measure_more(reference, noise);
  double sum = 0;
  for (int i = 0; i < executor->loop.result_count; i++)
    sum += share_of_result(reference, noise, i);
  return sum / fmax(executor->loop.result_count, 1);
}

static double example_share(fitting *f) {
  if (isnan(f->example_share)) {
    vc_sample *guessed = f->sample;
    vc_workspace space = {.out_of_memory = f->executor->space.out_of_memory};
    f->sample = vc_sample_copy(&space, guessed);
    set_all(f->sample, VC_CLOSEST);
    f->example_share = telling_share(f, 0);
    f->sample = guessed;
    vc_arena_free(&space.arena);
  }
  return f->example_share;
}

/* Lanes are tried until the good ones lead by `lead`, or the bad ones do. The first is the one from
 * which the plan learns what the sample gives, so that must be taken. */
static bool is_useful(fitting *f, int lead) {
  enum { MOST_LANES = 12, MOST_DEATHS = 2 };
  int balance = 0;
  for (uint32_t draw = 0; draw < MOST_LANES && balance < lead && balance > -2; draw++) {
    int deaths = f->deaths;
    double share = deaths < MOST_DEATHS ? telling_share(f, draw) : -1;
    if (f->deaths > deaths || (share < 0 && draw == 0))
      return false;
    balance += share > 0.75 || (share >= 0 && share >= example_share(f) / 2) ? 1 : -2;
  }
  return balance > 0;
}

static void loosen(fitting *f, vc_input *input, int lead) {
  int needed = input->domain.closeness;
  for (int closeness = 0; closeness < needed; closeness++) {
    set_closeness(input, closeness);
    if (is_useful(f, lead))
      return;
  }
  set_closeness(input, needed);
}

static bool has_lanes_that_differ(const vc_sample *sample) {
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].never_batched && sample->inputs[i].domain.closeness < VC_CLOSEST)
      return true;
  return false;
}

/* Once the first guess has failed, a new one must prove itself on more lanes. */
void vc_fit_guesses(vc_executor *executor, vc_sample *sample) {
  enum { FIRST_LEAD = 2, LATER_LEAD = 5, MOST_INPUTS_LOOSENED = 16 };
  fitting f = {executor, sample, .example_share = NAN};
  bool has_guess = false;
  for (int i = 0; i < sample->input_count; i++)
    has_guess |= sample->inputs[i].is_guessed;
  if (!has_guess || is_useful(&f, FIRST_LEAD) || example_share(&f) <= 0)
    return;
  int closeness = 0;
  do
    set_all(sample, ++closeness);
  while (closeness < VC_CLOSEST && !is_useful(&f, LATER_LEAD));
  for (int i = 0; sample->input_count <= MOST_INPUTS_LOOSENED && i < sample->input_count; i++)
    loosen(&f, &sample->inputs[i], LATER_LEAD);
  /* Lanes that all held the example could show no mix-up, and would pass any rule. */
  if (!has_lanes_that_differ(sample))
    set_all(sample, 0);
}
