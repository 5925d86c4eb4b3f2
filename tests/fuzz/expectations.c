/* Files of expectations, and the pytest logs that `suggest` makes them from. */
#include "verify/expect/expectations.h"

#include <stdlib.h>

#include "base/common.h"
#include "fuzz/fuzz.h"
#include "verify/expect/pytest_log.h"
#include "verify/report/proposals.h"

static void require_reads_back(const vc_proposals *proposals, const char *text) {
  vc_expectations read;
  vc_error error;
  if (!vc_parse_expectations(&read, "suggested", text, FUZZ_TODAY, &error))
    violated("%s\nin:\n%s", error.message, text);
  REQUIRE(read.count == proposals->count);
  for (int i = 0; i < read.count; i++) {
    const vc_expectation *entry = &read.items[i];
    const vc_proposal *proposal = &proposals->items[i];
    REQUIRE(entry->suite == proposal->suite && entry->skips == proposal->skips);
    REQUIRE(entry->scope.dtypes == proposal->dtypes);
    REQUIRE(!(proposal->kinds & ~entry->scope.kinds));
    REQUIRE(!proposal->dimensions || entry->scope.dimensions == proposal->dimensions);
    require_same_text(entry->op, proposal->op);
    require_same_text(entry->variant ? entry->variant : "", proposal->variant);
  }
  vc_expectations_free(&read);
}

void require_sound_proposals(vc_proposals *proposals) {
  vc_settle_proposals(proposals);
  capture output;
  vc_write_proposals(start_capture(&output), proposals);
  require_reads_back(proposals, end_capture(&output));
  free(output.text);
  vc_show_caveats(&(vc_terminal){.stream = start_capture(&output)}, proposals);
  require_printable(&output);
  free(require_json(vc_proposals_json(proposals)));
  vc_proposals_free(proposals);
}

void fuzz_expectations(fuzz_input input) {
  static const char *const names[] = {"vc::sort",   "vc::sort.values",  "vc::max.dim",
                                      "demo::sort", "model.vc:predict", NULL};
  vc_expectations read;
  vc_error error = {0};
  if (accepted(vc_parse_expectations(&read, "input", input.text, FUZZ_TODAY, &error) &&
                   vc_resolve_expectations(&read, names, &error),
               &error))
    for (const vc_expectation *entry = read.items; entry < read.items + read.count; entry++) {
      REQUIRE(entry->suite && entry->scope.dtypes && entry->scope.kinds &&
              entry->scope.dimensions && entry->line >= 1);
      REQUIRE(entry->has_expired == (entry->until < FUZZ_TODAY));
    }
  vc_expectations_free(&read);
}

void fuzz_pytest_log(fuzz_input input) {
  static const vc_substring ops[] = {
      {"sort", 4}, {"max", 3}, {"max_pool2d", 10}, {"linalg.svd", 10}};
  vc_text_file log = lines_of(input.text);
  vc_proposals proposals = {0};
  vc_error error = {0};
  bool is_log;
  accepted(vc_read_pytest_log(&proposals, &log, ops, VC_LENGTH(ops), &is_log, &error), &error);
  require_sound_proposals(&proposals);
}
