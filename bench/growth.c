/* A sample is tiny, so its times show only what a rule saves in calls. Grown, and with some tensors
 * shared, it shows the work that the rule adds. */
#include "base/common.h"
#include "bench/problem.h"
#include "tensor/context.h"
#include "verify/case/sample.h"

enum { MOST_ELEMENTS = 32768, LONGEST_EXTENT = 4096 }; /* of a lane's inputs and results */

static bool plain_call_takes(vc_ctx *c, const vc_problem *problem) {
  if (vc_largest_lane(&problem->sample) > MOST_ELEMENTS)
    return false;
  vc_problem plain = *problem;
  for (int i = 0; i < plain.sample.input_count; i++)
    plain.in_dims[i] = VC_UNBATCHED;
  vc_scope_begin(c);
  vc_tensor *in[VC_MAX_INPUTS];
  vc_tensor *out[VC_MAX_OUTPUTS] = {0};
  vc_make_problem_inputs(c, &plain, 1, in);
  plain.run(c, in, out, plain.user);
  bool is_taken = !vc_failed(c);
  for (int i = 0; is_taken && i < VC_MAX_OUTPUTS && out[i]; i++)
    is_taken = vc_count(out[i]) <= MOST_ELEMENTS;
  vc_scope_end(c);
  vc_take_error(c);
  return is_taken;
}

/* Extents that are equal in the sample stay so, and such groups take turns at doubling. */
void vc_grow_problem(vc_ctx *c, vc_problem *problem) {
  vc_sample *sample = &problem->sample;
  vc_extents extents = vc_extents_of(sample);
  vc_set groups[VC_LENGTH(extents.at)];
  for (int i = 0; i < extents.count; i++)
    groups[i] = vc_extents_equal_to(&extents, *extents.at[i]);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (int i = 0; i < extents.count; i++) {
      int64_t extent = *extents.at[i];
      if (__builtin_ctzll(groups[i]) != i || 2 * extent > LONGEST_EXTENT)
        continue;
      vc_resize(sample, &extents, groups[i], 2 * extent);
      if (plain_call_takes(c, problem))
        has_grown = true;
      else
        vc_resize(sample, &extents, groups[i], extent);
    }
  }
}

static bool can_share(const vc_sample *sample, vc_set shared) {
  for (int i = 0; i < sample->input_count; i++)
    if (vc_in_set(shared, i) && sample->inputs[i].written)
      return false;
  return true;
}

static int list_sharings(int inputs, vc_set *sharings) {
  enum { MOST_FOR_EVERY_SET = 3 };
  vc_set all = vc_first(inputs);
  int count = 0;
  for (vc_set shared = 0; shared < (inputs <= MOST_FOR_EVERY_SET ? all : 1); shared++)
    sharings[count++] = shared;
  for (int i = 0; inputs > MOST_FOR_EVERY_SET && i < inputs && count + 2 <= VC_MOST_SHARINGS; i++) {
    sharings[count++] = vc_only(i);
    sharings[count++] = all & ~vc_only(i);
  }
  return count;
}

int vc_grown_targets(vc_ctx *c, const vc_target *op, bool f64, vc_target *grown) {
  vc_problem problem;
  bool is_open = !vc_open_op(c, op, f64, &problem) && !vc_failed(c);
  int inputs = is_open ? problem.sample.input_count : 0;
  vc_set sharings[VC_MOST_SHARINGS];
  int count = 0;
  for (int s = 0, most = list_sharings(inputs, sharings); s < most; s++) {
    int *in_dims =
        can_share(&problem.sample, sharings[s]) ? vc_scratch(c, inputs, sizeof(int)) : NULL;
    if (!in_dims)
      continue;
    for (int i = 0; i < inputs; i++)
      in_dims[i] = i < VC_MAX_BUNDLES && vc_in_set(sharings[s], i) ? VC_UNBATCHED : 0;
    grown[count++] = (vc_target){op->name, .op = op->op, .in_dims = in_dims, .is_grown = true};
  }
  vc_close_problem(&problem);
  return count;
}
