/* Runs the code in docs/derivatives.md. */
#include <dlfcn.h>

#include "support/page.h"

static snippet block(const char *fence, int index) {
  return block_of(VC_SOURCE_DIR "/docs/derivatives.md", fence, index);
}

static void the_function_gives_per_sample_gradients(void **state) {
  compile_library(block("```c\n", 0).text, "gradients.so");
  void *library = dlopen("./gradients.so", RTLD_NOW);
  assert_non_null(library);
  vc_tensor *(*per_sample_gradients)(vc_ctx *, vc_tensor *, vc_tensor *);
  *(void **)&per_sample_gradients = dlsym(library, "per_sample_gradients");
  vc_ctx *c = vc_ctx_create();
  vc_tensor *weights = tensor_of(c, VC_F32, VC_INTS(2), VALUES(1, 2));
  assert_tensor(c, per_sample_gradients(c, weights, counting_tensor(c, VC_F32, VC_INTS(3, 2))),
                VC_F32, VC_INTS(3, 2), VALUES(0, 4, 32, 48, 112, 140));
  vc_ctx_destroy(c);
  dlclose(library);
}

static void the_passes_print_what_is_shown(void **state) {
  snippet program = block("```vc\n", 0);
  put_file("loss.vc", program.text, strlen(program.text));
  command *run =
      run_vmapcheck("opt", "loss.vc", "--passes",
                    "grad(wrt=[w]), vmap(in_dims=[None, 0], batch_size=8), simplify, dce");
  assert_string_equal(run->out, block("```text\n", 0).text);
}

static void the_plugin_fails_only_for_want_of_batching_rules(void **state) {
  compile_library(block("```c\n", 1).text, "my.so");
  command *run = run_vmapcheck("verify", "--plugin", "./my.so", "--suite", "all", "my::*",
                               "--profile", "quick", "--json");
  json_t *failures = json_at(run, "failures");
  assert_int_equal(json_array_size(failures), 2 * 3);
  for (size_t i = 0; i < json_array_size(failures); i++)
    assert_contains(json_string_value(json_object_get(json_array_get(failures, i), "suite")),
                    "has_batch_rule");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(the_function_gives_per_sample_gradients),
      folder_test(the_passes_print_what_is_shown),
      folder_test(the_plugin_fails_only_for_want_of_batching_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
