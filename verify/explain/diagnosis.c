#include "verify/explain/diagnosis.h"

#include "verify/case/case_id.h"

enum { MOST_CONDITIONS = 3 };

static const char *const phrases[VC_TRAIT_LAYOUT] = {
    [VC_TRAIT_NO_LANES] = "at batch size 0",
    [VC_TRAIT_ONE_LANE] = "at batch size 1",
    [VC_TRAIT_WIDE_BATCH] = "in wide batches",
    [VC_TRAIT_LONG_LANES] = "on long lanes",
    [VC_TRAIT_NESTED] = "under nested vmap",
    [VC_TRAIT_IDLE_LEVEL] = "when a level sees no batched argument",
    [VC_TRAIT_CHUNKED] = "in chunks",
    [VC_TRAIT_STRIDED] = "when an input is not laid out plainly",
    [VC_TRAIT_MASKED] = "when an operand that is not finite is masked or scaled by zero",
    [VC_TRAIT_HUGE] = "when one lane is huge",
    [VC_TRAIT_NOT_FINITE] = "when there is a NaN or an infinity",
    [VC_TRAIT_SPOILED] = "when one lane is zero or outside its domain",
    [VC_TRAIT_BAD_INDEX] = "when an index is negative or out of range",
    [VC_TRAIT_MIXED_DTYPES] = "when the dtypes differ",
    [VC_TRAIT_THREE_LEVELS] = "at three levels",
    [VC_TRAIT_EXTREME] = "on extreme values",
    [VC_TRAIT_SINGULAR] = "on singular values",
    [VC_TRAIT_SHARED] = "when two arguments share their memory",
    [VC_TRAIT_UNREACHED] = "when an output that nothing batched reaches has out-dim None",
    [VC_TRAIT_OTHER_SHAPES] = "on other shapes than the example's",
    [VC_TRAIT_OTHER_DTYPES] = "in another dtype than the example's",
    [VC_TRAIT_OTHER_ATTRIBUTES] = "with another argument than the example's",
    [VC_TRAIT_AUTOCAST] = "under autocast",
    [VC_TRAIT_COMPILED] = "when compiled",
    [VC_TRAIT_DYNAMIC] = "when compiled with dynamic shapes",
    [VC_TRAIT_NEGATIVE_INDEX] = "when an index is negative",
    [VC_TRAIT_POISONED] = "when a lane holds extreme values",
    [VC_TRAIT_MANY_ELEMENTS] = "on large inputs",
    [VC_TRAIT_VAST_BATCH] = "in very large batches",
    [VC_TRAIT_BATCH_IS_EXTENT] = "when the batch size equals an extent",
    [VC_TRAIT_BOTH_LEVELS] = "when an argument is batched at two levels",
    [VC_TRAIT_SOME_UNBATCHED] = "when an argument is unbatched",
    [VC_TRAIT_SEVERAL_BATCHED] = "when several arguments are batched",
    [VC_TRAIT_NOT_FIRST] = "when a batch axis is not first",
    [VC_TRAIT_MIDDLE] = "when a batch axis is neither first nor last",
    [VC_TRAIT_POSITIONS_DIFFER] = "when arguments are batched at different positions",
    [VC_TRAIT_OUT_DIM] = "when the out-dim is not 0",
    [VC_TRAIT_RANK_ZERO] = "when lanes have rank 0",
    [VC_TRAIT_RANKS_DIFFER] = "when the ranks differ",
    [VC_TRAIT_EMPTY_LANES] = "when lanes are empty",
    [VC_TRAIT_NARROW_INDEX] = "when indices have 8 or 16 bits",
    [VC_TRAIT_ODD_VALUES] = "when a lane holds extreme values",
};

static const char *const argument_phrases[VC_ARGUMENT_TRAITS] = {
    [VC_ARGUMENT_BATCHED] = "is batched",
    [VC_ARGUMENT_UNBATCHED] = "is not batched",
    [VC_ARGUMENT_NOT_FIRST] = "is batched past its first axis",
    [VC_ARGUMENT_STRIDED] = "is not laid out plainly",
    [VC_ARGUMENT_ABSENT] = "is None",
    [VC_ARGUMENT_NEGATIVE] = "is negative",
    [VC_ARGUMENT_OFF_DEFAULT] = "is off its default",
    [VC_ARGUMENT_RANK_ZERO] = "has rank 0",
};

/* Where two traits tell as much, the one that says more wins: an argument's own, except that with
 * one tensor there is nothing to tell it from. */
static int preference(int bit) {
  if (bit >= VC_FIRST_ARGUMENT_BIT)
    return bit % VC_ARGUMENT_TRAITS == VC_ARGUMENT_NOT_FIRST ||
                   bit % VC_ARGUMENT_TRAITS == VC_ARGUMENT_STRIDED
               ? 0
               : 2;
  return bit < VC_TRAIT_FIRST_ORDINARY ? 3 : 1;
}

/* A case that compared nothing says nothing about one that did. */
static bool is_comparable(const vc_failure *failure, const vc_traits *passing) {
  for (int bit = VC_TRAIT_REJECTED; bit <= VC_TRAIT_NO_VALUES; bit++)
    if (vc_has_trait(passing, bit) && !vc_has_trait(&failure->sometimes, bit))
      return false;
  return vc_has_trait(passing, VC_TRAIT_REJECTED) ||
         !vc_has_trait(&failure->always, VC_TRAIT_REJECTED);
}

/* Of the passing cases that meet the conditions so far: how many there are, and how many lack each
 * trait. */
static int64_t count_passing(const vc_failure *failure, vc_traits conditions,
                             const vc_passing_cases *samples, int sample_count, int64_t *lacking) {
  int64_t total = 0;
  for (int s = 0; s < sample_count; s++) {
    for (int t = 0; t < samples[s].count; t++) {
      const vc_tally *tally = &samples[s].tallies[t];
      if (!is_comparable(failure, &tally->traits) || !vc_traits_include(tally->traits, conditions))
        continue;
      total += tally->count;
      for (int bit = 0; bit < VC_TRAIT_COUNT; bit++)
        lacking[bit] += vc_has_trait(&tally->traits, bit) ? 0 : tally->count;
    }
  }
  return total;
}

/* Those that all its cases have, and without which the smallest has been seen to pass. */
static vc_traits tested_traits(const vc_failure *failure) {
  vc_traits tested = failure->always;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    tested.words[i] &= ~failure->untested.words[i];
  return tested;
}

/* The trait of all failing cases that rules out the most passing ones, or -1 if that is few. */
static int best_condition(const vc_failure *failure, vc_traits conditions,
                          const vc_passing_cases *samples, int sample_count) {
  int64_t lacking[VC_TRAIT_COUNT] = {0};
  int64_t total = count_passing(failure, conditions, samples, sample_count, lacking);
  vc_traits tested = tested_traits(failure);
  int best = -1;
  for (int bit = 0; bit < VC_TRAIT_COUNT; bit++) {
    if (!vc_has_trait(&tested, bit) || bit == VC_TRAIT_REJECTED || bit == VC_TRAIT_NO_VALUES)
      continue;
    if (best < 0 || lacking[bit] > lacking[best] ||
        (lacking[bit] == lacking[best] && preference(bit) > preference(best)))
      best = bit;
  }
  /* Once most of what meets the conditions fails, more of them would describe chance. */
  bool telling = best >= 0 && 3 * lacking[best] > total && 8 * lacking[best] > failure->count;
  return telling ? best : -1;
}

static const char *name_of(const vc_passing_cases *samples, int sample_count, int argument) {
  for (int s = 0; s < sample_count; s++)
    if (samples[s].names->of[argument][0])
      return samples[s].names->of[argument];
  return "?";
}

typedef struct {
  vc_writer writer;
  int count;
  bool in_when; /* the last condition began with "when" */
  bool after_batched;
} sentence;

static void join(sentence *text, bool is_when) {
  vc_put(&text->writer, "%s%s", text->count++ ? " and " : "fails only ",
         is_when && !text->in_when ? "when " : "");
  text->in_when = is_when;
}

static void put_general(sentence *text, const vc_failure *failure, int bit) {
  join(text, false);
  vc_set mild =
      vc_only(VC_TRAIT_SPOILED) | vc_only(VC_TRAIT_BAD_INDEX) | vc_only(VC_TRAIT_SINGULAR);
  if ((bit == VC_TRAIT_POISONED || bit == VC_TRAIT_ODD_VALUES) &&
      (failure->sometimes.words[0] & mild))
    vc_put(&text->writer, "when a lane holds unusual values");
  else if (bit >= VC_TRAIT_DTYPE)
    vc_put(&text->writer, "in %s", vc_dtype_name((vc_dtype)(bit - VC_TRAIT_DTYPE)));
  else if (bit >= VC_TRAIT_LAYOUT)
    vc_put(&text->writer, "when an input is %s",
           vc_layout_name((vc_layout)(bit - VC_TRAIT_LAYOUT)));
  else
    vc_put(&text->writer, "%s", phrases[bit]);
}

static void put_argument(sentence *text, const vc_traits *conditions, int argument,
                         vc_argument_trait trait, const char *name) {
  bool mixed = vc_has_trait(conditions, vc_argument_bit(argument, VC_ARGUMENT_BATCHED)) &&
               vc_has_trait(conditions, vc_argument_bit(argument, VC_ARGUMENT_UNBATCHED));
  if (mixed && trait == VC_ARGUMENT_UNBATCHED)
    return;
  const char *phrase = argument_phrases[trait];
  if (mixed && trait == VC_ARGUMENT_BATCHED)
    phrase = "is only partly batched";
  else if (text->after_batched && trait == VC_ARGUMENT_UNBATCHED)
    phrase = "is not";
  join(text, true);
  vc_put(&text->writer, "`%s` %s", name, phrase);
  text->after_batched = text->after_batched || (trait == VC_ARGUMENT_BATCHED && !mixed);
}

/* "`self` is not batched" is clearer beside the arguments that are. */
static vc_traits with_batching_spelled_out(vc_traits conditions, vc_traits always) {
  vc_traits batching = {{0}};
  for (int argument = 0; argument < VC_TRACKED_ARGUMENTS; argument++) {
    vc_add_trait(&batching, vc_argument_bit(argument, VC_ARGUMENT_BATCHED), true);
    vc_add_trait(&batching, vc_argument_bit(argument, VC_ARGUMENT_UNBATCHED), true);
  }
  if (vc_traits_include((vc_traits){{0}}, vc_traits_in_both(conditions, batching)))
    return conditions;
  return vc_traits_in_either(conditions, vc_traits_in_both(always, batching));
}

/* Shrinking has shown these to be needed, however few passing cases they rule out. */
static vc_traits with_needs(const vc_failure *failure, vc_traits conditions,
                            const vc_passing_cases *samples, int sample_count) {
  vc_traits tested = tested_traits(failure);
  for (int bit = 0; bit < VC_TRAIT_FIRST_ORDINARY; bit++) {
    int64_t lacking[VC_TRAIT_COUNT] = {0};
    if (vc_has_trait(&failure->needs, bit) && vc_has_trait(&tested, bit))
      count_passing(failure, conditions, samples, sample_count, lacking);
    vc_add_trait(&conditions, bit, lacking[bit] > 0);
  }
  return conditions;
}

void vc_diagnose(vc_failure *failure, vc_traits of_all_failures, const vc_passing_cases *samples,
                 int sample_count) {
  vc_traits conditions = {{0}};
  for (int i = 0; i < MOST_CONDITIONS; i++) {
    int bit = best_condition(failure, conditions, samples, sample_count);
    if (bit < 0)
      break;
    vc_add_trait(&conditions, bit, true);
  }
  conditions = with_needs(failure, conditions, samples, sample_count);
  conditions = with_batching_spelled_out(conditions, tested_traits(failure));
  sentence text = {.writer = VC_WRITER(failure->pattern)};
  /* A dtype reads best at the start. */
  for (int bit = VC_TRAIT_DTYPE; bit < VC_TRAIT_DTYPE + VC_FIRST_ARGUMENT_BIT; bit++)
    if (vc_has_trait(&conditions, bit % VC_FIRST_ARGUMENT_BIT))
      put_general(&text, failure, bit % VC_FIRST_ARGUMENT_BIT);
  for (vc_argument_trait trait = 0; trait < VC_ARGUMENT_TRAITS; trait++)
    for (int argument = 0; argument < VC_TRACKED_ARGUMENTS; argument++)
      if (vc_has_trait(&conditions, vc_argument_bit(argument, trait)))
        put_argument(&text, &conditions, argument, trait, name_of(samples, sample_count, argument));
  if (!vc_traits_include(of_all_failures, conditions))
    vc_put(&text.writer, ", apart from the other failures");
}
