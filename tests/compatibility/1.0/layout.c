/* The layouts and constants that binaries of release 1.0 hold, where pointers have 64 bits. */
#include <vmapcheck/vmapcheck.h>

#define KEPT(condition) _Static_assert(condition, "this breaks binaries built for release 1.0")
#define AT(type, field, offset) KEPT(offsetof(type, field) == (offset))

KEPT(sizeof(vc_error) == 772);
AT(vc_error, kind, 0);
AT(vc_error, message, 4);

KEPT(sizeof(vc_array) == 208);
AT(vc_array, data, 0);
AT(vc_array, dtype, 8);
AT(vc_array, rank, 12);
AT(vc_array, shape, 16);
AT(vc_array, strides, 112);

KEPT(sizeof(vc_ints) == 16);
AT(vc_ints, items, 0);
AT(vc_ints, count, 8);

KEPT(sizeof(vc_tensors) == 16);
AT(vc_tensors, items, 0);
AT(vc_tensors, count, 8);

KEPT(sizeof(vc_value) == 24);
AT(vc_value, kind, 0);
AT(vc_value, integer, 8);
AT(vc_value, real, 8);
AT(vc_value, ints, 8);
AT(vc_value, text, 8);
AT(vc_value, tensor, 8);
AT(vc_value, tensors, 8);

KEPT(sizeof(vc_batched) == 16);
AT(vc_batched, value, 0);
AT(vc_batched, position, 8);

KEPT(sizeof(vc_function) == 24);
AT(vc_function, run, 0);
AT(vc_function, input_count, 8);
AT(vc_function, output_count, 12);
AT(vc_function, user, 16);

KEPT(sizeof(vc_vmap_options) == 24);
AT(vc_vmap_options, in_dims, 0);
AT(vc_vmap_options, out_dims, 8);
AT(vc_vmap_options, chunk_size, 16);

KEPT(sizeof(vc_rule_override) == 16);
AT(vc_rule_override, op, 0);
AT(vc_rule_override, rule, 8);

KEPT(sizeof(vc_derivative_override) == 24);
AT(vc_derivative_override, op, 0);
AT(vc_derivative_override, jvp, 8);
AT(vc_derivative_override, transpose, 16);

KEPT(sizeof(vc_indexed) == 16);
AT(vc_indexed, values, 0);
AT(vc_indexed, indices, 8);

KEPT(sizeof(vc_distinct) == 24);
AT(vc_distinct, values, 0);
AT(vc_distinct, inverse, 8);
AT(vc_distinct, counts, 16);

KEPT(sizeof(vc_signed_logarithm) == 16);
AT(vc_signed_logarithm, sign, 0);
AT(vc_signed_logarithm, logabsdet, 8);

KEPT(sizeof(vc_qr_factors) == 16);
AT(vc_qr_factors, q, 0);
AT(vc_qr_factors, r, 8);

KEPT(sizeof(vc_eigenpairs) == 16);
AT(vc_eigenpairs, eigenvalues, 0);
AT(vc_eigenpairs, eigenvectors, 8);

KEPT(sizeof(vc_svd_factors) == 24);
AT(vc_svd_factors, u, 0);
AT(vc_svd_factors, s, 8);
AT(vc_svd_factors, vh, 16);

AT(vc_op, schema, 0);
AT(vc_op, infer, 8);
AT(vc_op, kernel, 16);
AT(vc_op, decompose, 24);
AT(vc_op, reference, 32);
AT(vc_op, rule, 40);
AT(vc_op, samples, 48);
AT(vc_op, dtypes, 56);
AT(vc_op, flags, 60);
AT(vc_op, canonical, 64);
AT(vc_op, data, 72);
AT(vc_op, jvp, 80);
AT(vc_op, transpose, 88);

AT(vc_foreign_op, schema, 0);
AT(vc_foreign_op, samples, 8);
AT(vc_foreign_op, run, 16);
AT(vc_foreign_op, dtypes, 24);
AT(vc_foreign_op, flags, 28);
AT(vc_foreign_op, skip, 32);
AT(vc_foreign_op, data, 40);

AT(vc_plugin, abi_version, 0);
AT(vc_plugin, plugin_size, 4);
AT(vc_plugin, op_size, 6);
AT(vc_plugin, foreign_op_size, 8);
AT(vc_plugin, ops, 16);
AT(vc_plugin, rules, 24);
AT(vc_plugin, derivatives, 32);
AT(vc_plugin, foreign_ops, 40);

AT(vc_verify_options, suite, 0);
AT(vc_verify_options, profile, 8);
AT(vc_verify_options, seed, 16);
AT(vc_verify_options, workers, 24);
AT(vc_verify_options, timeout, 32);
AT(vc_verify_options, memory_limit, 40);

KEPT(VC_OK == 0 && VC_ERROR_ARGUMENT == 1 && VC_ERROR_DATA == 2 && VC_ERROR_NO_RULE == 3 &&
     VC_ERROR_UNBATCHABLE == 4 && VC_ERROR_RESOURCE == 5 && VC_ERROR_BAD_RULE == 6 &&
     VC_ERROR_NO_DERIVATIVE == 7);
KEPT(VC_BOOL == 0 && VC_I8 == 1 && VC_I32 == 2 && VC_I64 == 3 && VC_F32 == 4 && VC_F64 == 5 &&
     VC_U8 == 6 && VC_I16 == 7 && VC_U16 == 8 && VC_U32 == 9 && VC_U64 == 10 && VC_F16 == 11 &&
     VC_BF16 == 12 && VC_C64 == 13 && VC_C128 == 14);
KEPT(VC_VALUE_NONE == 0 && VC_VALUE_BOOL == 1 && VC_VALUE_INT == 2 && VC_VALUE_REAL == 3 &&
     VC_VALUE_INTS == 4 && VC_VALUE_TEXT == 5 && VC_VALUE_TENSOR == 6 && VC_VALUE_TENSORS == 7);
KEPT(VC_CPU == 0 && VC_REF == 1);
KEPT(VC_ISA_BASELINE == 0 && VC_ISA_AVX2 == 1 && VC_ISA_AVX512 == 2);
KEPT(VC_LOSS_NONE == 0 && VC_LOSS_MEAN == 1 && VC_LOSS_SUM == 2);
KEPT(VC_REPORT_CASES == 0 && VC_REPORT_PASSED == 1 && VC_REPORT_FAILED == 2 &&
     VC_REPORT_SKIPPED == 3 && VC_REPORT_FAILURES == 4);
KEPT(VC_OP_EXACT == 1 && VC_OP_MAY_COPY == 2 && VC_OP_SURROGATE_DERIVATIVE == 4);
KEPT(VC_FOREIGN_NO_NEGATIVE_STRIDES == 0x10000 && VC_FOREIGN_FIXED_SHAPES == 0x20000);
KEPT(VC_ABI_VERSION == 1 && VC_UNBATCHED + 1 == -2147483647);
