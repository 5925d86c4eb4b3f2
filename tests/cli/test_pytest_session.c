/* suggest --json, on all that pytest prints in a session. */
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

static const char session[] =
    "==== test session starts ====\n"
    "collected 7 items\n"
    "\n"
    "test_ops.py FF.FFsx    [100%]\n"
    "\n"
    "==== FAILURES ====\n"
    "____ TestOpsCPU.test_vjp_image_blur_box_cpu_float32 ____\n"
    "E   AssertionError: Tensor-likes are not close!\n"
    "==== short test summary info ====\n"
    "FAILED test_ops.py::TestOpsCPU::test_vjp_tilt_cpu_float32 - RuntimeError: no rule\n"
    "FAILED test_ops.py::TestOpsCPU::test_vjp_image_blur_box_cpu_float32 - AssertionError\n"
    "PASSED test_ops.py::TestOpsCUDA::test_vjp_tilt_cuda_float32\n"
    "FAILED test_ops.py::TestOpsCUDA::test_vjp_image_blur_box_cuda_float32 - AssertionError\n"
    "FAILED test_ops.py::TestOpsCUDA::test_vmap_exhaustive_tilt_cuda_float32 - RuntimeError\n"
    "XFAIL test_ops.py::TestOpsCPU::test_vmap_exhaustive_image_blur_cpu_float32\n"
    "==== 4 failed, 1 passed, 1 skipped, 1 xfailed in 0.31s ====\n";

static json_t *suggestion(const char *suite, const char *op, const char *variant,
                          const char *device) {
  return json_pack("{ss ss ss ss?}", "suite", suite, "op", op, "variant", variant, "device_type",
                   device);
}

static void a_session_gives_its_failures_sorted_and_merged_across_devices(void **state) {
  static const char ops[] = "image.blur\ntilt\n";
  put_file("ops", ops, strlen(ops));
  put_file("log", session, strlen(session));
  command *run = run_vmapcheck("suggest", "log", "--ops", "ops", "--json");
  assert_status(run, 0);
  json_t *expected = json_pack("[ooo]", suggestion("vjp", "image.blur", "box", NULL),
                               suggestion("vjp", "tilt", "", "cpu"),
                               suggestion("vmap_exhaustive", "tilt", "", "cuda"));
  assert_true(json_equal(json_at(run, "suggestions"), expected));
  assert_int_equal(json_int_at(run, "unplaced"), 0);
  json_decref(expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_session_gives_its_failures_sorted_and_merged_across_devices),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
