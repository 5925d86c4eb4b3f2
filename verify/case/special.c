#include "verify/case/special.h"

#include "base/dtype.h"

enum { FLOATS = 1, INTEGERS = 2, BOOLS = 4, NUMBERS = FLOATS | INTEGERS, ALL = NUMBERS | BOOLS };

/* Domain words that a change of the values keeps true. */
enum {
  BY_SIZE = VC_DOMAIN_POSITIVE | VC_DOMAIN_NONZERO,
  BY_ORDER = VC_DOMAIN_DISTINCT | VC_DOMAIN_SORTED,
  BY_SCALING = BY_SIZE | BY_ORDER | VC_DOMAINS_OF_MATRICES,
  BY_CHOICE = BY_SIZE | VC_DOMAIN_RANGE | VC_DOMAIN_INDEX | VC_DOMAIN_SORTED,
};

static const struct {
  const char *name, *phrase;
  unsigned dtypes, keeps;
} kinds[VC_SPECIAL_KIND_COUNT] = {
    [VC_SPECIAL_NONE] = {"none", "ordinary values", 0, 0},
    [VC_SPECIAL_LARGEST] = {"largest", "values near the dtype's largest", NUMBERS, BY_SIZE},
    [VC_SPECIAL_LOWEST] = {"lowest", "values near the dtype's lowest", NUMBERS, VC_DOMAIN_NONZERO},
    [VC_SPECIAL_OPPOSED] = {"opposed", "values near the dtype's two ends", NUMBERS,
                            VC_DOMAIN_NONZERO},
    [VC_SPECIAL_LARGE_ROOT] = {"large-root", "values whose squares overflow", NUMBERS, BY_SCALING},
    [VC_SPECIAL_ONE_SIGN] = {"one-sign", "values of one sign", NUMBERS, BY_SIZE},
    [VC_SPECIAL_SMALLEST] = {"smallest", "values near the dtype's smallest", FLOATS,
                             BY_SIZE | BY_ORDER},
    [VC_SPECIAL_SMALL_ROOT] = {"small-root", "values whose squares underflow", FLOATS, BY_SCALING},
    [VC_SPECIAL_TINY] = {"tiny", "values that are lost beside 1", FLOATS, BY_SCALING},
    [VC_SPECIAL_POWERS] = {"powers", "integers around powers of two", INTEGERS, BY_SIZE},
    [VC_SPECIAL_OFFSET] = {"offset", "values with a large common offset", FLOATS,
                           BY_SIZE | VC_DOMAIN_SORTED},
    [VC_SPECIAL_CLOSE] = {"close", "nearly equal values", FLOATS, BY_CHOICE},
    [VC_SPECIAL_ZEROS] = {"zeros", "only zeros", ALL, BY_CHOICE & ~BY_SIZE},
    [VC_SPECIAL_MINUS_ZEROS] = {"minus-zeros", "only negative zeros", FLOATS, 0},
    [VC_SPECIAL_ONES] = {"ones", "only ones", ALL, BY_CHOICE},
    [VC_SPECIAL_EQUAL] = {"equal", "the same row throughout", ALL, BY_CHOICE},
    [VC_SPECIAL_EQUAL_ROWS] = {"equal-rows", "equal rows", ALL, BY_CHOICE},
    [VC_SPECIAL_BOUNDARIES] = {"boundaries", "values on a boundary", FLOATS,
                               BY_SIZE | VC_DOMAIN_RANGE},
};

const char *vc_special_name(vc_special_kind kind) { return kinds[kind].name; }

const char *vc_special_phrase(vc_special_kind kind) { return kinds[kind].phrase; }

static bool is_within_bounds(const vc_domain *domain, double value) {
  return (!(domain->words & VC_DOMAIN_RANGE) || (domain->low <= value && value <= domain->high)) &&
         (!(domain->words & VC_DOMAIN_INDEX) || value < (double)domain->extent);
}

/* An integer that does not follow the sample's dtype may be a count or a size, if it stands alone
 * or beside floats. */
static bool may_be_count(const vc_sample *sample, const vc_input *input) {
  bool is_doubtful = vc_input_count(input) == 1;
  for (int i = 0; i < sample->input_count; i++)
    is_doubtful |= !sample->inputs[i].fixed_dtype != !input->fixed_dtype ||
                   !vc_dtype_is_discrete(sample->inputs[i].dtype);
  return is_doubtful && (input->fixed_dtype || input->is_guessed);
}

bool vc_special_suits(vc_special_kind kind, const vc_sample *sample, int index) {
  const vc_input *input = &sample->inputs[index];
  bool is_discrete = vc_dtype_is_discrete(input->dtype);
  unsigned class = input->dtype == VC_BOOL ? BOOLS : is_discrete ? INTEGERS : FLOATS;
  unsigned words = input->domain.words & ~(VC_DOMAIN_REFINED | VC_DOMAIN_TENTATIVE);
  if (!(kinds[kind].dtypes & class) || vc_input_count(input) == 0 || input->never_poisoned)
    return false;
  if (kind == VC_SPECIAL_EQUAL_ROWS && (input->rank < 2 || vc_input_count(input) == 1))
    return false;
  if (input->domain.words & VC_DOMAIN_TENTATIVE)
    words &= ~(VC_DOMAIN_RANGE | BY_ORDER);
  else if ((kind == VC_SPECIAL_ZEROS || kind == VC_SPECIAL_ONES) &&
           !is_within_bounds(&input->domain, kind == VC_SPECIAL_ONES))
    return false;
  bool goes_to_zero = kind >= VC_SPECIAL_SMALLEST && kind <= VC_SPECIAL_TINY;
  if (goes_to_zero && is_within_bounds(&input->domain, 0))
    words &= ~VC_DOMAIN_RANGE;
  if (is_discrete && kind < VC_SPECIAL_FIRST_SINGULAR) {
    /* All that an example shows of an integer's range is its sign. */
    if (input->is_guessed && (words & VC_DOMAIN_RANGE))
      words ^= VC_DOMAIN_RANGE | (input->domain.low >= 0 ? VC_DOMAIN_POSITIVE : 0);
    if (may_be_count(sample, input) || (words & ~BY_SIZE))
      return false;
  }
  return !(words & ~kinds[kind].keeps);
}

vc_set vc_suited_bundles(vc_special_kind kind, const vc_sample *sample) {
  vc_set suited = 0;
  for (int i = 0; i < sample->input_count; i++)
    suited |= vc_special_suits(kind, sample, i) ? vc_only_input(sample, i) : 0;
  return suited;
}
