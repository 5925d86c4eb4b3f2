/* libFuzzer's way in. It leaves arguments that begin with "--" to us. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
  const char *option;
  fuzz_target *run;
} targets[] = {
    {"--allow_list", fuzz_allow_list},
    {"--case_id", fuzz_case_id},
    {"--expectations", fuzz_expectations},
    {"--json_reports", fuzz_json_reports},
    {"--npy", fuzz_npy},
    {"--program", fuzz_program},
    {"--pytest_log", fuzz_pytest_log},
    {"--results", fuzz_results},
    {"--sample", fuzz_sample},
    {"--schema", fuzz_schema},
    {"--selection", fuzz_selection},
    {"--test_file", fuzz_test_file},
    {"--text_file", fuzz_text_file},
};

static fuzz_target *chosen;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
  for (int i = 0; i < VC_LENGTH(targets) && *argument_count > 1; i++)
    if (strcmp((*arguments)[1], targets[i].option) == 0)
      chosen = targets[i].run;
  if (chosen)
    return 0;
  fputs("the first argument must be one of:", stderr);
  for (int i = 0; i < VC_LENGTH(targets); i++)
    fprintf(stderr, " %s", targets[i].option);
  fputs("\n", stderr);
  exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  fuzz_input input = {(const char *)bytes, size, strndup((const char *)bytes, size)};
  REQUIRE(input.text);
  chosen(input);
  free(input.text);
  return 0;
}
