/* A configuration, and the records that it selects among. */
#include "fuzz/fuzz.h"
#include "verify/select/records.h"

static void choose(const vc_symbols *list) {
  REQUIRE(vc_choose(list, VC_UNSHUFFLED) && vc_choose(list, 7));
  for (int i = 0; i < list->count; i++) {
    const vc_candidate *candidate = list->items[i].object;
    const char *id = vc_candidate_id(candidate);
    REQUIRE(*id && !strpbrk(id, "\r\n"));
    REQUIRE(candidate->is_taken || candidate->is_invalid || !candidate->criteria->all);
  }
}

void fuzz_selection(fuzz_input input) {
  vc_text_file file = lines_of(split_off_part(input.text));
  vc_selection_config config;
  vc_records records = {0};
  vc_error error = {0};
  if (accepted(vc_parse_selection_config(&config, input.text, "input", "smoke", &error) &&
                   vc_read_records(&file, &config, &records, &error),
               &error))
    choose(&records.list);
  vc_records_free(&records);
  vc_selection_config_free(&config);
}
