/* cmocka, and what most tests of the runtime need. */
#ifndef VC_TESTS_TESTING_H
#define VC_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vmapcheck/vmapcheck.h>

/* A sanitizer makes each case many times as costly, so the long runs take a selection there. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED 1
#endif
#endif
#ifndef SANITIZED
#define SANITIZED 0
#endif

/* A test whose *state is a fresh context with guarded buffers. It fails if it leaves an error on
 * the context or a guard overwritten. */
#define context_test(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)
int open_context(void **state);
int close_context(void **state);

typedef struct {
  const double *items;
  int count;
} values;

#define VALUES(...) ((values){VC_PRIVATE_COUNTED(double, __VA_ARGS__)})
#define NO_VALUES ((values){NULL, 0})

vc_tensor *tensor_of(vc_ctx *c, vc_dtype dtype, vc_ints shape, values row_major);
/* 0, 1, 2 and so on, in row-major order. */
vc_tensor *counting_tensor(vc_ctx *c, vc_dtype dtype, vc_ints shape);
/* Floats between -2 and 2, integers from -9 to 9, or bools. */
vc_tensor *random_tensor(vc_ctx *c, vc_dtype dtype, vc_ints shape, uint64_t seed);

/* Floats may be off by 4 epsilon of the expected value. */
#define assert_tensor(c, actual, dtype, shape, expected)                                           \
  check_close(c, actual, tensor_of(c, dtype, shape, expected), 4, true, __FILE__, __LINE__)
/* The same dtype and shape, with values within `epsilons` epsilon of the largest finite expected
 * one. 0 demands equal values. NaN equals NaN. */
#define assert_close(c, actual, expected, epsilons)                                                \
  check_close(c, actual, expected, epsilons, false, __FILE__, __LINE__)
/* Takes the context's error, which must be of `kind` and contain `text`. */
#define assert_error(c, kind, text) check_error(c, kind, text, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* Holds `compute` on VC_CPU, with each instruction set that the machine has and with one thread and
 * three, against `compute` on VC_REF. */
typedef vc_tensor *compute_fn(vc_ctx *c, void *user);
#define assert_cpu_matches_ref(c, compute, user, epsilons)                                         \
  check_cpu_matches_ref(c, compute, user, epsilons, __FILE__, __LINE__)

void check_close(vc_ctx *c, vc_tensor *actual, vc_tensor *expected, double epsilons,
                 bool each_by_itself, const char *file, int line);
void check_error(vc_ctx *c, vc_error_kind kind, const char *text, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_cpu_matches_ref(vc_ctx *c, compute_fn *compute, void *user, double epsilons,
                           const char *file, int line);

#endif
