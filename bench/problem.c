#include "bench/problem.h"

#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "base/common.h"
#include "base/error.h"
#include "subjects/program/subject.h"
#include "tensor/context.h"
#include "verify/execute/domain.h"

enum { SEED = 1 };

static vc_tensors call_workload(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_workload *workload = request->call->sample->user;
  vc_tensor **out = vc_tensor_slots(c, VC_WORKLOAD_OUTPUTS);
  int count = 0;
  if (out)
    workload->run(c, in, out, NULL);
  while (out && count < VC_WORKLOAD_OUTPUTS && out[count])
    count++;
  return (vc_tensors){out, count};
}

void vc_open_workload(vc_ctx *c, const vc_workload *workload, bool f64, vc_problem *problem) {
  vc_input *lanes = vc_scratch(c, VC_WORKLOAD_INPUTS, sizeof *lanes);
  *problem = (vc_problem){.run = workload->run,
                          .run_to_compare = workload->run,
                          .work = &workload->work,
                          .sample = {.inputs = lanes, .user = workload},
                          .subject = {.subject = {.call = vc_call_on_host,
                                                  .is_program = true,
                                                  .wider_floats = VC_FLOATS,
                                                  .ran_short = &c->ran_short},
                                      .evaluate = call_workload}};
  for (int i = 0; lanes && i < VC_WORKLOAD_INPUTS && workload->inputs[i].lane_shape[0]; i++) {
    const vc_workload_input *input = &workload->inputs[i];
    vc_input *lane = &lanes[problem->sample.input_count++];
    *lane = (vc_input){.dtype = f64 ? VC_F64 : VC_F32, .domain = input->domain};
    if (input->domain.words & VC_DOMAIN_INDEX)
      lane->dtype = VC_I64;
    for (; lane->rank < VC_WORKLOAD_RANK && input->lane_shape[lane->rank]; lane->rank++)
      lane->shape[lane->rank] = input->lane_shape[lane->rank];
    problem->in_dims[i] = input->in_dim;
    problem->levels[i] = input->level;
    problem->level_count = (int)vc_larger(problem->level_count, input->level + 1);
  }
}

static bool describe(vc_problem *problem, int index, vc_dtype dtype, vc_error *error) {
  const vc_subject *subject = &problem->subject.subject;
  return subject->describe(subject->self, index, dtype, &problem->sample, error);
}

void vc_open_program(vc_ctx *c, const vc_program *program, const int *in_dims,
                     vc_problem *problem) {
  vc_function function = vc_program_function(program);
  *problem = (vc_problem){.run = function.run,
                          .run_to_compare = function.run,
                          .user = function.user,
                          .level_count = 1,
                          .host = {.c = c}};
  vc_error error;
  if (function.input_count > VC_MAX_INPUTS || function.output_count > VC_MAX_OUTPUTS)
    vc_fail(c, VC_ERROR_RESOURCE,
            "`%s` has %d parameters and %d results; this command takes up to %d and %d",
            program->name, function.input_count, function.output_count, VC_MAX_INPUTS,
            VC_MAX_OUTPUTS);
  vc_program_subject_init(&problem->subject, &problem->host, program, program->name);
  if (!vc_failed(c) && !describe(problem, 0, VC_F32, &error))
    vc_fail_with(c, &error);
  if (vc_failed(c))
    problem->sample.input_count = 0;
  for (int i = 0; i < problem->sample.input_count; i++)
    problem->in_dims[i] = in_dims[i];
}

/* All that is known of an op's work. */
static const vc_lane_work only_moves_data = {0};

static void apply_op(vc_ctx *c, const vc_problem *problem, unsigned manner, vc_tensor *const *in,
                     vc_tensor **out) {
  vc_tensors results = vc_call_sample(c, problem->subject.entry, &problem->sample, in, manner);
  if (results.count > VC_MAX_OUTPUTS)
    vc_fail(c, VC_ERROR_RESOURCE, "its sample has more than %d results", VC_MAX_OUTPUTS);
  for (int i = 0; i < vc_smaller(results.count, VC_MAX_OUTPUTS); i++)
    out[i] = results.items[i];
}

static void run_op(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  apply_op(c, user, 0, in, out);
}

static void run_op_to_compare(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  apply_op(c, user, VC_CALL_CANONICAL, in, out);
}

/* In the float that is asked for if the op takes that; otherwise in the other, or else the widest
 * integer that it takes. */
static vc_dtype preferred_dtype(int place, bool f64) {
  const vc_dtype preferred[VC_RUNTIME_DTYPE_COUNT] = {
      f64 ? VC_F64 : VC_F32, f64 ? VC_F32 : VC_F64, VC_I64, VC_I32, VC_I8, VC_BOOL};
  return preferred[place];
}

static bool find_valid_sample(vc_problem *problem, bool f64, vc_error *error) {
  for (int index = 0; index < problem->subject.subject.sample_count; index++)
    for (int i = 0; i < VC_RUNTIME_DTYPE_COUNT; i++)
      if (describe(problem, index, preferred_dtype(i, f64), error) && !problem->sample.error)
        return true;
  return false;
}

static bool read_given_sample(vc_problem *problem, const char *text, bool f64, vc_error *error) {
  vc_dtype dtype = VC_F32;
  for (int i = VC_RUNTIME_DTYPE_COUNT - 1; i >= 0; i--)
    if (vc_dtype_in(preferred_dtype(i, f64), problem->subject.subject.dtypes))
      dtype = preferred_dtype(i, f64);
  const vc_signature *signature = &problem->subject.entry->signature;
  if (!vc_parse_sample(text, signature, VC_ALL_DTYPES, dtype, &problem->host.sample_memory,
                       &problem->sample, error))
    return vc_error_set(error, error->kind, "%s(%.200s): %s", signature->name, text,
                        error->message);
  problem->sample.is_exact = vc_rounds_nothing(problem->subject.entry);
  return true;
}

const char *vc_open_op(vc_ctx *c, const vc_target *target, bool f64, vc_problem *problem) {
  *problem = (vc_problem){.run = run_op,
                          .run_to_compare = run_op_to_compare,
                          .user = problem,
                          .work = &only_moves_data,
                          .level_count = 1,
                          .host = {.c = c}};
  vc_error error;
  bool found = vc_op_subject_init(&problem->subject, &problem->host, target->op, &error) &&
               (target->sample ? read_given_sample(problem, target->sample, f64, &error)
                               : find_valid_sample(problem, f64, &error));
  if (error.kind)
    vc_fail_with(c, &error);
  if (!found)
    return "it has no valid sample to run";
  for (int i = 0; i < problem->sample.input_count; i++)
    problem->in_dims[i] = target->in_dims                       ? target->in_dims[i]
                          : target->batches_only_first && i > 0 ? VC_UNBATCHED
                                                                : 0;
  return problem->sample.input_count ? NULL : "it takes no tensor, so there is nothing to batch";
}

void vc_put_batch_types(vc_writer *writer, const vc_problem *problem) {
  for (int i = 0; i < problem->sample.input_count; i++) {
    const vc_input *lane = &problem->sample.inputs[i];
    int dim = problem->in_dims[i];
    vc_put(writer, "%s%s[", i ? ", " : "", vc_dtype_name(lane->dtype));
    for (int axis = 0, next = 0; axis < lane->rank + (dim != VC_UNBATCHED); axis++) {
      vc_put_text(writer, axis ? ", " : "");
      if (axis == dim)
        vc_put_text(writer, "B");
      else
        vc_put(writer, "%" PRId64, lane->shape[next++]);
    }
    vc_put_text(writer, "]");
  }
}

void vc_close_problem(vc_problem *problem) { vc_arena_free(&problem->host.sample_memory); }

/* The Box-Muller transform. */
static double draw_normal(vc_random *random) {
  double radius = sqrt(-2 * log(1 - vc_random_unit(random)));
  return radius * cos(2 * M_PI * vc_random_unit(random));
}

/* Fills a row-major array of f64 whose first axis is the batch. */
static void draw_lanes(const vc_input *lane, vc_random *random, const vc_array *lanes) {
  double *values = lanes->data;
  int64_t count = vc_array_count(lanes);
  bool is_free = vc_dtype_is_float(lane->dtype) && !lane->domain.words;
  for (int64_t i = 0; is_free && i < count; i++)
    values[i] = draw_normal(random);
  for (int64_t i = 0; !is_free && i < count; i += vc_input_count(lane))
    vc_draw_lane(lane, false, random, values + i);
}

static vc_tensor *make_input(vc_ctx *c, const vc_input *lane, int in_dim, int64_t batch,
                             vc_random *random) {
  bool batched = in_dim != VC_UNBATCHED;
  vc_ints shape = vc_ints_insert(c, vc_input_shape(lane), 0, batched ? batch : 1);
  vc_array values = *vc_array_of(c, vc_empty(c, VC_F64, shape));
  if (vc_failed(c))
    return NULL;
  draw_lanes(lane, random, &values);
  if (batched)
    vc_array_move_axis(&values, 0, in_dim);
  else
    vc_array_remove_axis(&values, 0);
  vc_tensor *tensor = vc_empty(c, lane->dtype, vc_array_shape(&values));
  if (!vc_failed(c))
    vc_array_copy(vc_array_of(c, tensor), &values);
  return tensor;
}

void vc_make_problem_inputs(vc_ctx *c, const vc_problem *problem, int64_t batch, vc_tensor **in) {
  for (int i = 0; i < problem->sample.input_count; i++) {
    vc_random random = vc_random_stream(SEED, (uint32_t)i, 0, 0);
    vc_scope_begin(c);
    in[i] =
        vc_keep(c, make_input(c, &problem->sample.inputs[i], problem->in_dims[i], batch, &random));
    vc_scope_end(c);
  }
}
