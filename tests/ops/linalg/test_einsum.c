#include "base/common.h"
#include "support/testing.h"

static void a_bad_equation_is_explained(void **state) {
  static const char *const cases[][2] = {
      {"ij", "is for 1 operands, but there are 2"},
      {"i,j", "1 labels for operand 0, whose rank is 2"},
      {"ij,...jk", "2 labels for operand 1, whose rank is 1"},
      {"ij,i", "'i' stands for extents of both 2 and 3"},
      {"ii,j", "'i' stands for extents of both 2 and 3"},
      {"...j,...", "'...' stands for extents of both 2 and 3"},
      {"i1,j", "goes on with '1,j'"},
      {"...i...,j", "goes on with '...,j'"},
      {"ij,j-", "goes on with '-'"},
      {"ij,j->k", "a label that no operand has"},
      {"ij,j->ii", "repeats a label"},
      {"ij,j->i,j", "more than one output"},
      {"abcdefghijklm,j", "more than 12 labels"},
  };
  vc_ctx *c = *state;
  vc_tensor *matrix = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *vector = counting_tensor(c, VC_F32, VC_INTS(3));
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_einsum(c, cases[i][0], VC_TENSORS(matrix, vector));
    assert_error(c, VC_ERROR_ARGUMENT, cases[i][1]);
  }
}

static void an_ellipsis_that_the_output_lacks_is_summed(void **state) {
  vc_ctx *c = *state;
  vc_tensor *matrix = tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6));
  assert_tensor(c, vc_einsum(c, "...i->i", VC_TENSORS(matrix)), VC_F32, VC_INTS(3),
                VALUES(5, 7, 9));
}

static void a_label_may_join_three_operands(void **state) {
  vc_ctx *c = *state;
  vc_tensor *vector = tensor_of(c, VC_I64, VC_INTS(2), VALUES(2, 3));
  assert_true(vc_item(c, vc_einsum(c, "i,i,i", VC_TENSORS(vector, vector, vector))) == 35);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_bad_equation_is_explained),
      context_test(an_ellipsis_that_the_output_lacks_is_summed),
      context_test(a_label_may_join_three_operands),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
