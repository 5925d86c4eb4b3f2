#include <math.h>

#include "ops/linalg/operands.h"

typedef struct {
  int64_t stride[2], padding[2], output_padding[2], dilation[2], groups;
} geometry;

typedef struct {
  vc_tensor *input, *weight, *bias;
  geometry how;
} problem;

static const geometry padded = {{1, 1}, {1, 1}, {0, 0}, {1, 1}, 1};
static const geometry doubling = {{2, 2}, {1, 1}, {1, 1}, {1, 1}, 1};

static vc_tensor *spread(vc_ctx *c, void *user) {
  const problem *p = user;
  return vc_conv_transpose2d(c, p->input, p->weight, p->bias, (vc_ints){p->how.stride, 2},
                             (vc_ints){p->how.padding, 2}, (vc_ints){p->how.output_padding, 2},
                             p->how.groups, (vc_ints){p->how.dilation, 2});
}

static void each_input_adds_a_copy_of_the_filter(void **state) {
  vc_ctx *c = *state;
  problem p = {tensor_of(c, VC_F32, VC_INTS(1, 1, 2), VALUES(1, 10)),
               tensor_of(c, VC_F32, VC_INTS(1, 1, 2, 3), VALUES(1, 2, 3, 4, 5, 6)),
               tensor_of(c, VC_F32, VC_INTS(1), VALUES(100)),
               {{1, 2}, {0, 0}, {0, 1}, {1, 1}, 1}};
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    assert_tensor(c, spread(c, &p), VC_F32, VC_INTS(1, 2, 6),
                  VALUES(101, 102, 113, 120, 130, 100, 104, 105, 146, 150, 160, 100));
  }
}

static void an_infinite_tap_reaches_only_its_own_outputs(void **state) {
  vc_ctx *c = *state;
  problem p = {tensor_of(c, VC_F32, VC_INTS(1, 1, 2), VALUES(1, 2)),
               tensor_of(c, VC_F32, VC_INTS(1, 1, 1, 2), VALUES(INFINITY, 3)),
               NULL,
               {{1, 3}, {0, 0}, {0, 0}, {1, 1}, 1}};
  assert_tensor(c, spread(c, &p), VC_F32, VC_INTS(1, 1, 5), VALUES(INFINITY, 3, 0, INFINITY, 6));
  assert_cpu_matches_ref(c, spread, &p, 0);
}

static void geometry_that_does_not_fit_is_rejected(void **state) {
  vc_ctx *c = *state;
  const int64_t huge = INT64_C(1) << 56;
  const struct {
    geometry how;
    const char *message;
  } cases[] = {
      {{{1, 1}, {0, 0}, {0, -1}, {1, 1}, 1}, "output_padding must be from 0"},
      {{{2, 2}, {0, 0}, {0, 3}, {1, 3}, 1}, "output_padding must be less than stride or dilation"},
      {{{1, 1}, {0, 2}, {0, 0}, {1, 1}, 1}, "padding leaves nothing of the width"},
      {{{1, 1}, {0, 0}, {0, 0}, {0, 1}, 1}, "dilation must be from 1"},
      {{{1, 1}, {0, 0}, {0, 0}, {1, 1}, 2}, "bias must have shape [6]"},
      {{{huge, 1}, {huge, 0}, {0, 0}, {1, 1}, 1}, "elements"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    spread(c, &(problem){vc_empty(c, VC_F32, VC_INTS(2, 300, 3)),
                         vc_empty(c, VC_F32, VC_INTS(2, 3, 2, 2)), vc_empty(c, VC_F32, VC_INTS(3)),
                         cases[i].how});
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
  }
}

static void check(vc_ctx *c, vc_ints input, vc_ints weight, geometry how, layout kind) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_scope_begin(c);
    problem p = {.input = laid_out(c, random_tensor(c, dtype, input, 4), kind), .how = how};
    p.weight = laid_out(c, random_tensor(c, dtype, weight, 5), kind);
    if (kind != ROW_MAJOR)
      p.bias = laid_out(c, random_tensor(c, dtype, VC_INTS(how.groups * weight.items[1]), 6), kind);
    assert_cpu_matches_ref(c, spread, &p, 16);
    vc_scope_end(c);
  }
}

static void every_width_matches_ref(void **state) {
  for (int64_t width = 1; width <= 67; width++)
    check(*state, VC_INTS(2, 2, width), VC_INTS(2, 3, 3, 3), padded, ROW_MAJOR);
}

static void every_geometry_matches_ref_on_any_strides(void **state) {
  const geometry cases[] = {
      {{2, 3}, {1, 4}, {1, 2}, {1, 1}, 2},
      {{1, 1}, {2, 11}, {1, 2}, {2, 3}, 2},
      {{3, 2}, {0, 5}, {0, 0}, {3, 2}, 1},
  };
  for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++)
    for (int i = 0; i < VC_LENGTH(cases); i++)
      check(*state, VC_INTS(2, 6, 4, 19), VC_INTS(6, 2, 2, 3), cases[i], kind);
}

static void many_filters_and_threads_match_ref(void **state) {
  check(*state, VC_INTS(3, 15, 9, 12), VC_INTS(15, 17, 3, 3), padded, ROW_MAJOR);
  check(*state, VC_INTS(1, 29, 10, 11), VC_INTS(29, 9, 3, 3), doubling, STEPPED);
  check(*state, VC_INTS(2, 3, 4), VC_INTS(2, 3, 9, 10), doubling, REVERSED);
}

static void spread_in_groups(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = spread(c, &(problem){in[0], in[1], in[2], {{2, 1}, {1, 0}, {1, 0}, {1, 2}, 2}});
}

static void the_rule_matches_a_loop(void **state) {
  vc_ctx *c = *state;
  assert_rule_matches_loop(c, (vc_function){spread_in_groups, 3, 1, NULL},
                           VC_TENSORS(random_tensor(c, VC_F64, VC_INTS(3, 2, 4, 3, 6), 1),
                                      random_tensor(c, VC_F64, VC_INTS(3, 4, 5, 3, 2), 2),
                                      random_tensor(c, VC_F64, VC_INTS(3, 10), 3)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(each_input_adds_a_copy_of_the_filter),
      context_test(an_infinite_tap_reaches_only_its_own_outputs),
      context_test(geometry_that_does_not_fit_is_rejected),
      context_test(every_width_matches_ref),
      context_test(every_geometry_matches_ref_on_any_strides),
      context_test(many_filters_and_threads_match_ref),
      context_test(the_rule_matches_a_loop),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
