/* OpenBLAS has state for the whole process, from which contexts must be shielded. */
#include <pthread.h>

#include "base/common.h"
#include "support/testing.h"

enum { ORDER = 512, ROUNDS = 10 };

typedef struct {
  int threads;
  int wrong_rounds;
} solver;

static void *solve_and_multiply_back(void *user) {
  solver *s = user;
  vc_ctx *c = vc_ctx_create();
  vc_set_threads(c, s->threads);
  vc_tensor *a = random_tensor(c, VC_F64, VC_INTS(ORDER, ORDER), 1);
  vc_tensor *b = random_tensor(c, VC_F64, VC_INTS(ORDER, ORDER), 2);
  for (int round = 0; round < ROUNDS; round++) {
    vc_tensor *residual = vc_sub(c, vc_matmul(c, a, vc_solve(c, a, b)), b);
    double largest = vc_item(c, vc_amax(c, vc_abs(c, residual), VC_INTS(0, 1), false));
    s->wrong_rounds += vc_failed(c) || !(largest < 1e-6);
  }
  vc_ctx_destroy(c);
  return NULL;
}

static void contexts_with_different_numbers_of_threads_do_not_disturb_each_other(void **state) {
  solver solvers[] = {{.threads = 1}, {.threads = 2}, {.threads = 4}};
  pthread_t threads[VC_LENGTH(solvers)];
  for (int i = 0; i < VC_LENGTH(solvers); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, solve_and_multiply_back, &solvers[i]), 0);
  for (int i = 0; i < VC_LENGTH(solvers); i++)
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < VC_LENGTH(solvers); i++)
    assert_int_equal(solvers[i].wrong_rounds, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(contexts_with_different_numbers_of_threads_do_not_disturb_each_other),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
