#include "support/command.h"

static void assert_fact(const char *plugin, const char *op, const char *fact, const char *text) {
  command *run = run_vmapcheck("ops", "--json", "--plugin", plugin, op);
  assert_status(run, 0);
  assert_string_equal(json_string_value(json_object_get(json_at(run, "ops.0"), fact)), text);
}

static void an_op_is_listed_with_its_schema_dtypes_and_rules(void **state) {
  assert_string_equal(run_vmapcheck("ops", "cumsum")->out,
                      "vc::cumsum(Tensor self, Axis dim) -> Tensor\n"
                      "  dtypes     bool i8 i32 i64 f32 f64\n"
                      "  batching   vc_rule_along_axis\n"
                      "  derivative vc_jvp_linear\n"
                      "1 op\n");
}

static void each_way_of_batching_is_named(void **state) {
  const char *plugin = TEST_PLUGIN("statuses");
  assert_fact(plugin, "status::rule", "batching", "vc_rule_pointwise");
  assert_fact(plugin, "status::partial", "batching", "own rule");
  assert_fact(plugin, "status::composite", "batching", "decomposition");
  assert_fact(plugin, "status::fallback", "batching", "fallback");
  assert_fact(plugin, "status::unbatchable", "batching", "unbatchable");
  assert_fact(plugin, "arange", "batching", "takes no tensors");
}

static void each_kind_of_derivative_is_named(void **state) {
  const char *plugin = TEST_PLUGIN("derivative_statuses");
  assert_fact(plugin, "slope::rule", "derivative", "own rule");
  assert_fact(plugin, "slope::backward", "derivative", "vc_jvp_linear");
  assert_fact(plugin, "slope::composite", "derivative", "decomposition");
  assert_fact(plugin, "slope::helper", "derivative", "none");
  assert_fact(plugin, "argmax", "derivative", "not differentiable");
  assert_fact(plugin, "add_", "derivative", "not differentiable");
}

static void ops_come_in_order_of_name(void **state) {
  command *run = run_vmapcheck("ops", "--json", "--plugin", DEMO_PLUGIN, "demo::*");
  assert_string_equal(json_text_at(run, "ops.0.name"), "demo::center");
  assert_string_equal(json_text_at(run, "ops.1.name"), "demo::diff");
}

static void a_request_that_makes_no_sense_is_refused(void **state) {
  assert_status(run_vmapcheck("ops", "cumsun"), 2);
  assert_status(run_vmapcheck("ops", "--json", "--markdown"), 2);
  assert_status(run_vmapcheck("ops", (VC_SOURCE_DIR "/examples/attend.vc")), 2);
}

static void an_op_that_crashes_on_a_sample_is_named(void **state) {
  command *run = run_vmapcheck("ops", "--plugin", TEST_PLUGIN("crashing_call"), "neg", "call");
  assert_status(run, 2);
  assert_contains(run->err, "crashing::call crashes as its samples are tried");
  assert_contains(run->err, "killed by signal 11");
}

static void the_library_has_what_a_model_needs(void **state) {
  assert_true(json_array_size(json_at(run_vmapcheck("ops", "--json"), "ops")) >= 150);
  assert_status(
      run_vmapcheck(
          "ops",
          /* Pointwise */
          "abs", "neg", "sign", "reciprocal", "square", "sqrt", "rsqrt", "exp", "exp2", "expm1",
          "log", "log2", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
          "tanh", "erf", "sigmoid", "relu", "gelu", "silu", "softplus", "floor", "ceil", "round",
          "trunc", "isnan", "isfinite", "nan_to_num", "to", "add", "sub", "mul", "div",
          "floor_divide", "remainder", "pow", "maximum", "minimum", "atan2", "logaddexp", "eq",
          "ne", "lt", "le", "gt", "ge", "logical_and", "logical_or", "logical_xor", "logical_not",
          "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not", "where", "clamp", "lerp",
          "addcmul", "masked_fill",
          /* Reductions */
          "sum", "mean", "prod", "amax", "amin", "any", "all", "var", "std", "logsumexp",
          "vector_norm", "count_nonzero", "argmax", "argmin", "max", "min", "cumsum", "cumprod",
          "cummax", "sort", "argsort", "topk", "searchsorted", "softmax", "log_softmax",
          /* Shape */
          "reshape", "permute", "transpose", "movedim", "squeeze", "unsqueeze", "expand", "slice",
          "select", "diagonal", "unfold", "flip", "roll", "repeat", "cat", "stack", "split", "pad",
          "triu", "tril", "diag_embed", "block_diag", "clone", "zeros_like", "full", "arange",
          "eye",
          /* Indexing */
          "gather", "index_select", "index", "scatter", "scatter_add", "scatter_reduce",
          "index_add", "index_put", "index_fill", "slice_scatter", "embedding", "one_hot",
          /* Linear algebra */
          "dot", "mv", "mm", "bmm", "matmul", "addmm", "outer", "cross", "trace", "einsum", "solve",
          "solve_triangular", "cholesky", "inv", "det", "slogdet", "qr", "eigh", "svd",
          /* Networks */
          "linear", "conv1d", "conv2d", "conv_transpose2d", "max_pool2d", "avg_pool2d",
          "layer_norm", "group_norm", "batch_norm", "cross_entropy", "nll_loss", "mse_loss",
          "scaled_dot_product_attention",
          /* In place */
          "add_", "mul_", "copy_", "masked_fill_", "index_put_",
          /* Random */
          "split_key", "rand", "randn", "bernoulli", "dropout", "randperm",
          /* Shapes that depend on data */
          "nonzero", "masked_select", "unique"),
      0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_op_is_listed_with_its_schema_dtypes_and_rules),
      cmocka_unit_test(each_way_of_batching_is_named),
      cmocka_unit_test(each_kind_of_derivative_is_named),
      cmocka_unit_test(ops_come_in_order_of_name),
      cmocka_unit_test(a_request_that_makes_no_sense_is_refused),
      cmocka_unit_test(an_op_that_crashes_on_a_sample_is_named),
      cmocka_unit_test(the_library_has_what_a_model_needs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
