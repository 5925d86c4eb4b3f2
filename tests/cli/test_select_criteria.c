/* `select --from` with a configuration as TOSA writes them: several ops, several named criteria,
 * and keys that are meant for its generator. */
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

static const char configuration[] =
    "{\"blur\": {\"group\": \"image\", \"generation\": {\"standard\": {\"maximum\": 9}},\n"
    "          \"selection\": {\"default\": {\"maximum\": 1},\n"
    "                        \"nightly\": {\"permutes\": [], \"full_params\": [\"radius\"],\n"
    "                                    \"num_errorifs\": 2}}},\n"
    " \"tilt\": {\"selection\": {\"default\": {\"maximum\": 1}}}}\n";

#define RECORD(id, op, dtype, shape, rest)                                                         \
  "{\"id\": \"" id "\", \"op\": \"" op "\", \"dtype\": \"" dtype "\", \"shapes\": [" shape         \
  "], " rest "}\n"

/* clang-format off */
static const char records[] =
    RECORD("blur_first", "blur", "f32", "[4]", "\"args\": {\"radius\": 1}")
    RECORD("tilt_first", "tilt", "f32", "[4]", "\"args\": {\"angle\": 1}")
    RECORD("blur_wider", "blur", "f32", "[5]", "\"args\": {\"radius\": 2}")
    RECORD("blur_half", "blur", "f16", "[4]", "\"args\": {\"radius\": 1}")
    RECORD("blur_matrix", "blur", "f32", "[4, 4]", "\"args\": {\"radius\": 2}")
    RECORD("tilt_second", "tilt", "f32", "[5]", "\"args\": {\"angle\": 2}")
    RECORD("blur_bad_1", "blur", "f32", "[4]", "\"args\": {\"radius\": -1}, \"error\": \"Radius\"")
    RECORD("blur_bad_2", "blur", "f32", "[4]", "\"args\": {\"radius\": -2}, \"error\": \"Radius\"");
/* clang-format on */

static const char *selected_by(const char *criteria) {
  put_file("c.json", configuration, strlen(configuration));
  put_file("t.jsonl", records, strlen(records));
  command *run =
      run_vmapcheck("select", "--config=c.json", "--from=t.jsonl", "--criteria", criteria);
  assert_status(run, 0);
  return run->out;
}

static void each_op_has_a_bucket_for_each_rank_and_dtype(void **state) {
  assert_string_equal(selected_by("default"),
                      "blur_bad_1\nblur_first\nblur_half\nblur_matrix\ntilt_first\n");
}

static void named_criteria_replace_the_default_ones_of_every_op(void **state) {
  assert_string_equal(selected_by("nightly"),
                      "blur_bad_1\nblur_bad_2\nblur_first\nblur_wider\ntilt_first\ntilt_second\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(each_op_has_a_bucket_for_each_rank_and_dtype),
      folder_test(named_criteria_replace_the_default_ones_of_every_op),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
