/* Suggestions from the JSON of a run. */
#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"
#include "verify/report/proposals.h"

/* Comparing each failure with each op would take many seconds. Every tenth op has a variant. */
static void variants_are_told_apart_among_many_ops(void **state) {
  enum { OPS = 10000 };
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fputs("{\"results\": [{}", stream);
  for (int i = 0; i < OPS; i++)
    fprintf(stream, ", {\"op\": \"t::f%d\"}, {\"op\": \"t::f%d%s\"}", i, i, i % 10 ? "" : ".v");
  fputs("], \"failures\": [", stream);
  for (int i = 0; i < OPS; i++)
    fprintf(stream,
            "%s{\"op\": \"t::f%d\", \"suite\": \"vjp\", \"kind\": \"values\", \"dtypes\": []}",
            i ? ", " : "", i);
  fputs("]}", stream);
  assert_int_equal(fclose(stream), 0);

  vc_proposals proposals = {0};
  vc_error error;
  assert_true(vc_propose_for_json(&proposals, "run.json", text, &(bool){false}, &error));
  assert_int_equal(proposals.count, OPS);
  for (int i = 0; i < OPS; i++)
    assert_int_equal(proposals.items[i].has_other_variants, i % 10 == 0);
  vc_proposals_free(&proposals);
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(variants_are_told_apart_among_many_ops)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
