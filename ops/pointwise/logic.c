/* Logic on the bits of integers, and on whether elements are nonzero. */
#include "ops/pointwise/family.h"

static const char *const bitwise_samples[] = {VC_FEW_PAIR_SAMPLES("", ""), "[37], i32[]",
                                              "[3], f32[3] -> floating", NULL};

static const char *const logical_samples[] = {VC_FEW_PAIR_SAMPLES("", ""),
                                              "f32[] range(0.25, 0.5), i32[9] range(0, 1)", NULL};

#define BITWISE .dtypes = VC_NO_FLOATS, .flags = VC_OP_EXACT
#define LOGICAL(decomposition)                                                                     \
  VC_POINTWISE_COMPOSITE(decomposition, .typing = VC_TYPING_PREDICATE),                            \
      .dtypes = VC_ONLY_BOOL | VC_DTYPE_BIT(VC_I32) | VC_DTYPE_BIT(VC_F32), .flags = VC_OP_EXACT

static vc_tensor *truth_of(vc_ctx *c, const vc_call *call, int index) {
  return vc_as_dtype(c, vc_tensor_arg(call, index), VC_BOOL);
}

/* The logical op is the bitwise one on bools. */
#define CONNECTIVE_OPS(bitwise, logical, operation)                                                \
  static int64_t bitwise##_integer(const int64_t *x) { return x[0] operation x[1]; }               \
  VC_BINARY_OP(                                                                                    \
      bitwise,                                                                                     \
      VC_POINTWISE(VC_FORMULA_##bitwise, .integer = bitwise##_integer, .refuses = VC_FLOATS),      \
      BITWISE, .samples = bitwise_samples);                                                        \
  static void decompose_##logical(vc_ctx *c, const vc_call *call, vc_tensor **out) {               \
    vc_tensor *self = truth_of(c, call, 0);                                                        \
    out[0] = vc_##bitwise(c, self, truth_of(c, call, 1));                                          \
  }                                                                                                \
  VC_BINARY_OP(logical, LOGICAL(decompose_##logical), .samples = logical_samples)

CONNECTIVE_OPS(bitwise_and, logical_and, &);
CONNECTIVE_OPS(bitwise_or, logical_or, |);
CONNECTIVE_OPS(bitwise_xor, logical_xor, ^);

/* -1 has every bit set, and as a bool is true. */
static void decompose_bitwise_not(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  out[0] = vc_bitwise_xor(c, self, vc_constant_like(c, self, -1));
}

VC_UNARY_OP(bitwise_not, VC_POINTWISE_COMPOSITE(decompose_bitwise_not, .refuses = VC_FLOATS),
            BITWISE, .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), "f32[3] -> floating"));

static void decompose_logical_not(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  out[0] = vc_eq(c, self, vc_constant_like(c, self, 0));
}

VC_UNARY_OP(logical_not, LOGICAL(decompose_logical_not),
            .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), "[3] range(0, 0)"));
