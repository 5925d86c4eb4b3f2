#include "verify/select/case.h"

#include "base/error.h"
#include "verify/case/case_id.h"

/* The op's attributes follow these. Together they hold all that a case's id does, so no two cases
 * are in one group unless `groups` says so. */
enum {
  PLAN_AXIS,
  IN_DIMS,
  BATCH_SIZE,
  OUT_DIMS,
  LAYOUTS,
  SAMPLE,
  FROM_END,
  INPUT_DTYPES,
  VARIATION,
  OWN_COUNT,
};

void vc_case_test_init(vc_case_test *described, const vc_selection_config *config,
                       const vc_plan_request *request) {
  static const char *const names[OWN_COUNT] = {
      [PLAN_AXIS] = "plan_axis", [IN_DIMS] = "in_dims",    [BATCH_SIZE] = "batch_size",
      [OUT_DIMS] = "out_dims",   [LAYOUTS] = "layouts",    [SAMPLE] = "sample",
      [FROM_END] = "in_dims",    [INPUT_DTYPES] = "dtype", [VARIATION] = ""};
  vc_unit unit = request->unit;
  const vc_sample *sample = request->sample;
  vc_substring op = vc_whole(unit.task->subject->name);
  int count = OWN_COUNT + sample->attribute_count;
  vc_test_argument *parameters = vc_take(request->space, count, sizeof *parameters);
  for (int i = 0; i < count; i++)
    parameters[i].name =
        vc_key_of_name(vc_whole(i < OWN_COUNT ? names[i] : sample->attributes[i - OWN_COUNT].name));
  parameters[SAMPLE].value = vc_key_then_int(0, unit.sample);
  *described =
      (vc_case_test){.test = {.criteria = vc_criteria_for(config, op, vc_whole("")),
                              .id_text = vc_whole(""),
                              .op = vc_key_of_name(op),
                              .dtype = vc_key_then_word(0, vc_whole(vc_dtype_name(unit.dtype))),
                              .arguments = parameters,
                              .argument_count = count},
                     .parameters = parameters};
}

/* A variation that the plain call rejects has no name for its error but the kind. */
static vc_key error_of(const vc_planned_case *planned) {
  const char *name = planned->value.batch.sample->error;
  if (!name && planned->rejection)
    name = vc_error_kind_name(planned->rejection);
  return name ? vc_key_then_word(0, vc_whole(name)) : 0;
}

/* As Python prints it, or a dtype's name. */
static vc_key key_of_attribute(const vc_attribute *attribute) {
  vc_value value = attribute->value;
  if (value.kind == VC_VALUE_INTS)
    return vc_key_then_ints(0, value.ints.items, value.ints.count);
  if (value.kind == VC_VALUE_TEXT)
    return vc_key_then_text(0, vc_whole(value.text));
  if (value.kind == VC_VALUE_INT && attribute->role == VC_ROLE_DTYPE && value.integer >= 0 &&
      value.integer < VC_DTYPE_COUNT)
    return vc_key_then_word(0, vc_whole(vc_dtype_name((vc_dtype)value.integer)));
  char spelling[48];
  vc_writer writer = VC_WRITER(spelling);
  vc_put_value(&writer, value);
  return vc_key_then_word(0, vc_whole(spelling));
}

static vc_key per_level(const vc_batch *batch, const int64_t *values) {
  return batch->level_count == 1 ? vc_key_then_int(0, values[0])
                                 : vc_key_then_ints(0, values, batch->level_count);
}

/* Gives the key of the batch's sample, as far as the plan varies it. */
static vc_key describe_batch(vc_case_test *described, const vc_planned_case *planned) {
  const vc_batch *batch = &planned->value.batch;
  const vc_sample *sample = batch->sample;
  const vc_input *first = sample->inputs;
  vc_test_argument *parameters = described->parameters;
  described->test.error = error_of(planned);
  described->test.rank = sample->input_count ? vc_key_then_int(0, first->rank) : 0;
  described->test.shape = sample->input_count ? vc_key_then_ints(0, first->shape, first->rank) : 0;
  parameters[BATCH_SIZE].value = per_level(batch, batch->sizes);
  parameters[INPUT_DTYPES].value = 0;
  vc_key key = 1;
  for (const vc_input *input = first; input < first + sample->input_count; input++) {
    parameters[INPUT_DTYPES].value = vc_key_then(parameters[INPUT_DTYPES].value, input->dtype);
    key = vc_key_then(vc_key_then(key, input->dtype), (uint64_t)input->domain.extent);
    key = vc_key_then_ints(key, input->shape, input->rank);
  }
  for (int i = 0; i < sample->attribute_count; i++) {
    parameters[OWN_COUNT + i].value = key_of_attribute(&sample->attributes[i]);
    key = vc_key_then(key, parameters[OWN_COUNT + i].value);
  }
  return key;
}

static vc_key in_dims_of(const vc_case *tried) {
  const vc_batch *batch = &tried->batch;
  bool is_nested = batch->level_count > 1;
  vc_key key = is_nested ? vc_key_then(0, VC_KEY_OPEN) : 0;
  for (int level = 0; level < batch->level_count; level++) {
    key = vc_key_then(key, VC_KEY_OPEN);
    for (int i = 0; i < batch->sample->input_count; i++)
      key = vc_is_batched_at(batch, level, i) ? vc_key_then_int(key, vc_in_dim(tried, level, i))
                                              : vc_key_then_word(key, vc_whole("None"));
    key = vc_key_then(key, VC_KEY_CLOSE);
  }
  return is_nested ? vc_key_then(key, VC_KEY_CLOSE) : key;
}

static vc_key layouts_of(const vc_case *tried) {
  vc_key key = vc_key_then(0, VC_KEY_OPEN);
  for (int i = 0; i < tried->batch.sample->input_count; i++)
    key = vc_key_then_word(
        key,
        vc_whole(vc_layout_name(vc_placement_of(&tried->batch, &tried->arrangement, i).layout)));
  return vc_key_then(key, VC_KEY_CLOSE);
}

/* All that has no parameter of its own. */
static vc_key variation_of(const vc_case *tried) {
  const vc_batch *batch = &tried->batch;
  vc_poison poison = batch->poison.kind ? batch->poison : (vc_poison){0};
  const uint64_t facts[] = {batch->equal_lanes,
                            batch->equal_rows,
                            poison.kind,
                            (uint64_t)poison.input,
                            (uint64_t)poison.lane,
                            batch->masking,
                            batch->shared,
                            batch->special.kind,
                            batch->special.bundles,
                            tried->arrangement.marks_unreached,
                            batch->whole_numbers,
                            batch->on_reference,
                            tried->arrangement.watch_heap,
                            (uint64_t)tried->arrangement.chunk_size};
  vc_key key = 0;
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
    key = vc_key_then(key, facts[i]);
  for (int i = 1; i < batch->sample->input_count; i++)
    for (int dimension = 0; dimension < batch->sample->inputs[i].rank; dimension++)
      key = vc_key_then(key + (uint64_t)i, (uint64_t)batch->sample->inputs[i].shape[dimension]);
  return key;
}

void vc_case_test_update(vc_case_test *described, const vc_planned_case *planned) {
  const vc_case *tried = &planned->value;
  vc_test_argument *parameters = described->parameters;
  vc_key sample = describe_batch(described, planned);
  int64_t out_dims[VC_MAX_LEVELS];
  vc_list_out_dims(&tried->arrangement, out_dims);
  parameters[PLAN_AXIS].value =
      vc_key_then_word(0, vc_whole(vc_dimension_name(planned->dimension)));
  parameters[IN_DIMS].value = in_dims_of(tried);
  parameters[OUT_DIMS].value = per_level(&tried->batch, out_dims);
  parameters[LAYOUTS].value = layouts_of(tried);
  parameters[FROM_END].value = tried->arrangement.from_end;
  parameters[VARIATION].value = variation_of(tried);
  /* Two dimensions may come upon the same case. */
  described->test.id = vc_key_then(sample, described->test.dtype);
  for (int i = PLAN_AXIS + 1; i < OWN_COUNT; i++)
    described->test.id = vc_key_then(described->test.id, parameters[i].value);
}
