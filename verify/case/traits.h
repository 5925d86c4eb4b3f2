/* What can be said of a case, as a set of bits. Failures are grouped and diagnosed by these. */
#ifndef VC_VERIFY_CASE_TRAITS_H
#define VC_VERIFY_CASE_TRAITS_H

#include "base/dtype.h"
#include "base/text.h"
#include "verify/case/case.h"
#include "verify/case/verdict.h"

typedef enum {
  /* A case has these only by the plan's design, so a shrunk one that keeps them needs them. */
  VC_TRAIT_NO_LANES,
  VC_TRAIT_ONE_LANE,
  VC_TRAIT_WIDE_BATCH,
  VC_TRAIT_LONG_LANES,
  VC_TRAIT_NESTED,
  VC_TRAIT_IDLE_LEVEL,
  VC_TRAIT_CHUNKED,
  VC_TRAIT_STRIDED,
  VC_TRAIT_MASKED,
  VC_TRAIT_HUGE,
  VC_TRAIT_NOT_FINITE,
  VC_TRAIT_SPOILED,
  VC_TRAIT_BAD_INDEX,
  VC_TRAIT_MIXED_DTYPES,
  VC_TRAIT_THREE_LEVELS,
  VC_TRAIT_EXTREME,
  VC_TRAIT_SINGULAR,
  VC_TRAIT_SHARED,
  VC_TRAIT_UNREACHED,
  VC_TRAIT_OTHER_SHAPES, /* these three are as vc_changes_from_example says */
  VC_TRAIT_OTHER_DTYPES,
  VC_TRAIT_OTHER_ATTRIBUTES,
  VC_TRAIT_AUTOCAST,
  VC_TRAIT_COMPILED,
  VC_TRAIT_DYNAMIC,
  VC_TRAIT_FIRST_ORDINARY,

  VC_TRAIT_NEGATIVE_INDEX = VC_TRAIT_FIRST_ORDINARY,
  VC_TRAIT_POISONED,
  VC_TRAIT_MANY_ELEMENTS,
  VC_TRAIT_VAST_BATCH,
  VC_TRAIT_BATCH_IS_EXTENT,
  VC_TRAIT_BOTH_LEVELS,
  VC_TRAIT_SOME_UNBATCHED,
  VC_TRAIT_SEVERAL_BATCHED,
  VC_TRAIT_NOT_FIRST,
  VC_TRAIT_MIDDLE,
  VC_TRAIT_POSITIONS_DIFFER,
  VC_TRAIT_OUT_DIM,
  VC_TRAIT_RANK_ZERO,
  VC_TRAIT_RANKS_DIFFER,
  VC_TRAIT_EMPTY_LANES,
  VC_TRAIT_NARROW_INDEX,
  VC_TRAIT_ODD_VALUES,                                /* poisoned or special ones */
  VC_TRAIT_LAYOUT,                                    /* plus a vc_layout */
  VC_TRAIT_DTYPE = VC_TRAIT_LAYOUT + VC_LAYOUT_COUNT, /* plus a vc_dtype */
  /* These two sort cases into those that can be held against each other. */
  VC_TRAIT_REJECTED = VC_TRAIT_DTYPE + VC_DTYPE_COUNT,
  VC_TRAIT_NO_VALUES,
} vc_trait;

/* Each of the first arguments has a byte of its own, after two words for those above. */
typedef enum {
  VC_ARGUMENT_BATCHED,
  VC_ARGUMENT_UNBATCHED,
  VC_ARGUMENT_NOT_FIRST,
  VC_ARGUMENT_STRIDED,
  VC_ARGUMENT_ABSENT,
  VC_ARGUMENT_NEGATIVE,
  VC_ARGUMENT_OFF_DEFAULT,
  VC_ARGUMENT_RANK_ZERO,
  VC_ARGUMENT_TRAITS,
} vc_argument_trait;

enum {
  VC_TRACKED_ARGUMENTS = 16,
  VC_FIRST_ARGUMENT_BIT = 128,
  VC_TRAIT_WORDS = 4,
  VC_TRAIT_COUNT = 64 * VC_TRAIT_WORDS
};

typedef struct {
  uint64_t words[VC_TRAIT_WORDS];
} vc_traits;

typedef struct {
  char of[VC_TRACKED_ARGUMENTS][32];
} vc_argument_names;

static inline int vc_argument_bit(int argument, vc_argument_trait trait) {
  return VC_FIRST_ARGUMENT_BIT + argument * VC_ARGUMENT_TRAITS + (int)trait;
}

static inline bool vc_has_trait(const vc_traits *traits, int bit) {
  return vc_in_set(traits->words[bit / 64], bit % 64);
}

static inline void vc_add_trait(vc_traits *traits, int bit, bool holds) {
  traits->words[bit / 64] |= (uint64_t)holds << (bit % 64);
}

vc_traits vc_traits_in_both(vc_traits a, vc_traits b);
vc_traits vc_traits_in_either(vc_traits a, vc_traits b);
bool vc_traits_include(vc_traits all, vc_traits some);

vc_traits vc_batch_traits(const vc_batch *batch, vc_dtype dtype);
void vc_add_arrangement_traits(vc_traits *traits, const vc_case *tried);

static inline vc_traits vc_case_traits(const vc_case *tried, vc_dtype dtype) {
  vc_traits traits = vc_batch_traits(&tried->batch, dtype);
  vc_add_arrangement_traits(&traits, tried);
  return traits;
}

/* Keeps those that a shrunk case would not have unless the failure needed them. */
vc_traits vc_special_traits(vc_traits traits);

void vc_name_arguments(vc_argument_names *names, const vc_sample *sample);

#endif
