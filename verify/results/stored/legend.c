#include "verify/results/stored/legend.h"

#include <stdlib.h>
#include <string.h>

#include "verify/case/case_id.h"

static const char *const general_names[VC_FIRST_ARGUMENT_BIT] = {
    [VC_TRAIT_NO_LANES] = "no_lanes",
    [VC_TRAIT_ONE_LANE] = "one_lane",
    [VC_TRAIT_WIDE_BATCH] = "wide_batch",
    [VC_TRAIT_LONG_LANES] = "long_lanes",
    [VC_TRAIT_NESTED] = "nested",
    [VC_TRAIT_IDLE_LEVEL] = "idle_level",
    [VC_TRAIT_CHUNKED] = "chunked",
    [VC_TRAIT_STRIDED] = "strided",
    [VC_TRAIT_MASKED] = "masked",
    [VC_TRAIT_HUGE] = "huge",
    [VC_TRAIT_NOT_FINITE] = "not_finite",
    [VC_TRAIT_SPOILED] = "spoiled",
    [VC_TRAIT_BAD_INDEX] = "bad_index",
    [VC_TRAIT_MIXED_DTYPES] = "mixed_dtypes",
    [VC_TRAIT_THREE_LEVELS] = "three_levels",
    [VC_TRAIT_EXTREME] = "extreme",
    [VC_TRAIT_SINGULAR] = "singular",
    [VC_TRAIT_SHARED] = "shared_memory",
    [VC_TRAIT_UNREACHED] = "unreached",
    [VC_TRAIT_OTHER_SHAPES] = "other_shapes",
    [VC_TRAIT_OTHER_DTYPES] = "other_dtypes",
    [VC_TRAIT_OTHER_ATTRIBUTES] = "other_attributes",
    [VC_TRAIT_AUTOCAST] = "autocast",
    [VC_TRAIT_COMPILED] = "compiled",
    [VC_TRAIT_DYNAMIC] = "dynamic",
    [VC_TRAIT_NEGATIVE_INDEX] = "negative_index",
    [VC_TRAIT_POISONED] = "poisoned",
    [VC_TRAIT_MANY_ELEMENTS] = "many_elements",
    [VC_TRAIT_VAST_BATCH] = "vast_batch",
    [VC_TRAIT_BATCH_IS_EXTENT] = "batch_is_extent",
    [VC_TRAIT_BOTH_LEVELS] = "both_levels",
    [VC_TRAIT_SOME_UNBATCHED] = "some_unbatched",
    [VC_TRAIT_SEVERAL_BATCHED] = "several_batched",
    [VC_TRAIT_NOT_FIRST] = "not_first",
    [VC_TRAIT_MIDDLE] = "middle",
    [VC_TRAIT_POSITIONS_DIFFER] = "positions_differ",
    [VC_TRAIT_OUT_DIM] = "out_dim",
    [VC_TRAIT_RANK_ZERO] = "rank_zero",
    [VC_TRAIT_RANKS_DIFFER] = "ranks_differ",
    [VC_TRAIT_EMPTY_LANES] = "empty_lanes",
    [VC_TRAIT_NARROW_INDEX] = "narrow_index",
    [VC_TRAIT_ODD_VALUES] = "odd_values",
    [VC_TRAIT_REJECTED] = "rejected",
    [VC_TRAIT_NO_VALUES] = "no_values",
};

static const char *const argument_names[VC_ARGUMENT_TRAITS] = {
    [VC_ARGUMENT_BATCHED] = "batched",         [VC_ARGUMENT_UNBATCHED] = "unbatched",
    [VC_ARGUMENT_NOT_FIRST] = "not_first",     [VC_ARGUMENT_STRIDED] = "strided",
    [VC_ARGUMENT_ABSENT] = "absent",           [VC_ARGUMENT_NEGATIVE] = "negative",
    [VC_ARGUMENT_OFF_DEFAULT] = "off_default", [VC_ARGUMENT_RANK_ZERO] = "rank_zero",
};

/* Empty for a bit that is no trait. */
static vc_spelling name_of(int bit) {
  vc_spelling name;
  int of_arguments = bit - VC_FIRST_ARGUMENT_BIT;
  vc_writer writer = VC_WRITER(name.text);
  if ((unsigned)bit >= VC_FIRST_ARGUMENT_BIT)
    vc_put(&writer, "%d:%s", of_arguments / VC_ARGUMENT_TRAITS,
           argument_names[of_arguments % VC_ARGUMENT_TRAITS]);
  else if (general_names[bit])
    vc_put_text(&writer, general_names[bit]);
  else if (bit >= VC_TRAIT_LAYOUT && bit < VC_TRAIT_DTYPE)
    vc_put_text(&writer, vc_layout_name((vc_layout)(bit - VC_TRAIT_LAYOUT)));
  else if (bit >= VC_TRAIT_DTYPE && bit < VC_TRAIT_DTYPE + VC_DTYPE_COUNT)
    vc_put_text(&writer, vc_dtype_name((vc_dtype)(bit - VC_TRAIT_DTYPE)));
  return name;
}

static int bit_named(const char *name) {
  char *end;
  long argument = strtol(name, &end, 10);
  if (end != name && (argument < 0 || argument >= VC_TRACKED_ARGUMENTS))
    return -1;
  int first = end == name ? 0 : vc_argument_bit((int)argument, 0);
  int count = end == name ? VC_FIRST_ARGUMENT_BIT : VC_ARGUMENT_TRAITS;
  for (int i = 0; i < count && name[0]; i++)
    if (strcmp(name, name_of(first + i).text) == 0)
      return first + i;
  return -1;
}

/* The first traits have the shortest spellings in a table, and the dtypes never appear in one. */
vc_legend vc_own_legend(void) {
  vc_legend legend = {0};
  for (int bit = 0; bit < VC_TRAIT_COUNT; bit++)
    if (name_of(bit).text[0] && (bit < VC_TRAIT_DTYPE || bit >= VC_TRAIT_DTYPE + VC_DTYPE_COUNT))
      legend.bits[legend.count++] = (int16_t)bit;
  return legend;
}

json_t *vc_legend_json(const vc_legend *legend) {
  json_t *names = json_array();
  for (int i = 0; i < legend->count; i++)
    names = vc_json_append(names, json_string(name_of(legend->bits[i]).text));
  return names;
}

void vc_read_legend(vc_reading *reading, const json_t *object, const char *key, vc_legend *legend) {
  const json_t *names = vc_strings_at(reading, object, key, VC_LONGEST_LEGEND);
  legend->count = (int)json_array_size(names);
  for (int i = 0; i < legend->count; i++)
    legend->bits[i] = (int16_t)bit_named(json_string_value(json_array_get(names, (size_t)i)));
}

json_t *vc_trait_names(const vc_traits *traits) {
  json_t *names = json_array();
  for (int bit = 0; bit < VC_TRAIT_COUNT; bit++)
    if (vc_has_trait(traits, bit))
      names = vc_json_append(names, json_string(name_of(bit).text));
  return names;
}

vc_traits vc_traits_at(vc_reading *reading, const json_t *object, const char *key) {
  vc_legend listed;
  vc_read_legend(reading, object, key, &listed);
  vc_traits traits = {{0}};
  for (int i = 0; i < listed.count; i++)
    if (listed.bits[i] >= 0)
      vc_add_trait(&traits, listed.bits[i], true);
  return traits;
}
