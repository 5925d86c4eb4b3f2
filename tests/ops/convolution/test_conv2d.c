#include <math.h>

#include "ops/linalg/operands.h"

typedef struct {
  int64_t stride[2], padding[2], dilation[2], groups;
} attributes;

typedef struct {
  vc_tensor *input, *weight, *bias;
  attributes how;
} problem;

static const attributes plain = {{1, 1}, {0, 0}, {1, 1}, 1};
static const attributes padded = {{1, 1}, {1, 1}, {1, 1}, 1};

static vc_tensor *convolve(vc_ctx *c, void *user) {
  const problem *p = user;
  return vc_conv2d(c, p->input, p->weight, p->bias, (vc_ints){p->how.stride, 2},
                   (vc_ints){p->how.padding, 2}, (vc_ints){p->how.dilation, 2}, p->how.groups);
}

static vc_tensor *convolve_counting(vc_ctx *c, vc_ints input, vc_ints weight, vc_tensor *bias,
                                    attributes how) {
  return convolve(c, &(problem){counting_tensor(c, VC_F32, input),
                                counting_tensor(c, VC_F32, weight), bias, how});
}

static void values_agree_with_numpy(void **state) {
  vc_ctx *c = *state;
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    assert_tensor(c, convolve_counting(c, VC_INTS(1, 3, 3), VC_INTS(1, 1, 2, 2), NULL, padded),
                  VC_F32, VC_INTS(1, 4, 4),
                  VALUES(0, 3, 8, 4, 9, 19, 25, 10, 21, 37, 43, 16, 6, 7, 8, 0));
    vc_tensor *bias = tensor_of(c, VC_F32, VC_INTS(2), VALUES(10, 20));
    attributes sparse = {{2, 1}, {1, 0}, {1, 2}, 1};
    assert_tensor(c, convolve_counting(c, VC_INTS(2, 2, 3, 4), VC_INTS(2, 2, 2, 2), bias, sparse),
                  VC_F32, VC_INTS(2, 2, 2, 2),
                  VALUES(186, 204, 490, 518, 420, 470, 1332, 1424, 618, 636, 1162, 1190, 1620, 1670,
                         3540, 3632));
    attributes grouped = {{1, 2}, {0, 0}, {1, 1}, 2};
    assert_tensor(c, convolve_counting(c, VC_INTS(4, 2, 3), VC_INTS(4, 2, 1, 2), NULL, grouped),
                  VC_F32, VC_INTS(4, 2, 1), VALUES(34, 52, 90, 156, 602, 716, 850, 1012));
  }
}

static void one_attribute_serves_both_axes(void **state) {
  vc_ctx *c = *state;
  vc_tensor *input = counting_tensor(c, VC_F32, VC_INTS(1, 3, 3));
  vc_tensor *weight = tensor_of(c, VC_F32, VC_INTS(1, 1, 1, 1), VALUES(2));
  assert_tensor(c, vc_conv2d(c, input, weight, NULL, VC_INTS(2), VC_INTS(0), VC_INTS(1), 1), VC_F32,
                VC_INTS(1, 2, 2), VALUES(0, 4, 12, 16));
}

static void without_channels_only_the_bias_is_left(void **state) {
  vc_ctx *c = *state;
  vc_tensor *bias = tensor_of(c, VC_F32, VC_INTS(2), VALUES(10, 20));
  assert_tensor(c, convolve_counting(c, VC_INTS(0, 1, 2), VC_INTS(2, 0, 1, 1), bias, plain), VC_F32,
                VC_INTS(2, 1, 2), VALUES(10, 10, 20, 20));
}

static void huge_attributes_take_no_memory(void **state) {
  vc_ctx *c = *state;
  const int64_t huge = INT64_C(1) << 56;
  vc_tensor *input = tensor_of(c, VC_F32, VC_INTS(1, 1, 1), VALUES(5));
  vc_tensor *weight = tensor_of(c, VC_F32, VC_INTS(1, 1, 1, 1), VALUES(2));
  assert_tensor(c,
                vc_conv2d(c, input, weight, NULL, VC_INTS(huge), VC_INTS(huge), VC_INTS(huge), 1),
                VC_F32, VC_INTS(1, 3, 3), VALUES(0, 0, 0, 0, 10, 0, 0, 0, 0));
}

static void arguments_that_do_not_fit_are_rejected(void **state) {
  vc_ctx *c = *state;
  const struct {
    attributes how;
    const char *message;
  } cases[] = {
      {{{0, 1}, {0, 0}, {1, 1}, 1}, "stride must be from 1"},
      {{{1, 1}, {0, -1}, {1, 1}, 1}, "padding must be from 0"},
      {{{1, 1}, {INT64_MAX, 0}, {1, 1}, 1}, "padding must be from 0 to 2^56"},
      {{{1, 1}, {0, 0}, {1, 3}, 1}, "the dilated width of weight exceeds"},
      {{{1, 1}, {0, 0}, {1, 1}, 0}, "groups must be positive"},
      {{{1, 1}, {0, 0}, {1, 1}, 3}, "weight has 4 filters"},
      {{{1, 1}, {0, 0}, {1, 1}, 2}, "input has 2 channels, but weight and groups call for 4"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    convolve_counting(c, VC_INTS(2, 3, 3), VC_INTS(4, 2, 2, 2), NULL, cases[i].how);
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
  }
  convolve_counting(c, VC_INTS(2, 0, 3), VC_INTS(4, 2, 2, 2), NULL, padded);
  assert_error(c, VC_ERROR_ARGUMENT, "the height of input is 0");
  vc_tensor *bias = counting_tensor(c, VC_F32, VC_INTS(1));
  convolve_counting(c, VC_INTS(2, 3, 3), VC_INTS(4, 2, 2, 2), bias, plain);
  assert_error(c, VC_ERROR_ARGUMENT, "bias must have shape [4]");
}

static void check(vc_ctx *c, vc_ints input, vc_ints weight, attributes how, layout kind) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_scope_begin(c);
    vc_tensor *bias = laid_out(c, random_tensor(c, dtype, VC_INTS(weight.items[0]), 3), kind);
    problem p = {laid_out(c, random_tensor(c, dtype, input, 1), kind),
                 laid_out(c, random_tensor(c, dtype, weight, 2), kind),
                 kind == ROW_MAJOR ? NULL : bias, how};
    assert_cpu_matches_ref(c, convolve, &p, 16);
    vc_scope_end(c);
  }
}

static void every_width_matches_ref(void **state) {
  for (int64_t width = 1; width <= 67; width++)
    check(*state, VC_INTS(2, 3, width), VC_INTS(3, 2, 3, 3), padded, ROW_MAJOR);
}

static void every_attribute_matches_ref_on_any_strides(void **state) {
  const attributes cases[] = {
      {{1, 1}, {0, 0}, {1, 1}, 2},
      {{2, 3}, {1, 4}, {1, 1}, 2},
      {{1, 1}, {3, 19}, {2, 3}, 2},
      {{3, 2}, {0, 5}, {3, 2}, 2},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++)
    for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++)
      check(*state, VC_INTS(2, 4, 5, 19), VC_INTS(6, 2, 2, 3), cases[i], kind);
}

static void images_of_several_bands_match_ref(void **state) {
  const attributes cases[] = {padded,
                              {{1, 2}, {2, 1}, {2, 1}, 1},
                              {{1, 1}, {9, 0}, {9, 1}, 1},
                              {{2, 2}, {1, 1}, {1, 1}, 1}};
  const vc_ints inputs[] = {VC_INTS(1, 16, 16), VC_INTS(1, 17, 16), VC_INTS(1, 15, 37),
                            VC_INTS(1, 2, 257), VC_INTS(1, 2, 530)};
  for (int i = 0; i < VC_LENGTH(cases); i++)
    for (int j = 0; j < VC_LENGTH(inputs); j++)
      check(*state, inputs[j], VC_INTS(2, 1, 3, 3), cases[i], ROW_MAJOR);
}

static void deep_filters_and_threads_match_ref(void **state) {
  check(*state, VC_INTS(3, 15, 13, 12), VC_INTS(7, 15, 3, 3), padded, ROW_MAJOR);
  check(*state, VC_INTS(1, 29, 20, 21), VC_INTS(5, 29, 3, 3), plain, STEPPED);
}

static void padding_times_infinity_is_nan(void **state) {
  vc_ctx *c = *state;
  problem p = {tensor_of(c, VC_F32, VC_INTS(1, 1, 2), VALUES(1, 2)),
               tensor_of(c, VC_F32, VC_INTS(1, 1, 1, 1), VALUES(INFINITY)),
               NULL,
               {{1, 1}, {0, 1}, {1, 1}, 1}};
  assert_tensor(c, convolve(c, &p), VC_F32, VC_INTS(1, 1, 4), VALUES(NAN, INFINITY, INFINITY, NAN));
  assert_cpu_matches_ref(c, convolve, &p, 0);
}

static void grouped_convolution(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = convolve(c, &(problem){in[0], in[1], in[2], {{2, 1}, {1, 0}, {1, 2}, 2}});
}

static void the_rule_matches_a_loop(void **state) {
  vc_ctx *c = *state;
  const vc_ints inputs[] = {VC_INTS(3, 4, 5, 6), VC_INTS(3, 2, 4, 5, 6)};
  for (int i = 0; i < VC_LENGTH(inputs); i++)
    assert_rule_matches_loop(c, (vc_function){grouped_convolution, 3, 1, NULL},
                             VC_TENSORS(random_tensor(c, VC_F64, inputs[i], 1),
                                        random_tensor(c, VC_F64, VC_INTS(3, 10, 2, 3, 2), 2),
                                        random_tensor(c, VC_F64, VC_INTS(3, 10), 3)));
}

static void an_ensemble_of_none_has_the_shape_of_a_lane(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {vc_empty(c, VC_F32, VC_INTS(0, 4, 5, 6)),
                     vc_empty(c, VC_F32, VC_INTS(0, 10, 2, 3, 2)),
                     vc_empty(c, VC_F32, VC_INTS(0, 10))};
  vc_tensor *out;
  vc_vmap(c, (vc_function){grouped_convolution, 3, 1, NULL}, (vc_vmap_options){0}, in, &out);
  assert_tensor(c, out, VC_F32, VC_INTS(0, 10, 3, 4), NO_VALUES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(values_agree_with_numpy),
      context_test(one_attribute_serves_both_axes),
      context_test(without_channels_only_the_bias_is_left),
      context_test(huge_attributes_take_no_memory),
      context_test(arguments_that_do_not_fit_are_rejected),
      context_test(every_width_matches_ref),
      context_test(every_attribute_matches_ref_on_any_strides),
      context_test(images_of_several_bands_match_ref),
      context_test(deep_filters_and_threads_match_ref),
      context_test(padding_times_infinity_is_nan),
      context_test(the_rule_matches_a_loop),
      context_test(an_ensemble_of_none_has_the_shape_of_a_lane),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
