#include "verify/case/sample.h"

#include <string.h>

#include "base/array.h"
#include "base/common.h"

int vc_leading_input(const vc_sample *sample, int bundle) {
  int leader = sample->bundle_count ? -1 : bundle;
  for (int i = 0; sample->bundle_count && i < sample->input_count; i++)
    if (sample->inputs[i].bundle == bundle &&
        (leader < 0 || sample->inputs[i].rank > sample->inputs[leader].rank))
      leader = i;
  return leader;
}

/* The inputs that are never batched share a bundle. The others go in runs that are as short as can
 * be, and that stay within one argument unless there are many arguments. */
static void make_bundles(vc_sample *sample) {
  enum { FEW_ARGUMENTS = VC_MAX_BUNDLES / 2 };
  vc_input *inputs = sample->inputs;
  int free_count = 0;
  int argument_count = 1;
  for (int i = 0; i < sample->input_count; i++) {
    free_count += !inputs[i].never_batched && !inputs[i].bundled_with;
    argument_count += i > 0 && inputs[i].argument != inputs[i - 1].argument;
  }
  bool parts_arguments = argument_count <= FEW_ARGUMENTS;
  int room =
      VC_MAX_BUNDLES - 1 - (parts_arguments && free_count >= VC_MAX_BUNDLES ? argument_count : 0);
  int longest = (free_count + room - 1) / room;
  int pinned = -1;
  const vc_input *run = NULL;
  for (int i = 0, length = 0; i < sample->input_count; i++) {
    vc_input *input = &inputs[i];
    if (input->never_batched) {
      input->bundle = pinned = pinned < 0 ? sample->bundle_count++ : pinned;
    } else if (input->bundled_with) {
      input->bundle = inputs[input->bundled_with - 1].bundle;
    } else if (run && ++length < longest &&
               (!parts_arguments || run->argument == input->argument)) {
      input->bundle = run->bundle;
    } else {
      input->bundle = sample->bundle_count++;
      run = input;
      length = 0;
    }
  }
}

bool vc_describe_sample(const vc_subject *subject, int index, vc_dtype dtype, vc_sample *sample,
                        vc_error *error) {
  *sample = (vc_sample){0};
  if (!subject->describe(subject->self, index, dtype, sample, error))
    return false;
  bool needs_bundles = sample->input_count > VC_MAX_BUNDLES;
  for (int i = 0; i < sample->input_count; i++)
    needs_bundles = needs_bundles || sample->inputs[i].bundled_with;
  if (needs_bundles)
    make_bundles(sample);
  return true;
}

int64_t vc_input_count(const vc_input *input) {
  int64_t count = 1;
  for (int axis = 0; axis < input->rank; axis++)
    count *= input->shape[axis];
  return count;
}

int64_t vc_largest_lane(const vc_sample *sample) {
  int64_t largest = 0;
  for (int i = 0; i < sample->input_count; i++)
    largest = vc_larger(largest, vc_input_count(&sample->inputs[i]));
  return largest;
}

int vc_greatest_rank(const vc_sample *sample) {
  int rank = 0;
  for (int i = 0; i < sample->input_count; i++)
    rank = (int)vc_larger(rank, sample->inputs[i].rank);
  return rank;
}

bool vc_sample_has_extent(const vc_sample *sample, int64_t extent) {
  for (int i = 0; i < sample->input_count; i++)
    for (int axis = 0; axis < sample->inputs[i].rank; axis++)
      if (sample->inputs[i].shape[axis] == extent)
        return true;
  return false;
}

bool vc_sample_writes(const vc_sample *sample) {
  for (int i = 0; i < sample->input_count; i++)
    if (sample->inputs[i].written)
      return true;
  return false;
}

vc_ints vc_attribute_ints(const vc_attribute *attribute) {
  if (attribute->value.kind == VC_VALUE_INT)
    return (vc_ints){&attribute->value.integer, 1};
  return attribute->value.kind == VC_VALUE_INTS ? attribute->value.ints : VC_NO_INTS;
}

int64_t *vc_editable_ints(vc_attribute *attribute) {
  return (int64_t *)vc_attribute_ints(attribute).items;
}

bool vc_values_equal(vc_value a, vc_value b) {
  if (a.kind != b.kind)
    return false;
  if (a.kind == VC_VALUE_INTS)
    return vc_ints_equal(a.ints, b.ints);
  if (a.kind == VC_VALUE_TEXT)
    return strcmp(a.text, b.text) == 0;
  /* A real is compared by its bits, so that NaN equals itself. */
  return a.kind == VC_VALUE_NONE || a.integer == b.integer;
}

static unsigned changes_between(const vc_sample *a, const vc_sample *b) {
  unsigned changes = 0;
  for (int i = 0; a != b && i < a->input_count; i++) {
    changes |= a->inputs[i].dtype != b->inputs[i].dtype ? VC_OTHER_DTYPES : 0;
    if (!vc_ints_equal(vc_input_shape(&a->inputs[i]), vc_input_shape(&b->inputs[i])))
      changes |= VC_OTHER_SHAPES;
  }
  for (int i = 0; a != b && i < a->attribute_count; i++)
    if (!vc_values_equal(a->attributes[i].value, b->attributes[i].value))
      changes |= VC_OTHER_ATTRIBUTES;
  return changes;
}

bool vc_samples_equal(const vc_sample *a, const vc_sample *b) { return !changes_between(a, b); }

unsigned vc_changes_from_example(const vc_sample *sample) {
  return sample->example ? changes_between(vc_before_shrinking(sample), sample->example) : 0;
}

bool vc_is_at_default(const vc_attribute *attribute) {
  return attribute->has_default && vc_values_equal(attribute->value, attribute->default_value);
}

static void *copy_of(vc_workspace *space, const void *items, int count, size_t item_size) {
  void *copy = vc_take(space, count, item_size);
  return count > 0 ? memcpy(copy, items, (size_t)count * item_size) : copy;
}

vc_sample *vc_sample_copy(vc_workspace *space, const vc_sample *sample) {
  vc_sample *copy = copy_of(space, sample, 1, sizeof *sample);
  copy->error = NULL;
  copy->inputs = copy_of(space, sample->inputs, sample->input_count, sizeof(vc_input));
  copy->attributes =
      copy_of(space, sample->attributes, sample->attribute_count, sizeof(vc_attribute));
  for (int i = 0; i < copy->attribute_count; i++) {
    vc_value *value = &copy->attributes[i].value;
    if (value->kind == VC_VALUE_INTS)
      value->ints.items = copy_of(space, value->ints.items, value->ints.count, sizeof(int64_t));
  }
  return copy;
}

static void gather_extents(vc_extents *extents, int64_t *items, int count) {
  for (int i = 0; i < count && extents->count < VC_LENGTH(extents->at); i++)
    if (items[i] > 1)
      extents->at[extents->count++] = &items[i];
}

vc_extents vc_extents_of(vc_sample *sample) {
  vc_extents extents = {.count = 0};
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].fixed_shape)
      gather_extents(&extents, sample->inputs[i].shape, sample->inputs[i].rank);
  for (int i = 0; i < sample->attribute_count; i++) {
    vc_attribute *attribute = &sample->attributes[i];
    if (attribute->role == VC_ROLE_EXTENT)
      gather_extents(&extents, vc_editable_ints(attribute), vc_attribute_ints(attribute).count);
  }
  return extents;
}

vc_set vc_extents_equal_to(const vc_extents *extents, int64_t value) {
  vc_set equal = 0;
  for (int i = 0; i < extents->count; i++)
    if (*extents->at[i] == value)
      equal |= vc_only(i);
  return equal;
}

void vc_resize(vc_sample *sample, const vc_extents *extents, vc_set chosen, int64_t value) {
  int64_t old = *extents->at[__builtin_ctzll(chosen)];
  /* An index could belong to any extent of its size, so it follows the smallest. An example's may
   * belong to a tensor that the engine does not see. */
  bool indices_follow =
      !sample->example && (value < old || chosen == vc_extents_equal_to(extents, old));
  for (int i = 0; i < extents->count; i++)
    if (vc_in_set(chosen, i))
      *extents->at[i] = value;
  for (int i = 0; indices_follow && i < sample->input_count; i++) {
    vc_domain *domain = &sample->inputs[i].domain;
    if ((domain->words & VC_DOMAIN_INDEX) && domain->extent == old)
      domain->extent = value;
  }
}

void vc_drop_axis(vc_sample *sample, int input, int axis) {
  vc_input *edited = &sample->inputs[input];
  int rank = edited->rank--;
  memmove(&edited->shape[axis], &edited->shape[axis + 1],
          (size_t)(edited->rank - axis) * sizeof(int64_t));
  for (int i = 0; input == 0 && i < sample->attribute_count; i++) {
    vc_attribute *attribute = &sample->attributes[i];
    int64_t *named = vc_editable_ints(attribute);
    for (int k = 0; attribute->role == VC_ROLE_AXIS && k < vc_attribute_ints(attribute).count; k++)
      named[k] += (named[k] < axis - rank) - (named[k] > axis);
  }
}

void vc_add_leading_axis(vc_sample *sample, int input, int64_t extent) {
  vc_input *edited = &sample->inputs[input];
  memmove(&edited->shape[1], edited->shape, (size_t)edited->rank++ * sizeof(int64_t));
  edited->shape[0] = extent;
  for (int i = 0; input == 0 && i < sample->attribute_count; i++) {
    vc_attribute *attribute = &sample->attributes[i];
    int64_t *named = vc_editable_ints(attribute);
    for (int k = 0; attribute->role == VC_ROLE_AXIS && k < vc_attribute_ints(attribute).count; k++)
      named[k] += named[k] >= 0 && named[k] < VC_MAX_RANK;
  }
}

bool vc_respell_axes(vc_sample *sample, int attribute, bool from_end) {
  vc_attribute *edited = &sample->attributes[attribute];
  if (edited->role != VC_ROLE_AXIS || sample->input_count == 0)
    return false;
  int64_t rank = vc_larger(sample->inputs[0].rank, 1);
  int64_t *named = vc_editable_ints(edited);
  bool changed = false;
  for (int k = 0; k < vc_attribute_ints(edited).count; k++) {
    /* An axis past the last, as for unsqueeze, counts in a rank one greater. */
    int64_t span = rank + (named[k] == rank || named[k] == -rank - 1);
    if (named[k] >= -span && named[k] < span && (named[k] < 0) != from_end) {
      named[k] += from_end ? -span : span;
      changed = true;
    }
  }
  return changed;
}
