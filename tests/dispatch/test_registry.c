/* Registering ops, finding them by name, and loading plugins. */
#include <stdio.h>

#include "support/command.h"
#include "support/ops.h"

static const vc_op twice_op = DOUBLING("test::twice(Tensor x) -> Tensor");

static void an_op_belongs_to_the_context_that_registered_it(void **state) {
  vc_ctx *c = *state;
  vc_ctx *other = vc_ctx_create();
  register_ops(other, &twice_op);
  assert_true(vc_item(other, apply_to(other, &twice_op, vc_constant(other, VC_I8, vc_int(3)))) ==
              6);
  vc_ctx_destroy(other);
  apply_to(c, &twice_op, vc_constant(c, VC_I8, vc_int(3)));
  assert_error(c, VC_ERROR_ARGUMENT, "not registered with this context");
}

static void a_name_may_be_shortened_while_it_is_unambiguous(void **state) {
  static const vc_op other_neg_op = DOUBLING("test::neg(Tensor x) -> Tensor");
  vc_ctx *c = *state;
  assert_ptr_equal(vc_find_op(c, "max"), vc_find_op(c, "vc::max.dim"));
  assert_ptr_equal(vc_find_op(c, "add"), vc_find_op(c, "vc::add"));
  assert_ptr_not_equal(vc_find_op(c, "add"), vc_find_op(c, "add.Scalar"));
  register_ops(c, &other_neg_op);
  assert_ptr_equal(vc_find_op(c, "test::neg"), &other_neg_op);
  assert_null(vc_find_op(c, "neg"));
  assert_error(c, VC_ERROR_ARGUMENT, "'neg' could be vc::neg or test::neg");
}

static void an_unknown_name_gets_the_nearest(void **state) {
  assert_null(vc_find_op(*state, "sofmax"));
  assert_error(*state, VC_ERROR_ARGUMENT, "vc::softmax");
  assert_null(vc_find_op(*state, NULL));
  assert_error(*state, VC_ERROR_ARGUMENT, "unknown op");
}

static void one_bad_descriptor_keeps_the_whole_table_out(void **state) {
  static const struct {
    vc_op op;
    const char *message;
  } cases[] = {
      {DOUBLING(NULL), "an op has no schema"},
      {DOUBLING("test::f(Tensr x) -> Tensor"), "in the schema \"test::f(Tensr x) -> Tensor\""},
      {DOUBLING("vc::neg(Tensor x) -> Tensor"), "vc::neg is already registered"},
      {DOUBLING("test::twice(Tensor y) -> Tensor"), "test::twice is already registered"},
      {DOUBLING("test::f(Tensor x) -> Tensor", .dtypes = VC_DTYPE_BIT(VC_F16)), "lists a dtype"},
      {{.schema = "test::f(Tensor x) -> Tensor"}, "neither a kernel nor a decomposition"},
      {{.schema = "test::f(Tensor x) -> Tensor", .kernel = twice}, "needs an infer function"},
      {{.schema = "test::f(Tensor x) -> Tensor[]", .decompose = twice}, "how many tensors"},
  };
  vc_ctx *c = *state;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    register_ops(c, &twice_op, &cases[i].op);
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
    apply_to(c, &twice_op, vc_arange(c, 2, VC_F32));
    assert_error(c, VC_ERROR_ARGUMENT, "not registered");
  }
}

static void a_table_must_say_how_it_was_built(void **state) {
  vc_register(*state, NULL);
  assert_error(*state, VC_ERROR_ARGUMENT, "the plugin table is NULL");
  vc_register(*state, &(vc_plugin){.abi_version = 0});
  assert_error(*state, VC_ERROR_ARGUMENT, "ABI version 0");
  vc_register(*state, &(vc_plugin){.abi_version = VC_ABI_VERSION});
  assert_error(*state, VC_ERROR_ARGUMENT, "make it with VC_PLUGIN");
  vc_plugin table = VC_PLUGIN_TABLE(.ops = NULL);
  table.plugin_size = offsetof(vc_plugin, derivatives);
  vc_register(*state, &table);
  assert_error(*state, VC_ERROR_ARGUMENT, "make it with VC_PLUGIN");
}

static void fields_beyond_an_older_descriptor_are_not_read(void **state) {
  static const vc_op old_op = DOUBLING("test::old(Tensor x) -> Tensor", .rule = vc_rule_pointwise);
  vc_ctx *c = *state;
  vc_plugin table = VC_PLUGIN_TABLE(.ops = VC_OPS(&old_op));
  table.op_size = offsetof(vc_op, rule);
  vc_register(c, &table);
  vmap_op(c, &old_op, vc_arange(c, 2, VC_F32));
  assert_int_equal(vc_fallback_uses(c, "old"), 1);
}

static void a_newer_plugin_is_taken_unless_it_uses_what_is_new(void **state) {
  vc_ctx *c = *state;
  static struct {
    vc_op known;
    const char *added;
  } op = {DOUBLING("test::new(Tensor x) -> Tensor"), "set"};
  struct {
    vc_plugin known;
    const char *added;
  } table = {VC_PLUGIN_TABLE(.ops = VC_OPS(&op.known)), "set"};
  table.known.plugin_size = sizeof table;
  table.known.op_size = sizeof op;
  vc_register(c, &table.known);
  assert_error(c, VC_ERROR_ARGUMENT, "the plugin table sets a field or flag of a later vmapcheck");
  table.added = NULL;
  vc_register(c, &table.known);
  assert_error(c, VC_ERROR_ARGUMENT, "test::new sets a field or flag of a later vmapcheck");
  op.added = NULL;
  op.known.flags = 1U << 15;
  vc_register(c, &table.known);
  assert_error(c, VC_ERROR_ARGUMENT, "test::new sets a field or flag of a later vmapcheck");
  op.known.flags = 0;
  vc_register(c, &table.known);
  assert_true(vc_item(c, apply_to(c, &op.known, vc_constant(c, VC_I8, vc_int(3)))) == 6);
}

static void rules_are_replaced_all_together_or_not_at_all(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 2, VC_F32);
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.rules = VC_RULES({"neg", vc_rule_fallback},
                                                               {"absent", vc_rule_fallback})));
  assert_error(c, VC_ERROR_ARGUMENT, "unknown op 'absent'");
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.rules = VC_RULES({"neg", NULL})));
  assert_error(c, VC_ERROR_ARGUMENT, "the rule for neg is NULL");
  vmap_op(c, vc_find_op(c, "neg"), x);
  assert_int_equal(vc_fallback_uses(c, NULL), 0);
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.rules = VC_RULES({"neg", vc_rule_fallback})));
  vmap_op(c, vc_find_op(c, "neg"), x);
  assert_int_equal(vc_fallback_uses(c, NULL), 1);
}

static void the_registry_grows(void **state) {
  enum { COUNT = 300 };
  static char schemas[COUNT][48];
  static vc_op ops[COUNT];
  vc_ctx *c = *state;
  for (int i = 0; i < COUNT; i++) {
    snprintf(schemas[i], sizeof schemas[i], "test::op%d(Tensor x) -> Tensor", i);
    ops[i] = (vc_op)DOUBLING(schemas[i]);
    register_ops(c, &ops[i]);
  }
  for (int i = 0; i < COUNT; i++)
    assert_true(vc_item(c, apply_to(c, &ops[i], vc_constant(c, VC_I32, vc_int(i)))) == 2 * i);
}

static void loading_a_plugin_twice_is_harmless(void **state) {
  vc_load_plugin(*state, DEMO_PLUGIN);
  vc_load_plugin(*state, DEMO_PLUGIN);
  assert_non_null(vc_find_op(*state, "demo::center"));
}

static void a_plugin_that_fails_to_load_leaves_nothing_behind(void **state) {
  vc_ctx *c = *state;
  vc_load_plugin(c, TEST_PLUGIN("bad_schema"));
  assert_error(c, VC_ERROR_ARGUMENT, "bad_schema.so: in the schema");
  assert_null(vc_find_op(c, "bad::sound"));
  assert_error(c, VC_ERROR_ARGUMENT, "unknown op");
  vc_load_plugin(c, TEST_PLUGIN("absent"));
  assert_error(c, VC_ERROR_RESOURCE, "absent.so");
  vc_load_plugin(c, NULL);
  assert_error(c, VC_ERROR_ARGUMENT, "NULL");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(an_op_belongs_to_the_context_that_registered_it),
      context_test(a_name_may_be_shortened_while_it_is_unambiguous),
      context_test(an_unknown_name_gets_the_nearest),
      context_test(one_bad_descriptor_keeps_the_whole_table_out),
      context_test(a_table_must_say_how_it_was_built),
      context_test(fields_beyond_an_older_descriptor_are_not_read),
      context_test(a_newer_plugin_is_taken_unless_it_uses_what_is_new),
      context_test(rules_are_replaced_all_together_or_not_at_all),
      context_test(the_registry_grows),
      context_test(loading_a_plugin_twice_is_harmless),
      context_test(a_plugin_that_fails_to_load_leaves_nothing_behind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
