#include "verify/case/case_id.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/print.h"

const char *vc_layout_name(vc_layout layout) {
  static const char *const names[VC_LAYOUT_COUNT] = {
      "plain", "permuted", "transposed", "stepped", "padded", "offset", "reversed", "broadcast"};
  return names[layout];
}

const char *vc_poison_name(vc_poison_kind kind) {
  static const char *const names[VC_POISON_KIND_COUNT] = {
      "none", "huge", "nan", "inf", "-inf", "zero", "negated", "-1", "-extent", "extent"};
  return names[kind];
}

const char *vc_masking_name(vc_masking masking) {
  static const char *const names[VC_MASK_COUNT] = {"none", "zero", "true"};
  return names[masking];
}

void vc_put_attribute_value(vc_writer *writer, const vc_attribute *attribute) {
  if (attribute->role == VC_ROLE_DTYPE && attribute->value.kind == VC_VALUE_INT &&
      (uint64_t)attribute->value.integer < VC_DTYPE_COUNT)
    vc_put(writer, "%s", vc_dtype_name((vc_dtype)attribute->value.integer));
  else
    vc_put_value(writer, attribute->value);
}

static void put_joined(vc_writer *writer, vc_ints items, const char *separator) {
  for (int i = 0; i < items.count; i++)
    vc_put(writer, "%s%" PRId64, i ? separator : "", items.items[i]);
}

static void put_changed_input(vc_writer *writer, int index, const vc_input *was,
                              const vc_input *input) {
  if (input->dtype == was->dtype && input->domain.extent == was->domain.extent &&
      vc_ints_equal(vc_input_shape(input), vc_input_shape(was)))
    return;
  vc_put(writer, "/x%d=%s:", index, vc_dtype_name(input->dtype));
  put_joined(writer, vc_input_shape(input), "x");
  if (input->domain.words & VC_DOMAIN_INDEX)
    vc_put(writer, ":%" PRId64, input->domain.extent);
}

static void put_changed_attribute(vc_writer *writer, const vc_attribute *was,
                                  const vc_attribute *attribute) {
  if (vc_values_equal(attribute->value, was->value))
    return;
  vc_put(writer, "/@%s=", attribute->name);
  if (vc_is_at_default(attribute))
    vc_put(writer, "default");
  else if (attribute->value.kind == VC_VALUE_REAL)
    vc_put_real(writer, attribute->value.real);
  else if (attribute->value.kind == VC_VALUE_TEXT)
    vc_put(writer, "%s", attribute->value.text);
  else if (attribute->value.kind == VC_VALUE_INTS)
    put_joined(writer, attribute->value.ints, ",");
  else
    vc_put(writer, "%" PRId64, attribute->value.integer);
}

static void put_batching(vc_writer *writer, const vc_case *tried) {
  const vc_batch *batch = &tried->batch;
  const vc_arrangement *arrangement = &tried->arrangement;
  vc_put(writer, "/in=");
  for (int level = 0; level < batch->level_count; level++) {
    vc_put(writer, "%s", level ? ":" : "");
    for (int i = 0; i < vc_count_bundles(batch->sample); i++) {
      if (vc_in_set(batch->batched[level], i))
        vc_put(writer, "%s%d", i ? "," : "", arrangement->bundles[i].positions[level]);
      else
        vc_put(writer, "%s-", i ? "," : "");
    }
  }
  vc_put(writer, "/b=");
  put_joined(writer, (vc_ints){batch->sizes, batch->level_count}, ":");
  int64_t out_dims[VC_MAX_LEVELS];
  if (vc_list_out_dims(arrangement, out_dims)) {
    vc_put(writer, "/out=");
    put_joined(writer, (vc_ints){out_dims, batch->level_count}, ":");
  }
  vc_put(writer, "%s", arrangement->marks_unreached ? "/unreached" : "");
  if (arrangement->chunk_size)
    vc_put(writer, "/chunk=%" PRId64, arrangement->chunk_size);
}

static void put_layouts(vc_writer *writer, const vc_case *tried) {
  int count = vc_count_bundles(tried->batch.sample);
  bool all_plain = true;
  for (int i = 0; i < count; i++)
    all_plain = all_plain && tried->arrangement.bundles[i].layout == VC_LAYOUT_PLAIN;
  for (int i = 0; i < count && !all_plain; i++)
    vc_put(writer, "%s%s",
           i ? "," : "/layout=", vc_layout_name(tried->arrangement.bundles[i].layout));
}

static void put_set(vc_writer *writer, const char *field, vc_set set) {
  for (vc_set rest = set; rest; rest &= rest - 1)
    vc_put(writer, "%s%d", rest == set ? field : ",", __builtin_ctzll(rest));
}

static void put_values(vc_writer *writer, const vc_batch *batch) {
  put_set(writer, "/copies=", batch->equal_lanes);
  put_set(writer, "/rows=", batch->equal_rows);
  put_set(writer, "/shared=", batch->shared);
  if (batch->special.kind)
    vc_put(writer, "/values=%s", vc_special_name(batch->special.kind));
  put_set(writer, ":", batch->special.bundles);
  if (batch->poison.kind)
    vc_put(writer, "/poison=%s:%d", vc_poison_name(batch->poison.kind), batch->poison.input);
  if (batch->poison.kind && batch->poison.lane != VC_EVERY_LANE)
    vc_put(writer, ":%" PRId64, batch->poison.lane);
  if (batch->masking)
    vc_put(writer, "/others=%s", vc_masking_name(batch->masking));
}

void vc_put_case_id(vc_writer *writer, vc_unit unit, const vc_sample *original,
                    const vc_case *tried) {
  const vc_task *task = unit.task;
  const vc_batch *batch = &tried->batch;
  vc_put(writer, "%s/%s/s%d", task->subject->name, vc_dtype_name(unit.dtype), unit.sample);
  for (int i = 0; i < original->input_count; i++)
    put_changed_input(writer, i, &original->inputs[i], &batch->sample->inputs[i]);
  for (int i = 0; i < original->attribute_count; i++)
    put_changed_attribute(writer, &original->attributes[i], &batch->sample->attributes[i]);
  put_batching(writer, tried);
  put_layouts(writer, tried);
  put_values(writer, batch);
  vc_put(writer, "%s%s%s%s%s", batch->whole_numbers ? "/whole" : "",
         batch->on_reference ? "/ref" : "", tried->arrangement.from_end ? "/negative" : "",
         tried->arrangement.watch_heap ? "/heap" : "", task->no_fallback ? "/no-fallback" : "");
  vc_put(writer, "%s", batch->is_traced ? "/traced" : "");
  if (batch->mode)
    vc_put(writer, "/mode=%s", vc_mode_name(batch->mode));
  if (task->suite != &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
    vc_put(writer, "/suite=%s", task->suite->name);
  vc_put(writer, "/seed=%" PRIu64, task->seed);
}
