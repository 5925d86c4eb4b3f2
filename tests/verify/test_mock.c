/* Faults that the runtime rules out, and dtypes that it lacks, in a subject with a vmap of its own.
 * Its function is the running sum of x * y over two vectors, in each part of a complex number. */
#include "base/array.h"
#include "base/dtype.h"
#include "verify/harness.h"

typedef enum {
  NO_FAULT,
  WRITES_TO_UNBATCHED,
  ACCEPTS_LOW_RANK,
  ACCEPTS_UNEQUAL_LENGTHS,
  ACCEPTS_BAD_DATA,
  REJECTS_UNBATCHED_X,
  SAYS_NO_RULE_FOR_ERROR,
  IDLE_LEVEL_TAKES_OUTER_LANES,
  IDLE_LEVEL_ADDS_NO_AXIS,
  CONFUSES_EQUAL_LEVELS,
  IGNORES_OUT_DIM,
  OMITS_OWN_TERM,
  CONJUGATES,
  SUMS_IN_F32,
} fault;

typedef struct {
  vc_subject subject;
  fault fault;
  bool in_place; /* the result goes to x, and there is no output */
  vc_input inputs[2];
  vc_output output;
} mock;

/* Sample 1 is invalid. Under `y`'s domain, a negative value is a data error. */
static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  mock *m = self;
  m->inputs[0] = (vc_input){"x", .dtype = dtype, .rank = 1, .shape = {5}, .written = m->in_place};
  m->inputs[1] =
      (vc_input){"y",       .argument = 1,        .dtype = dtype,
                 .rank = 1, .shape = {5 + index}, .domain = {.words = VC_DOMAIN_POSITIVE}};
  *sample = (vc_sample){.inputs = m->inputs, .input_count = 2, .error = index ? "lengths" : NULL};
  return true;
}

static void take_lane(vc_array *array, int position, int64_t lane) {
  if (position == VC_UNBATCHED)
    return;
  position += position < 0 ? array->rank : 0;
  array->data = vc_array_offset(array, lane * array->strides[position]);
  vc_array_remove_axis(array, position);
}

static bool is_idle(const vc_batching *level) {
  return level->in_dims[0] == VC_UNBATCHED && level->in_dims[1] == VC_UNBATCHED;
}

static vc_array input_lane(fault kind, const vc_subject_call *call, int input,
                           const int64_t *lanes) {
  const vc_batching *levels = call->levels;
  bool equal_levels = call->level_count == 2 && levels[0].size == levels[1].size;
  bool swapped = kind == CONFUSES_EQUAL_LEVELS && equal_levels && input == 1;
  vc_array array = call->inputs[input];
  for (int level = 0; level < call->level_count; level++) {
    int64_t lane = lanes[swapped ? 1 - level : level];
    if (kind == IDLE_LEVEL_TAKES_OUTER_LANES && call->level_count == 2 && is_idle(&levels[1]))
      lane = lanes[1] % levels[0].size;
    take_lane(&array, levels[level].in_dims[input], lane);
  }
  return array;
}

static vc_dtype part_dtype(vc_dtype dtype) {
  return dtype == VC_C64 ? VC_F32 : dtype == VC_C128 ? VC_F64 : dtype;
}

static void *part_at(const vc_array *vector, int64_t index, int part) {
  char *element = vc_array_offset(vector, vector->rank ? index * vector->strides[0] : 0);
  return element + (size_t)part * vc_dtype_size(part_dtype(vector->dtype));
}

static double load(const vc_array *vector, int64_t index, int part) {
  return vc_load_real(part_at(vector, index, part), part_dtype(vector->dtype));
}

static double rounded_to(vc_dtype dtype, double value) {
  double room;
  vc_store_real(&room, dtype, value);
  return vc_load_real(&room, dtype);
}

/* The plain call sums in f64. vmap rounds at each step, if the lane is short enough to bear it. */
static vc_error_kind compute(fault kind, bool batched, const vc_array *x, const vc_array *y,
                             const vc_array *out) {
  vc_dtype dtype = part_dtype(out->dtype);
  vc_dtype working = kind == SUMS_IN_F32 ? VC_F32 : batched && out->shape[0] < 9 ? dtype : VC_F64;
  for (int part = 0; part < (dtype == out->dtype ? 1 : 2); part++) {
    double sum = 0;
    for (int64_t i = 0; i < out->shape[0]; i++) {
      if (load(y, i, 0) < 0 && kind != ACCEPTS_BAD_DATA)
        return VC_ERROR_DATA;
      double before = sum;
      sum = rounded_to(working, sum + load(x, i, part) * load(y, i, 0));
      double value = kind == OMITS_OWN_TERM ? before : sum;
      vc_store_real(part_at(out, i, part), dtype, kind == CONJUGATES && part ? -value : value);
    }
  }
  return VC_OK;
}

static vc_error_kind check_arguments(const mock *m, fault kind, const vc_subject_call *call) {
  const vc_input *x = &call->sample->inputs[0];
  const vc_input *y = &call->sample->inputs[1];
  bool vectors = x->rank == 1 && (y->rank == 1 || kind == ACCEPTS_LOW_RANK);
  bool fit = y->rank == 0 || x->shape[0] == y->shape[0] ||
             (kind == ACCEPTS_UNEQUAL_LENGTHS && x->shape[0] < y->shape[0]);
  if (!vectors || !fit || x->dtype != y->dtype)
    return kind == SAYS_NO_RULE_FOR_ERROR ? VC_ERROR_NO_RULE : VC_ERROR_ARGUMENT;
  for (int level = 0; level < call->level_count; level++) {
    if (call->levels[level].in_dims[0] != VC_UNBATCHED || is_idle(&call->levels[level]))
      continue;
    if (kind == REJECTS_UNBATCHED_X)
      return VC_ERROR_ARGUMENT;
    if (m->in_place && kind != WRITES_TO_UNBATCHED)
      return VC_ERROR_UNBATCHABLE;
  }
  return VC_OK;
}

/* The output with its lanes in front, outermost first. */
static void allocate_output(mock *m, const vc_subject_call *call) {
  int64_t shape[VC_MAX_LEVELS + 1];
  for (int level = 0; level < call->level_count; level++)
    shape[level] = call->levels[level].size;
  shape[call->level_count] = call->sample->inputs[0].shape[0];
  vc_array *array = &m->output.array;
  free(array->data);
  int64_t count =
      vc_array_init(array, NULL, call->inputs[0].dtype, (vc_ints){shape, call->level_count + 1});
  array->data = calloc((size_t)count + 1, vc_dtype_size(array->dtype));
  m->output.alias = m->output.promised_alias = VC_NO_ALIAS;
}

static void move_to_out_dims(fault kind, const vc_subject_call *call, vc_array *array) {
  for (int level = call->level_count - 1; level >= 0 && kind != IGNORES_OUT_DIM; level--) {
    int out_dim = call->levels[level].out_dims[0];
    if (out_dim == VC_UNBATCHED)
      vc_array_remove_axis(array, level);
    else
      vc_array_move_axis(array, level, out_dim < 0 ? out_dim + array->rank : out_dim + level);
  }
  if (kind == IDLE_LEVEL_ADDS_NO_AXIS && call->level_count == 2 && is_idle(&call->levels[1]))
    vc_array_remove_axis(array, 1);
}

static vc_error_kind run_lanes(mock *m, fault kind, const vc_subject_call *call) {
  int64_t sizes[VC_MAX_LEVELS] = {1, 1, 1};
  for (int level = 0; level < call->level_count; level++)
    sizes[level] = m->in_place && is_idle(&call->levels[level]) ? 1 : call->levels[level].size;
  vc_error_kind error = VC_OK;
  for (int64_t lane = 0; lane < sizes[0] * sizes[1] * sizes[2] && !error; lane++) {
    const int64_t lanes[] = {lane / sizes[2] / sizes[1], lane / sizes[2] % sizes[1],
                             lane % sizes[2]};
    vc_array x = input_lane(kind, call, 0, lanes);
    vc_array y = input_lane(kind, call, 1, lanes);
    vc_array out = m->output.array;
    for (int level = 0; level < call->level_count; level++)
      take_lane(&out, 0, lanes[level]);
    error = compute(kind, call->level_count > 0, &x, &y, m->in_place ? &x : &out);
  }
  return error;
}

static void run_mock(void *self, const vc_subject_call *call, vc_outcome *outcome) {
  mock *m = self;
  fault kind = call->level_count > 0 ? m->fault : NO_FAULT;
  outcome->message = "refused";
  outcome->error = check_arguments(m, kind, call);
  if (outcome->error)
    return;
  allocate_output(m, call);
  outcome->error = run_lanes(m, kind, call);
  if (call->output_count > 0)
    move_to_out_dims(kind, call, &m->output.array);
  outcome->outputs = &m->output;
  outcome->output_count = m->in_place ? 0 : 1;
}

static vc_task *add_mock(harness *h, mock *m, fault kind, vc_dtype dtype, bool in_place) {
  *m = (mock){.subject = {.name = "mock",
                          .self = m,
                          .sample_count = 2,
                          .dtypes = VC_DTYPE_BIT(dtype),
                          .describe = describe,
                          .call = run_mock},
              .fault = kind,
              .in_place = in_place};
  return add_subject(h, &m->subject);
}

static void every_fault_is_caught_under_every_seed(void **state) {
  static const struct {
    fault kind;
    vc_dtype dtype;
    vc_verdict family;
  } faults[] = {
      {WRITES_TO_UNBATCHED, VC_F32, VC_FAIL_SHARED_WRITE},
      {ACCEPTS_LOW_RANK, VC_F32, VC_FAIL_ACCEPTS},
      {ACCEPTS_UNEQUAL_LENGTHS, VC_F32, VC_FAIL_ACCEPTS},
      {ACCEPTS_BAD_DATA, VC_F32, VC_FAIL_ACCEPTS},
      {REJECTS_UNBATCHED_X, VC_F32, VC_FAIL_VALUES},
      {SAYS_NO_RULE_FOR_ERROR, VC_F32, VC_FAIL_NO_RULE},
      {IDLE_LEVEL_TAKES_OUTER_LANES, VC_F32, VC_FAIL_VALUES},
      {IDLE_LEVEL_ADDS_NO_AXIS, VC_F32, VC_FAIL_VALUES},
      {CONFUSES_EQUAL_LEVELS, VC_F32, VC_FAIL_VALUES},
      {IGNORES_OUT_DIM, VC_F32, VC_FAIL_VALUES},
      {OMITS_OWN_TERM, VC_F16, VC_FAIL_VALUES},
      {OMITS_OWN_TERM, VC_BF16, VC_FAIL_VALUES},
      {CONJUGATES, VC_C64, VC_FAIL_VALUES},
      {SUMS_IN_F32, VC_C128, VC_FAIL_VALUES},
  };
  mock mocks[VC_LENGTH(faults)];
  for (int i = 0; i < VC_LENGTH(faults); i++)
    add_mock(*state, &mocks[i], faults[i].kind, faults[i].dtype,
             faults[i].kind == WRITES_TO_UNBATCHED)
        ->first_failure_only = true;
  for (int seed = 1; seed <= SEED_COUNT; seed++) {
    const vc_summary *summaries = run_with_seed(*state, 2, seed);
    for (int i = 0; i < VC_LENGTH(faults); i++)
      assert_caught(&summaries[i], faults[i].family);
  }
}

static void without_a_fault_it_passes_in_every_dtype_and_in_place(void **state) {
  static const vc_dtype dtypes[] = {VC_F32, VC_F16, VC_BF16, VC_C64, VC_C128};
  mock mocks[VC_LENGTH(dtypes) + 1];
  add_mock(*state, &mocks[VC_LENGTH(dtypes)], NO_FAULT, VC_F32, true);
  for (int i = 0; i < VC_LENGTH(dtypes); i++)
    add_mock(*state, &mocks[i], NO_FAULT, dtypes[i], false);
  for (int seed = 1; seed <= SEED_COUNT; seed++) {
    for (int i = 0; i < VC_LENGTH(mocks); i++)
      take_turns_at_large_sizes(&mocks[i].subject, i, seed);
    const vc_summary *summaries = run_with_seed(*state, 2, seed);
    for (int i = 0; i < VC_LENGTH(mocks); i++) {
      assert_passed(&summaries[i]);
      assert_true(summaries[i].counts.rejected > 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(every_fault_is_caught_under_every_seed),
      harness_test(without_a_fault_it_passes_in_every_dtype_and_in_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
