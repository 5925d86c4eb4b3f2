/* The plan alone, with no subject to run: all that it is told is that every sample is taken. */
#include "support/testing.h"
#include "verify/case/case_id.h"
#include "verify/plan/plan.h"

#include "base/common.h"
#include "base/hash.h"

static vc_answer accept(void *asker, vc_dimension dimension, const vc_sample *sample) {
  return (vc_answer){.verdict = VC_PASS_NO_VALUES,
                     .has_results = true,
                     .output_rank = sample->inputs[0].rank,
                     .largest_result = vc_largest_lane(sample)};
}

typedef struct {
  vc_workspace space;
  jmp_buf out_of_memory;
  vc_input inputs[100];
  vc_attribute axis;
  vc_sample sample;
  vc_subject subject;
  vc_task task;
} fixture;

/* A sample on which every dimension has something to vary. */
static int open_fixture(void **state) {
  fixture *f = *state = test_calloc(1, sizeof *f);
  f->space.out_of_memory = &f->out_of_memory;
  for (int i = 0; i < VC_LENGTH(f->inputs); i++)
    f->inputs[i] = (vc_input){"x", i, VC_F32, .rank = 2, .shape = {3, 4}};
  f->inputs[2].dtype = VC_I64;
  f->inputs[2].fixed_dtype = true;
  f->inputs[2].domain = (vc_domain){.words = VC_DOMAIN_INDEX, .extent = 4};
  f->axis = (vc_attribute){"dim", 100, VC_ROLE_AXIS, .value = vc_int(1)};
  f->sample = (vc_sample){f->inputs, 3, .attributes = &f->axis, .attribute_count = 1};
  f->subject = (vc_subject){.name = "f", .dtypes = VC_FLOATS};
  f->task = (vc_task){.subject = &f->subject,
                      .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE],
                      .profile = &vc_profiles[VC_PROFILE_DEFAULT]};
  return 0;
}

static int close_fixture(void **state) {
  vc_arena_free(&((fixture *)*state)->space.arena);
  test_free(*state);
  return 0;
}

static void make_plan(fixture *f, unsigned left_out, vc_plan *plan) {
  vc_make_plan(plan, &(vc_plan_request){.space = &f->space,
                                        .unit = vc_sample_at(&f->task, 0),
                                        .sample = &f->sample,
                                        .answer = accept(NULL, 0, &f->sample),
                                        .dimensions = vc_task_dimensions(&f->task) & ~left_out,
                                        .ask = accept});
}

typedef struct {
  const vc_plan *plan;
  uint64_t hash;
  int64_t count;
} digest;

static bool add_to_digest(void *self, const vc_planned_case *planned) {
  digest *d = self;
  char id[4096];
  vc_writer writer = VC_WRITER(id);
  vc_put_case_id(&writer, d->plan->request.unit, d->plan->request.sample, &planned->value);
  d->hash = vc_hash_text(d->hash, id);
  d->count++;
  return true;
}

static digest digest_of(const vc_plan *plan, vc_dimension dimension) {
  digest d = {plan, VC_EMPTY_HASH, 0};
  for (int64_t i = plan->starts[dimension]; i < plan->starts[dimension + 1]; i++)
    add_to_digest(&d, plan->cases[i]);
  if (plan->unlisted & VC_DIMENSION_BIT(dimension))
    vc_emit_unlisted(plan, dimension, add_to_digest, &d);
  return d;
}

static void the_first_few_dozen_cases_have_every_dimension_and_trait(void **state) {
  vc_plan plan;
  ((fixture *)*state)->sample.modes = vc_first(VC_MODE_COUNT);
  make_plan(*state, 0, &plan);
  unsigned dimensions[VC_ROUND_COUNT] = {0};
  vc_traits traits[VC_ROUND_COUNT] = {0};
  int first_count = 0;
  for (int64_t i = 0; i < plan.count; i++) {
    const vc_planned_case *planned = plan.cases[i];
    assert_false(planned->is_dropped);
    dimensions[planned->round] |= VC_DIMENSION_BIT(planned->dimension);
    traits[planned->round] = vc_traits_in_either(traits[planned->round], planned->traits);
    first_count += planned->round == VC_FIRST_ROUND;
  }
  assert_int_equal(dimensions[VC_FIRST_ROUND], VC_DIMENSION_BIT(VC_DIMENSION_COUNT) - 1);
  assert_true(vc_traits_include(traits[VC_FIRST_ROUND], traits[VC_SECOND_ROUND]));
  assert_in_range(first_count, VC_DIMENSION_COUNT, 96);
  assert_true(plan.count > 1000);
}

static void a_budget_cuts_depth_and_not_breadth(void **state) {
  fixture *f = *state;
  for (int i = 0; i < f->sample.input_count; i++)
    f->inputs[i].shape[0] = 20000;
  vc_plan plan;
  make_plan(f, 0, &plan);
  unsigned emitted = 0, kept = 0;
  for (int64_t i = 0; i < plan.count; i++) {
    emitted |= VC_DIMENSION_BIT(plan.cases[i]->dimension);
    kept |= plan.cases[i]->is_dropped ? 0 : VC_DIMENSION_BIT(plan.cases[i]->dimension);
  }
  assert_true(plan.is_large && plan.gaps.cases_cut > plan.count / 2);
  assert_int_equal(kept, emitted);
}

static void a_dimension_moves_no_other_dimensions_cases(void **state) {
  static const vc_dimension others[] = {VC_DIMENSION_POSITIONS, VC_DIMENSION_LAYOUTS,
                                        VC_DIMENSION_EXTENTS, VC_DIMENSION_NESTING};
  vc_plan whole, part;
  make_plan(*state, 0, &whole);
  for (int i = 0; i < VC_LENGTH(others); i++) {
    make_plan(*state, VC_DIMENSION_BIT(others[i]), &part);
    /* Extents that must not be varied are not varied by any other dimension either. */
    unsigned moved = VC_DIMENSION_BIT(others[i]);
    if (others[i] == VC_DIMENSION_EXTENTS)
      moved |=
          VC_DIMENSION_BIT(VC_DIMENSION_MIXTURES) | VC_DIMENSION_BIT(VC_DIMENSION_SHARED_MEMORY);
    for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
      assert_int_equal(digest_of(&whole, dimension).hash == digest_of(&part, dimension).hash,
                       !(moved & VC_DIMENSION_BIT(dimension)));
  }
}

static void keep_all(vc_plan *plan, void *selector) {}

static void the_cases_that_are_not_listed_follow_those_that_are(void **state) {
  fixture *f = *state;
  f->sample.input_count = 7;
  f->task.profile = &vc_profiles[VC_PROFILE_EXHAUSTIVE];
  unsigned left_out = ~VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS);
  vc_plan part, whole;
  make_plan(f, left_out, &part);
  digest in_two_parts = digest_of(&part, VC_DIMENSION_POSITIONS);
  f->task.select = keep_all;
  make_plan(f, left_out, &whole);
  assert_true(part.unlisted && !whole.unlisted);
  /* Each matrix is unbatched or has one of 3 in-dims, and there are 3 out-dims. */
  assert_int_equal(in_two_parts.count, ((1 << 14) - 1) * 3);
  assert_int_equal(in_two_parts.hash, digest_of(&whole, VC_DIMENSION_POSITIONS).hash);
}

static int place_of(const vc_case *tried, int input) {
  return vc_is_batched_at(&tried->batch, 0, input) ? 1 + vc_in_dim(tried, 0, input) : 0;
}

/* Each is a matrix, so it is unbatched or has one of 3 in-dims. */
static void assert_all_meet(const vc_plan *plan, int a, int b, int c) {
  uint64_t seen = 0;
  for (int64_t i = 0; i < plan->starts[VC_DIMENSION_POSITIONS + 1]; i++) {
    const vc_case *tried = &plan->cases[i]->value;
    assert_false(plan->cases[i]->is_dropped);
    seen |= vc_only(16 * place_of(tried, a) + 4 * place_of(tried, b) + place_of(tried, c));
  }
  assert_int_equal(__builtin_popcountll(seen), b == c ? 16 : 64);
}

static int64_t kept_count(const vc_plan *plan) {
  int64_t count = 0;
  for (int64_t i = 0; i < plan->count; i++)
    count += !plan->cases[i]->is_dropped;
  return count;
}

static void a_function_of_many_tensors_meets_every_triple_or_pair_within_a_budget(void **state) {
  static const int counts[] = {5, 12, 20, 21, 64};
  fixture *f = *state;
  f->subject.is_function = f->subject.fixed_shapes = true;
  for (int k = 0; k < VC_LENGTH(counts); k++) {
    int count = f->sample.input_count = counts[k];
    vc_plan plan;
    make_plan(f, 0, &plan);
    assert_int_equal(plan.gaps.in_dims_strength, count <= 20 ? 3 : 2);
    assert_in_range(kept_count(&plan), 1500, 2200);
    for (int a = 0; a < count; a++)
      for (int b = a + 1; b < count; b++)
        for (int c = b; c < (count <= 20 ? count : b + 1); c++)
          assert_all_meet(&plan, a, b, c);
  }
}

static void a_function_of_three_tensors_has_every_case_of_an_op(void **state) {
  fixture *f = *state;
  vc_plan op, function;
  unsigned drawn_at_random = VC_DIMENSION_BIT(VC_DIMENSION_MIXTURES);
  make_plan(f, drawn_at_random, &op);
  f->subject.is_function = true;
  make_plan(f, drawn_at_random, &function);
  assert_int_equal(kept_count(&function), op.count);
  assert_true(function.gaps.in_dims_possible == 0 && function.gaps.cases_over_budget == 0);
}

static bool describe_fixture(void *self, int index, vc_dtype dtype, vc_sample *sample,
                             vc_error *error) {
  *sample = ((fixture *)self)->sample;
  return true;
}

static void whole_arguments_come_first_however_many_tensors_they_hold(void **state) {
  fixture *f = *state;
  f->subject = (vc_subject){.name = "f",
                            .self = f,
                            .dtypes = VC_FLOATS,
                            .is_function = true,
                            .fixed_shapes = true,
                            .describe = describe_fixture};
  f->sample.input_count = 100;
  for (int i = 0; i < 100; i++)
    f->inputs[i].argument = i == 99;
  vc_sample bundled;
  assert_true(vc_describe_sample(&f->subject, 0, VC_F32, &bundled, NULL));
  assert_in_range(bundled.bundle_count, 32, VC_MAX_BUNDLES);
  f->sample = bundled;
  vc_plan plan;
  make_plan(f, 0, &plan);
  for (int i = 0; i < 100; i++) {
    assert_int_equal(place_of(&plan.cases[0]->value, i), i < 99);
    assert_int_equal(place_of(&plan.cases[3]->value, i), i == 99);
  }
  assert_all_meet(&plan, 0, 99, 99);
}

#define plan_test(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

int main(void) {
  const struct CMUnitTest tests[] = {
      plan_test(the_first_few_dozen_cases_have_every_dimension_and_trait),
      plan_test(a_budget_cuts_depth_and_not_breadth),
      plan_test(a_dimension_moves_no_other_dimensions_cases),
      plan_test(a_function_of_many_tensors_meets_every_triple_or_pair_within_a_budget),
      plan_test(a_function_of_three_tensors_has_every_case_of_an_op),
      plan_test(whole_arguments_come_first_however_many_tensors_they_hold),
      plan_test(the_cases_that_are_not_listed_follow_those_that_are),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
