/* Schemas, and what is written about them: samples and allow lists. */
#include "base/array.h"
#include "dispatch/schema/print.h"
#include "fuzz/fuzz.h"
#include "subjects/op/sample.h"
#include "tools/schemas/allow_list.h"
#include "tools/schemas/compare.h"
#include "verify/case/sample.h"

static const vc_reason *breaks(const vc_schema *older, const vc_schema *newer, vc_arena *arena) {
  const vc_reason *reasons = NULL;
  REQUIRE(vc_schema_compare(older, newer, arena, &reasons));
  for (const vc_reason *reason = reasons; reason; reason = reason->next)
    REQUIRE(*reason->text);
  return reasons;
}

static void require_prints_back(const vc_schema *schema, const char *text, vc_arena *arena) {
  const char *printed = vc_schema_print(schema, text, arena);
  vc_schema again;
  vc_error error;
  if (!vc_schema_parse(printed, arena, &again, &error))
    violated("'%s' does not parse: %s", printed, error.message);
  require_same_text(printed, vc_schema_print(&again, printed, arena));
  const vc_reason *reason = breaks(schema, &again, arena);
  if (reason || (reason = breaks(&again, schema, arena)))
    violated("'%s' does not stand in for itself: %s", printed, reason->text);
}

static bool parse_schema(const char *text, vc_arena *arena, vc_schema *schema) {
  vc_error error = {0};
  bool has_name = accepted(vc_schema_parse_name(text, schema, &error), &error);
  error = (vc_error){0};
  if (!accepted(vc_schema_parse(text, arena, schema, &error), &error))
    return false;
  REQUIRE(has_name);
  require_prints_back(schema, text, arena);
  return true;
}

/* An older schema and a newer one. */
void fuzz_schema(fuzz_input input) {
  const char *newer_text = split_off_part(input.text);
  vc_arena arena = {0};
  vc_schema older, newer;
  if (parse_schema(input.text, &arena, &older) && parse_schema(newer_text, &arena, &newer))
    breaks(&older, &newer, &arena);
  vc_arena_free(&arena);
}

/* An op's signature and a sample of it. */
void fuzz_sample(fuzz_input input) {
  const char *sample_text = split_off_part(input.text);
  vc_arena arena = {0};
  vc_signature signature;
  vc_sample sample = {0};
  vc_error error = {0};
  if (accepted(vc_signature_parse(input.text, &arena, &signature, &error) &&
                   vc_parse_sample(sample_text, &signature, VC_ALL_DTYPES, VC_F32, &arena, &sample,
                                   &error),
               &error)) {
    REQUIRE(sample.input_count <= VC_MAX_INPUTS);
    for (int i = 0; i < sample.input_count; i++)
      REQUIRE(!vc_shape_problem(vc_input_shape(&sample.inputs[i])));
    for (int i = 0; i < sample.attribute_count; i++)
      REQUIRE(*sample.attributes[i].name);
  }
  vc_arena_free(&arena);
}

static void search(vc_allow_list *list) {
  static const char line[] = "aten::sum.dim(Tensor self, int[1]? dim, bool keep=False) -> Tensor";
  const vc_schema_text schema = {"aten::sum", "aten::sum.dim", line, line};
  const vc_allowance *excuse = NULL, *skip = NULL;
  vc_error error = {0};
  if (!accepted(vc_find_excuse(list, &schema, &excuse, &error) &&
                    vc_find_dont_parse(list, line, &skip, &error),
                &error))
    return;
  REQUIRE(!excuse || (excuse->used && excuse->until >= FUZZ_TODAY));
  REQUIRE(!skip || (skip->used && skip->until >= FUZZ_TODAY));
}

void fuzz_allow_list(fuzz_input input) {
  vc_allow_list list;
  vc_error error = {0};
  if (accepted(vc_parse_allow_list(&list, "input", input.text, FUZZ_TODAY, &error), &error))
    search(&list);
  vc_allow_list_free(&list);
}
