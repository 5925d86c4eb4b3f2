/* Vectors written out, in a test whose context is `c`. */
#ifndef VC_TESTS_OPS_VECTORS_H
#define VC_TESTS_OPS_VECTORS_H

#include "support/testing.h"

#define VECTOR(dtype, ...)                                                                         \
  tensor_of(c, dtype, VC_INTS(VALUES(__VA_ARGS__).count), VALUES(__VA_ARGS__))
#define assert_vector(actual, dtype, ...)                                                          \
  assert_tensor(c, actual, dtype, VC_INTS(VALUES(__VA_ARGS__).count), VALUES(__VA_ARGS__))

#endif
