#include <string.h>

#include "subjects/op/stock_rule.h"
#include "support/command.h"
#include "support/folder.h"
#include "tensor/context.h"

#define SUGGEST "coverage", "--suggest", "--time", "0.0001", "--timeout", "60"
#define BARE "--plugin", TEST_PLUGIN("ruleless")

static void it_prints_the_line_to_paste_and_the_speed_up(void **state) {
  command *run = run_vmapcheck(SUGGEST, BARE, "bare::quick");
  assert_status(run, 0);
  assert_contains(run->out, "bare::quick: .rule = vc_rule_pointwise,\n");
  assert_contains(run->out, "at the default profile");
  assert_contains(run->out, "x over the fallback");
}

static void the_speed_up_is_measured(void **state) {
  command *run = run_vmapcheck(SUGGEST, BARE, "bare::slow", "--profile", "quick", "--json");
  /* It sleeps for 200 microseconds a call, and the fallback makes 64. */
  assert_true(json_real_value(json_at(run, "ops.0.baseline_us")) >= 64 * 200);
  assert_true(json_real_value(json_at(run, "ops.0.batched_us")) > 0);
  assert_true(json_real_value(json_at(run, "ops.0.speed_up")) > 1);
}

static void a_rule_that_covers_only_some_in_dims_is_called_partial(void **state) {
  command *run = run_vmapcheck(SUGGEST, BARE, "bare::rows");
  assert_contains(run->out, ".rule = vc_rule_fold_batch,");
  assert_contains(run->out, "it covers only some in-dims");
}

static void a_rule_that_is_wrong_or_proves_nothing_is_not_suggested(void **state) {
  static const char *const cases[][2] = {
      {"demo::total", ""},
      {"bare::fragile", ""},
      {"bare::empty", ""},
      {"bare::unsampled", "it has no samples"},
      {"vc::nonzero", "it cannot be batched"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = run_vmapcheck(SUGGEST, BARE, "--plugin", DEMO_PLUGIN, cases[i][0], "--json");
    assert_status(run, 0);
    assert_true(json_is_null(json_at(run, "ops.0.rule")));
    assert_contains(json_text_at(run, "ops.0.note"), cases[i][1]);
  }
}

static void an_op_that_has_a_rule_needs_none(void **state) {
  command *run = run_vmapcheck(SUGGEST, "vc::tanh");
  assert_status(run, 0);
  assert_contains(run->out, "no op here needs a rule");
}

static void options_that_do_not_apply_are_refused(void **state) {
  static const char *const cases[][3] = {
      {"--suggest", "--rank", "leave out --rank"},
      {"--suggest", "f.vc", "--suggest takes ops"},
      {"--suggest", "--profile=fast", "unknown profile 'fast'"},
      {"--rank", "--profile=quick", "--profile is for --suggest"},
      {"tanh", "--time=1", "--time is for --rank and --suggest"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = run_vmapcheck("coverage", cases[i][0], cases[i][1]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i][2]);
  }
}

static void every_stock_rule_in_the_header_is_tried(void **state) {
  static const char declaration[] = "VC_API vc_rule_fn ";
  char header[1 << 14];
  get_file(VC_SOURCE_DIR "/include/vmapcheck/rule.h", header, sizeof header);
  for (const char *at = strstr(header, declaration); at; at = strstr(at, declaration)) {
    at += strlen(declaration);
    size_t length = strcspn(at, ";");
    bool is_known = strncmp(at, "vc_rule_fallback", length) == 0;
    for (int i = 0; i < vc_stock_rule_count; i++)
      is_known = is_known || strncmp(at, vc_stock_rules[i].name, length) == 0;
    if (!is_known)
      fail_msg("%.*s is not tried", (int)length, at);
  }
}

static void assert_recovered(const vc_entry *entry, const char *profile) {
  const char *name = entry->signature.name;
  command *run =
      run_vmapcheck(SUGGEST, "--without-rule", name, name, "--profile", profile, "--json");
  assert_status(run, 0);
  /* The name may select variants too. */
  json_t *ops = json_at(run, "ops");
  for (size_t i = 0; i < json_array_size(ops); i++) {
    json_t *op = json_array_get(ops, i);
    if (strcmp(json_string_value(json_object_get(op, "name")), name) == 0 &&
        json_is_string(json_object_get(op, "rule")))
      return;
  }
  fail_msg("no stock rule was found for %s:\n%s", name, run->out);
}

/* The first op of each stock rule gets the default profile. With sanitizers, only those are run. */
static void every_built_in_op_that_uses_a_stock_rule_gets_one_back(void **state) {
  const vc_registry *registry = ((vc_ctx *)*state)->registry;
  int tried = 0;
  for (int k = 0; k < vc_stock_rule_count; k++) {
    int users = 0;
    for (int i = 0; i < registry->count && !vc_stock_rules[k].partial; i++) {
      if (registry->entries[i]->op.rule != vc_stock_rules[k].rule || (SANITIZED && users > 0))
        continue;
      assert_recovered(registry->entries[i], users++ == 0 && !SANITIZED ? "default" : "quick");
      tried++;
    }
  }
  assert_true(tried >= (SANITIZED ? 4 : 30));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_prints_the_line_to_paste_and_the_speed_up),
      cmocka_unit_test(the_speed_up_is_measured),
      cmocka_unit_test(a_rule_that_covers_only_some_in_dims_is_called_partial),
      cmocka_unit_test(a_rule_that_is_wrong_or_proves_nothing_is_not_suggested),
      cmocka_unit_test(an_op_that_has_a_rule_needs_none),
      cmocka_unit_test(options_that_do_not_apply_are_refused),
      cmocka_unit_test(every_stock_rule_in_the_header_is_tried),
      context_test(every_built_in_op_that_uses_a_stock_rule_gets_one_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
