/* suggest, on what pytest prints. */
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define FAILED(name) "FAILED test/test_ops.py::TestOps::test_" name "\n"

static command *suggest(const char *log) {
  static const char ops[] =
      "# known\nstd\nstd_mean\n'linalg.inv',\nlinalg.inv_ex\n__getitem__\nt\n";
  put_file("ops", ops, strlen(ops));
  put_file("log", log, strlen(log));
  command *run = run_vmapcheck("suggest", "log", "--ops", "ops");
  assert_status(run, 0);
  return run;
}

static void the_longest_suite_and_op_win(void **state) {
  assert_string_equal(
      suggest(FAILED("vmapvjp_has_batch_rule_t_cpu_float32")
                  FAILED("vjp_std_mean_unbiased_cpu_float32") FAILED("vjp_std_meanest_cpu_float32")
                      FAILED("vjp_linalg_inv_ex_cpu_float32") FAILED("vjp___getitem___cpu_float32"))
          ->out,
      "# vjp\n"
      "xfail('__getitem__', device_type='cpu'),\n"
      "xfail('linalg.inv_ex', device_type='cpu'),\n"
      "xfail('std', 'meanest', device_type='cpu'),\n"
      "xfail('std_mean', 'unbiased', device_type='cpu'),\n"
      "\n# vmapvjp_has_batch_rule\n"
      "xfail('t', device_type='cpu'),\n");
}

static void a_failure_is_found_however_it_is_dressed(void **state) {
  static const char *const logs[] = {
      "\033[31mFAILED\033[0m a.py::\033[1mT::test_jvp_t_cpu_float32\033[0m - E: x.py::test_y",
      "[gw0] [ 10%] FAILED a.py::T::test_jvp_t_cpu_float32 \r\n",
      "[gw1][100%]FAILED[1.5s] a.py::T::test_jvp_t_cpu_float32",
      "FAILED [0.01s] C:\\My Tests\\test_a.py::T::test_jvp_t_cpu_float32",
      "2027-03-01T10:00:00Z a.py::T::test_jvp_t_cpu_float32 FAILED [0.0s] [ 5%]",
      FAILED("jvp_t_cpu_float32") FAILED("jvp_t_cpu_float32"),
      FAILED("jvp_t_cpu_float32[a b-1]") FAILED("jvp_t_cpu_float32@serial"),
      "ERROR a.py::T::test_jvp_std_cpu_float32 - FAILED\n" FAILED("jvp_t_cpu_float32"),
      "XFAIL a.py::T::test_jvp_std_cpu_float32 - once FAILED\n" FAILED("jvp_t_cpu_float32"),
  };
  for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
    command *run = suggest(logs[i]);
    assert_string_equal(run->out, "# jvp\nxfail('t', device_type='cpu'),\n");
    assert_string_equal(run->err, "");
  }
}

static void devices_and_dtypes_are_named_only_where_some_are_spared(void **state) {
  assert_string_equal(
      suggest(FAILED("jvp_t_cpu_float32") FAILED("jvp_t_cuda_float32") FAILED("jvp_t_cuda_int8")
                  FAILED("jvp_t_mps_float32") FAILED("jvp_std_cpu_complex64")
                      FAILED("jvp_std_cuda_complex64") FAILED("jvp_std_mean_cpu_float32")
                          FAILED("jvp_std_mean_cuda_bfloat16")
                              FAILED("jvp_std_mean_cuda_float8_e5m2") "FAILED "
                                                                      "a.py::TestOpsTPU::test_jvp_"
                                                                      "linalg_inv_tpu_float32")
          ->out,
      "# jvp\n"
      "xfail('linalg.inv', device_type='tpu'),\n"
      "xfail('std', dtypes=[torch.complex64]),\n"
      "xfail('std_mean', device_type='cpu'),\n"
      "xfail('std_mean', device_type='cuda', dtypes=[torch.bfloat16, torch.float8_e5m2]),\n"
      "xfail('t'),\n");
}

static void what_cannot_be_placed_is_counted_and_shown(void **state) {
  command *run = suggest(FAILED("jvp_tanh_cpu_float32") FAILED("other_t_cpu_float32")
                             FAILED("jvp_std_unbiased_float32") "FAILED a.py\n");
  assert_string_equal(run->out, "");
  assert_contains(run->err, "4 FAILED lines could not be placed");
  assert_contains(run->err, "log:1: the test is of no known op: FAILED test/");
  assert_contains(run->err, "log:2: the test is of no known suite");
  assert_contains(run->err, "log:3: the test's name does not end in a device and a dtype");
  run = run_vmapcheck("suggest", "log", "--json");
  assert_int_equal(json_int_at(run, "unplaced"), 3);
  assert_string_equal(json_text_at(run, "suggestions.0.op"), "tanh");
}

#define REFERENCE(name) (VC_SOURCE_DIR "/../shared/data/pytest-log/" name)

static void the_reference_log_gives_its_failures(void **state) {
  if (access(REFERENCE("result.txt"), R_OK) != 0) {
    print_message("%s is absent\n", REFERENCE("result.txt"));
    skip();
  }
  command *run =
      run_vmapcheck("suggest", REFERENCE("result.txt"), "--ops", REFERENCE("ops.txt"), "--json");
  json_t *expected = json_load_file(REFERENCE("expected.json"), 0, NULL);
  assert_true(json_equal(json_at(run, "suggestions"), expected));
  json_decref(expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_longest_suite_and_op_win),
      folder_test(a_failure_is_found_however_it_is_dressed),
      folder_test(devices_and_dtypes_are_named_only_where_some_are_spared),
      folder_test(what_cannot_be_placed_is_counted_and_shown),
      cmocka_unit_test(the_reference_log_gives_its_failures),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
