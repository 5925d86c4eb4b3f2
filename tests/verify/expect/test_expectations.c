#include "verify/expect/expectations.h"

#include <stdio.h>

#include "base/common.h"
#include "support/testing.h"

enum { TODAY = 20270301 };

static const char *const op_names[] = {"vc::add", "vc::add.Scalar", "vc::addmm",
                                       "my::add", "a.b.vc:main",    NULL};

/* `expected` is part of the error, or else of the entries, each as "<suite:line:ops named>". */
static void assert_read(const char *text, const char *expected) {
  vc_expectations expectations;
  vc_error error;
  if (vc_parse_expectations(&expectations, "f", text, TODAY, &error) &&
      vc_resolve_expectations(&expectations, op_names, &error)) {
    vc_writer writer = VC_WRITER(error.message);
    for (int i = 0; i < expectations.count; i++) {
      const vc_expectation *entry = &expectations.items[i];
      vc_put(&writer, "<%s:%d:%d>", entry->suite->name, entry->line, entry->op_count);
    }
  }
  assert_contains(error.message, expected);
  vc_expectations_free(&expectations);
}

static void assert_under(const char *heading, const char *expected) {
  char text[128];
  snprintf(text, sizeof text, "# jvp\n%s\nxfail('addmm'),", heading);
  assert_read(text, expected);
}

static void a_heading_has_many_forms(void **state) {
  static const char *const forms[] = {
      "# vmapvjp",          "[vmapvjp]",        "vmapvjp:",    "vmapvjp",      "#test_vmapvjp",
      "## --- VMAPVJP ---", "# suite: vmapvjp", "# [vmapvjp]", "vmapvjp = []", "vmapvjp_fail = {}"};
  for (int i = 0; i < VC_LENGTH(forms); i++)
    assert_under(forms[i], "<vmapvjp:3:1>");
  assert_read("skip('addmm')", "<vmap_exhaustive:1:1>");
}

static void a_comment_leaves_the_suite_as_it_is(void **state) {
  static const char *const comments[] = {"#",
                                         "# TODO",
                                         "# TODO: fix",
                                         "# see bug 12",
                                         "# vjp is flaky here",
                                         "# vmapvjp failures",
                                         "# grad: wrong at 0",
                                         "# vjp (see above)",
                                         "# vmap",
                                         "# grid",
                                         "# test_sort",
                                         "# test_vmapvjp_sort_cpu_float32",
                                         "# Suite: the slow ones",
                                         "# index_put",
                                         "# grad is wrong here",
                                         "# jvp: wrong at 0",
                                         "# vmap: slow",
                                         "# xfail('vjp'),",
                                         "vmap_fail = []",
                                         "KNOWN = []"};
  for (int i = 0; i < VC_LENGTH(comments); i++)
    assert_under(comments[i], "<jvp:3:1>");
}

static void a_mistyped_heading_is_refused(void **state) {
  static const char *const typos[] = {"# vmap_exhastive", "# vmapvpj",        "[other]",
                                      "other:",           "# suite: other",   "# no_such_suite",
                                      "# vmapvjpvjp",     "decompositon = []"};
  for (int i = 0; i < VC_LENGTH(typos); i++)
    assert_under(typos[i], "f:2: unknown suite");
}

static void the_namespace_and_the_variant_may_be_left_out(void **state) {
  assert_read("xfail('add')", ":3>");
  assert_read("xfail('vc::add', None)", ":2>");
  assert_read("xfail('vc::add', '')", ":1>");
  assert_read("xfail('add', 'Scalar')", ":1>");
  assert_read("xfail('add.Scalar')", ":1>");
  assert_read("xfail('a.b.vc:main')", ":1>");
  assert_read("xfail('other.vc:main')", ":0>");
}

static void a_mistake_is_given_its_line_and_cause(void **state) {
  assert_read("\nxfail('ad')", "f:2: 'ad' matches no op; nearest: ");
  assert_read("xfail('add', 'scalar')", "f:1: 'add.scalar' matches no op; nearest: vc::add.Scalar");
  assert_read("xfail('no::add')", "matches no op");
  assert_read("xfial('add')", "f:1: expected xfail(...) or skip(...), found xfial(...)");
  assert_read("xfail('add',\n dtypes=['f33'])", "f:2: unknown dtype 'f33'");
  assert_read("xfail('add', kind='value')", "f:1: unknown kind 'value'; nearest: values");
  assert_read("xfail('add', axes=['layout'])", "f:1: unknown axis 'layout'; nearest: layouts");
  assert_read("xfail('add', axes=[])", "f:1: axes is empty");
  assert_read("skip('add', kind='crash')", "f:1: a skip runs no case");
  assert_read("xfail('add', dtypes=[])", "f:1: dtypes is empty");
  assert_read("xfail('add', device_type=0)", "f:1: device_type must be a string");
}

static void an_entry_applies_to_its_dtypes_device_and_days(void **state) {
  static const struct {
    const char *arguments;
    bool in_f32, in_f64;
  } cases[] = {
      {"", true, true},
      {"dtypes=['f32']", true, false},
      {"dtypes=('float64', torch.complex32)", false, true},
      {"dtypes=torch.double", false, true},
      {"device_type='cpu'", true, true},
      {"device_type='cuda'", false, false},
      {"device_type=('cuda', 'cpu')", true, true},
      {"until='2027-03-01'", true, true},
      {"until='2027-02-28'", false, false},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    char text[128];
    snprintf(text, sizeof text, "xfail('add', %s)", cases[i].arguments);
    vc_expectations expectations;
    vc_error error;
    assert_true(vc_parse_expectations(&expectations, "f", text, TODAY, &error));
    vc_task task = {.subject = &(vc_subject){.name = "vc::add"},
                    .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE]};
    assert_true(vc_attach_expectations(&expectations, &task, 1, &error));
    assert_int_equal(vc_find_xfail(&task, VC_DTYPE_BIT(VC_F32)) != NULL, cases[i].in_f32);
    assert_int_equal(vc_find_xfail(&task, VC_DTYPE_BIT(VC_F64)) != NULL, cases[i].in_f64);
    assert_null(vc_find_skip(&task, VC_DTYPE_BIT(VC_F32)));
    vc_expectations_free(&expectations);
  }
}

static void a_task_gets_its_entries_once_each_in_the_order_of_the_file(void **state) {
  static const char text[] = "skip('add')\nskip('vc::add.Scalar')\nskip('addmm')\nskip('vc::add')\n"
                             "skip('my::add')\nskip('add.Scalar')\nskip('add')\n";
  static const char *const cases[][2] = {
      {"vc::add.Scalar", "12467"}, {"vc::add", "147"}, {"my::add", "157"}, {"vc::neg", ""}};
  vc_expectations expectations;
  vc_error error;
  assert_true(vc_parse_expectations(&expectations, "f", text, TODAY, &error));
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    char lines[16];
    vc_writer writer = VC_WRITER(lines);
    vc_task task = {.subject = &(vc_subject){.name = cases[i][0]},
                    .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE]};
    assert_true(vc_attach_expectations(&expectations, &task, 1, &error));
    for (const vc_excuse *excuse = task.excuses; excuse; excuse = excuse->next)
      vc_put_int(&writer, excuse->entry->line);
    assert_string_equal(lines, cases[i][1]);
  }
  vc_expectations_free(&expectations);
}

static void an_entry_covers_what_python_derives_from_a_function(void **state) {
  static const struct {
    const char *arguments, *name;
    bool applies;
  } cases[] = {
      {"'f'", "vjp of vmap of f on examples[1]", true},
      {"'op'", "jvp of my::op.out on call 2", true},
      {"'my::op', ''", "my::op on examples[0]", true},
      {"'my::op', ''", "vjp of my::op.out", false},
      {"'vjp of f'", "vjp of f on examples[0]", true},
      {"'vjp of f'", "f", false},
      {"'vjp of f'", "jvp of vjp of f", false},
      {"'f on examples[0]'", "f on examples[1]", false},
      {"'nn.pad', 'reflect'", "nn.pad.reflect", true},
      {"'nn.pad'", "nn.padded", false},
      {"'squares'", "sum of squares", false},
      {"'sum of squares'", "hessian of sum of squares", true},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_phrase text = vc_spell("xfail(%s)", cases[i].arguments);
    vc_expectations expectations;
    vc_error error;
    assert_true(vc_parse_expectations(&expectations, "f", text.text, TODAY, &error));
    vc_task task = {.subject = &(vc_subject){.name = cases[i].name},
                    .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE]};
    assert_true(vc_attach_expectations(&expectations, &task, 1, &error));
    if ((task.excuses != NULL) != cases[i].applies)
      fail_msg("%s, for %s", text.text, cases[i].name);
    vc_expectations_free(&expectations);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_task_gets_its_entries_once_each_in_the_order_of_the_file),
      cmocka_unit_test(an_entry_covers_what_python_derives_from_a_function),
      cmocka_unit_test(a_heading_has_many_forms),
      cmocka_unit_test(a_comment_leaves_the_suite_as_it_is),
      cmocka_unit_test(a_mistyped_heading_is_refused),
      cmocka_unit_test(the_namespace_and_the_variant_may_be_left_out),
      cmocka_unit_test(a_mistake_is_given_its_line_and_cause),
      cmocka_unit_test(an_entry_applies_to_its_dtypes_device_and_days),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
