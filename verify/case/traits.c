#include "verify/case/traits.h"

#include <assert.h>
#include <string.h>

static_assert((int)VC_TRAIT_NO_VALUES < VC_FIRST_ARGUMENT_BIT, "the general traits must fit");
static_assert(VC_TRAIT_LAYOUT <= 64, "sets of the first traits are taken from the first word");

vc_traits vc_traits_in_both(vc_traits a, vc_traits b) {
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    a.words[i] &= b.words[i];
  return a;
}

vc_traits vc_traits_in_either(vc_traits a, vc_traits b) {
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    a.words[i] |= b.words[i];
  return a;
}

bool vc_traits_include(vc_traits all, vc_traits some) {
  vc_traits shared = vc_traits_in_both(all, some);
  return memcmp(&shared, &some, sizeof some) == 0;
}

static void add_to_argument(vc_traits *traits, int argument, vc_argument_trait trait, bool holds) {
  if (argument >= 0 && argument < VC_TRACKED_ARGUMENTS)
    vc_add_trait(traits, vc_argument_bit(argument, trait), holds);
}

static void add_batch_traits(vc_traits *traits, const vc_batch *batch) {
  vc_set batched_outside = 0;
  for (int level = 0; level < batch->level_count; level++) {
    int64_t size = batch->sizes[level];
    vc_add_trait(traits, VC_TRAIT_NO_LANES, size == 0);
    vc_add_trait(traits, VC_TRAIT_ONE_LANE, size == 1);
    vc_add_trait(traits, VC_TRAIT_WIDE_BATCH, size > 16);
    vc_add_trait(traits, VC_TRAIT_VAST_BATCH, size > 512);
    vc_add_trait(traits, VC_TRAIT_BATCH_IS_EXTENT, vc_sample_has_extent(batch->sample, size));
    vc_add_trait(traits, VC_TRAIT_IDLE_LEVEL, batch->batched[level] == 0);
    vc_add_trait(traits, VC_TRAIT_BOTH_LEVELS, (batched_outside & batch->batched[level]) != 0);
    batched_outside |= batch->batched[level];
  }
  vc_add_trait(traits, VC_TRAIT_AUTOCAST, batch->mode == VC_MODE_AUTOCAST);
  vc_add_trait(traits, VC_TRAIT_COMPILED, vc_is_compiled(batch->mode));
  vc_add_trait(traits, VC_TRAIT_DYNAMIC, batch->mode == VC_MODE_DYNAMIC);
  vc_add_trait(traits, VC_TRAIT_NESTED, batch->level_count > 1);
  vc_add_trait(traits, VC_TRAIT_THREE_LEVELS, batch->level_count > 2);
  vc_add_trait(traits, VC_TRAIT_SEVERAL_BATCHED,
               __builtin_popcountll(vc_batched_anywhere(batch)) > 1);
}

static void add_value_traits(vc_traits *traits, const vc_batch *batch) {
  static const vc_trait of_kind[VC_POISON_KIND_COUNT] = {
      [VC_POISON_HUGE] = VC_TRAIT_HUGE,           [VC_POISON_NAN] = VC_TRAIT_NOT_FINITE,
      [VC_POISON_INFINITY] = VC_TRAIT_NOT_FINITE, [VC_POISON_MINUS_INFINITY] = VC_TRAIT_NOT_FINITE,
      [VC_POISON_ZERO] = VC_TRAIT_SPOILED,        [VC_POISON_NEGATED] = VC_TRAIT_SPOILED,
      [VC_POISON_MINUS_ONE] = VC_TRAIT_BAD_INDEX, [VC_POISON_MINUS_EXTENT] = VC_TRAIT_BAD_INDEX,
      [VC_POISON_EXTENT] = VC_TRAIT_BAD_INDEX,
  };
  vc_poison_kind kind = batch->poison.kind;
  vc_add_trait(traits, of_kind[kind], kind != VC_POISON_NONE);
  vc_add_trait(traits, VC_TRAIT_POISONED, kind != VC_POISON_NONE || batch->special.kind);
  vc_add_trait(traits, VC_TRAIT_NEGATIVE_INDEX,
               kind == VC_POISON_MINUS_ONE || kind == VC_POISON_MINUS_EXTENT);
  vc_add_trait(traits, VC_TRAIT_MASKED, batch->masking != VC_MASK_NONE);
  vc_add_trait(traits, VC_TRAIT_EXTREME, vc_is_extreme(batch->special));
  vc_add_trait(traits, VC_TRAIT_SINGULAR, batch->special.kind >= VC_SPECIAL_FIRST_SINGULAR);
  vc_add_trait(traits, VC_TRAIT_ODD_VALUES, kind || batch->special.kind);
  vc_add_trait(traits, VC_TRAIT_SHARED, batch->shared != 0);
}

static void add_input_traits(vc_traits *traits, const vc_batch *batch, int index, vc_dtype dtype) {
  const vc_input *input = &batch->sample->inputs[index];
  bool batched = vc_has_input(vc_batched_anywhere(batch), batch->sample, index);
  /* A rule sees one level at a time, so an input can be both. */
  bool unbatched = !batched;
  for (int level = 0; level < batch->level_count; level++)
    unbatched = unbatched || (batch->batched[level] && !vc_is_batched_at(batch, level, index));
  add_to_argument(traits, input->argument, VC_ARGUMENT_BATCHED, batched);
  add_to_argument(traits, input->argument, VC_ARGUMENT_UNBATCHED, unbatched);
  add_to_argument(traits, input->argument, VC_ARGUMENT_RANK_ZERO, input->rank == 0);
  vc_add_trait(traits, VC_TRAIT_SOME_UNBATCHED, unbatched);
  vc_add_trait(traits, VC_TRAIT_MANY_ELEMENTS, vc_input_count(input) * vc_lane_total(batch) > 1024);
  vc_add_trait(traits, VC_TRAIT_RANK_ZERO, input->rank == 0);
  vc_add_trait(traits, VC_TRAIT_RANKS_DIFFER, input->rank != batch->sample->inputs[0].rank);
  vc_add_trait(traits, VC_TRAIT_EMPTY_LANES, vc_input_count(input) == 0);
  vc_add_trait(traits, VC_TRAIT_MIXED_DTYPES, !input->fixed_dtype && input->dtype != dtype);
  vc_add_trait(traits, VC_TRAIT_NARROW_INDEX,
               (input->domain.words & VC_DOMAIN_INDEX) && vc_dtype_size(input->dtype) < 4);
  for (int axis = 0; axis < input->rank; axis++)
    vc_add_trait(traits, VC_TRAIT_LONG_LANES, input->shape[axis] > 16);
}

static void add_attribute_traits(vc_traits *traits, const vc_attribute *attribute) {
  vc_ints ints = vc_attribute_ints(attribute);
  for (int i = 0; i < ints.count; i++)
    add_to_argument(traits, attribute->argument, VC_ARGUMENT_NEGATIVE, ints.items[i] < 0);
  add_to_argument(traits, attribute->argument, VC_ARGUMENT_ABSENT,
                  attribute->value.kind == VC_VALUE_NONE);
  add_to_argument(traits, attribute->argument, VC_ARGUMENT_OFF_DEFAULT,
                  attribute->has_default && !vc_is_at_default(attribute));
}

/* A fault that only a variation shows may be a mere warning, so it must stand for no other. */
static void add_variation_traits(vc_traits *traits, const vc_sample *sample, vc_dtype dtype) {
  unsigned changes = vc_changes_from_example(sample);
  vc_add_trait(traits, VC_TRAIT_OTHER_SHAPES, changes & VC_OTHER_SHAPES);
  vc_add_trait(traits, VC_TRAIT_OTHER_DTYPES, changes & VC_OTHER_DTYPES);
  vc_add_trait(traits, VC_TRAIT_OTHER_ATTRIBUTES, changes == VC_OTHER_ATTRIBUTES);
  vc_dtypes dtypes = 0;
  for (int i = 0; (changes & VC_OTHER_DTYPES) && i < sample->input_count; i++) {
    vc_dtype given = sample->example->inputs[i].dtype, varied = sample->inputs[i].dtype;
    vc_add_trait(traits, VC_TRAIT_DTYPE + (int)varied, varied != given);
    dtypes |= given == dtype ? VC_DTYPE_BIT(varied) : 0;
  }
  vc_add_trait(traits, VC_TRAIT_MIXED_DTYPES, __builtin_popcount(dtypes) > 1);
}

vc_traits vc_batch_traits(const vc_batch *batch, vc_dtype dtype) {
  vc_traits traits = {{0}};
  vc_add_trait(&traits, VC_TRAIT_DTYPE + (int)dtype, true);
  add_batch_traits(&traits, batch);
  add_value_traits(&traits, batch);
  add_variation_traits(&traits, batch->sample, dtype);
  for (int i = 0; i < batch->sample->input_count; i++)
    add_input_traits(&traits, batch, i, dtype);
  for (int i = 0; i < batch->sample->attribute_count; i++)
    add_attribute_traits(&traits, &batch->sample->attributes[i]);
  return traits;
}

static void add_position_traits(vc_traits *traits, const vc_case *tried, int level) {
  const vc_batch *batch = &tried->batch;
  vc_set positions = 0;
  for (int i = 0; i < batch->sample->input_count; i++) {
    if (!vc_is_batched_at(batch, level, i))
      continue;
    int position = vc_in_dim(tried, level, i);
    positions |= vc_only(position);
    add_to_argument(traits, batch->sample->inputs[i].argument, VC_ARGUMENT_NOT_FIRST, position > 0);
    vc_add_trait(traits, VC_TRAIT_MIDDLE,
                 position > 0 && position < vc_rank_at(batch, level, i) - 1);
  }
  vc_add_trait(traits, VC_TRAIT_NOT_FIRST, positions > 1);
  vc_add_trait(traits, VC_TRAIT_POSITIONS_DIFFER, (positions & (positions - 1)) != 0);
  vc_add_trait(traits, VC_TRAIT_OUT_DIM, tried->arrangement.out_dims[level] > 0);
}

void vc_add_arrangement_traits(vc_traits *traits, const vc_case *tried) {
  const vc_sample *sample = tried->batch.sample;
  for (int level = 0; level < tried->batch.level_count; level++)
    add_position_traits(traits, tried, level);
  for (int i = 0; i < sample->input_count; i++) {
    int layout = tried->arrangement.bundles[vc_bundle_of(sample, i)].layout;
    if (layout == VC_LAYOUT_PLAIN)
      continue;
    vc_add_trait(traits, VC_TRAIT_STRIDED, true);
    vc_add_trait(traits, VC_TRAIT_LAYOUT + layout, true);
    add_to_argument(traits, sample->inputs[i].argument, VC_ARGUMENT_STRIDED, true);
  }
  vc_add_trait(traits, VC_TRAIT_UNREACHED, tried->arrangement.marks_unreached);
  int64_t chunk_size = tried->arrangement.chunk_size;
  vc_add_trait(traits, VC_TRAIT_CHUNKED, chunk_size > 0);
  /* The last chunk is a batch like any other. */
  vc_add_trait(traits, VC_TRAIT_ONE_LANE,
               chunk_size > 0 && tried->batch.sizes[0] % chunk_size == 1);
}

vc_traits vc_special_traits(vc_traits traits) {
  uint64_t of_each = vc_only(VC_ARGUMENT_NEGATIVE) | vc_only(VC_ARGUMENT_OFF_DEFAULT);
  uint64_t of_all = UINT64_MAX / UINT8_MAX * of_each;
  vc_set general = vc_first(VC_TRAIT_FIRST_ORDINARY);
  if (vc_has_trait(&traits, VC_TRAIT_OTHER_SHAPES))
    general |= vc_only(VC_TRAIT_RANK_ZERO) | vc_only(VC_TRAIT_EMPTY_LANES);
  return vc_traits_in_both(traits, (vc_traits){{general, 0, of_all, of_all}});
}

static void name_argument(vc_argument_names *names, int argument, const char *name) {
  if (argument < 0 || argument >= VC_TRACKED_ARGUMENTS)
    return;
  /* The items of a list are called name[0] and so on. */
  size_t length = strcspn(name, "[");
  length = length < sizeof names->of[0] ? length : sizeof names->of[0] - 1;
  memcpy(names->of[argument], name, length);
  names->of[argument][length] = '\0';
}

void vc_name_arguments(vc_argument_names *names, const vc_sample *sample) {
  for (int i = 0; i < sample->input_count; i++)
    name_argument(names, sample->inputs[i].argument, sample->inputs[i].name);
  for (int i = 0; i < sample->attribute_count; i++)
    name_argument(names, sample->attributes[i].argument, sample->attributes[i].name);
}
