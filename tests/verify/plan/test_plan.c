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
  vc_input inputs[10];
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
  f->axis = (vc_attribute){"dim", 10, VC_ROLE_AXIS, .value = vc_int(1)};
  f->sample = (vc_sample){f->inputs, 3, &f->axis, .attribute_count = 1};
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
    for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
      assert_int_equal(digest_of(&whole, dimension).hash == digest_of(&part, dimension).hash,
                       dimension != others[i]);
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

#define plan_test(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

int main(void) {
  const struct CMUnitTest tests[] = {
      plan_test(the_first_few_dozen_cases_have_every_dimension_and_trait),
      plan_test(a_budget_cuts_depth_and_not_breadth),
      plan_test(a_dimension_moves_no_other_dimensions_cases),
      plan_test(the_cases_that_are_not_listed_follow_those_that_are),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
