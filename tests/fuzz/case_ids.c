/* The ids of the built-in ops' cases. */
#include "fuzz/fuzz.h"
#include "subjects/derived/derived.h"
#include "tensor/context.h"
#include "verify/case/case_id.h"
#include "verify/runner/replay.h"

/* A case that is replayed has no more elements than this, and no attribute beyond the second. */
enum { MOST_ELEMENTS = 256, LARGEST_ATTRIBUTE = 16 };

typedef struct {
  vc_workspace space;
  vc_task task;
  vc_case parsed;
  char printed[VC_ID_SIZE];
} reading;

static bool parse_and_print(reading *r, const char *id, vc_error *error) {
  vc_unit unit;
  if (!vc_parse_case_id(id, &r->space, &r->task, &unit, &(vc_sample){0}, &r->parsed, error))
    return false;
  const vc_subject *subject = r->task.subject;
  vc_sample original = {0};
  REQUIRE(subject->describe(subject->self, unit.sample, unit.dtype, &original, error));
  vc_writer writer = VC_WRITER(r->printed);
  vc_put_case_id(&writer, unit, &original, &r->parsed);
  return true;
}

static bool is_within(vc_ints values, int64_t bound) {
  for (int i = 0; i < values.count; i++)
    if (values.items[i] < -bound || values.items[i] > bound)
      return false;
  return true;
}

static bool is_quick_to_run(const vc_batch *batch) {
  const vc_sample *sample = batch->sample;
  for (int i = 0; i < sample->attribute_count; i++)
    if (!is_within(vc_attribute_ints(&sample->attributes[i]), LARGEST_ATTRIBUTE))
      return false;
  for (int i = 0; i < sample->input_count; i++)
    if (!is_within(vc_input_shape(&sample->inputs[i]), MOST_ELEMENTS))
      return false;
  return is_within((vc_ints){batch->sizes, batch->level_count}, MOST_ELEMENTS) &&
         (vc_largest_lane(sample) + 1) * (vc_lane_total(batch) + 1) <= MOST_ELEMENTS;
}

static void try_id(const vc_subject *subject, const char *id) {
  reading r = {.task.subject = subject};
  vc_error error = {0};
  if (accepted(parse_and_print(&r, id, &error), &error)) {
    char first[VC_ID_SIZE];
    memcpy(first, r.printed, sizeof first);
    if (!parse_and_print(&r, first, &error))
      violated("%s: %s", first, error.message);
    require_same_text(first, r.printed);
    vc_failure result;
    if (is_quick_to_run(&r.parsed.batch))
      accepted(vc_replay_case(subject, id, NULL, &result, &error), &error);
  }
  vc_arena_free(&r.space.arena);
}

static void try_id_of_op(vc_ctx *c, vc_entry *entry, const char *id) {
  vc_op_host host;
  vc_op_subject op;
  vc_error error;
  vc_op_host_open(&host, c);
  vc_set_threads(c, 1);
  REQUIRE(vc_op_subject_init(&op, &host, entry, &error));
  vc_task task = {.suite = vc_case_id_suite(id)};
  vc_derived_subject derived;
  vc_derive_subject(&task, &op, &derived);
  if (!task.inapplicable)
    try_id(task.subject, id);
  vc_op_host_close(&host);
}

/* Any op will do for an unknown name. Finding the nearest would take most of the time. */
static vc_entry *op_named(const vc_registry *registry, vc_substring name) {
  for (int i = 0; i < registry->count; i++)
    if (vc_substring_is(name, registry->entries[i]->signature.name))
      return registry->entries[i];
  return registry->entries[name.length % registry->count];
}

void fuzz_case_id(fuzz_input input) {
  vc_ctx *c = shared_context();
  char *id = input.text;
  id[strcspn(id, "\n")] = '\0';
  try_id_of_op(c, op_named(c->registry, (vc_substring){id, (int)vc_case_id_name_length(id)}), id);
}
