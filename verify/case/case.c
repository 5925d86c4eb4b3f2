#include "verify/case/case.h"

#include "base/dtype.h"

bool vc_poison_suits(vc_poison_kind kind, const vc_input *input) {
  unsigned words = input->domain.words;
  bool is_index = words & VC_DOMAIN_INDEX;
  bool discrete = vc_dtype_is_discrete(input->dtype);
  bool is_unsigned = discrete && vc_dtype_table[input->dtype].category != VC_CLASS_SIGNED;
  if (vc_input_count(input) == 0 || input->never_poisoned)
    return false;
  switch (kind) {
  case VC_POISON_HUGE: /* an integer of fixed dtype may be a count, or a size */
    return (vc_is_free(input) || !(words & VC_DOMAIN_RANGE)) && !is_index &&
           (!discrete || (vc_dtype_size(input->dtype) >= 4 && !input->fixed_dtype));
  case VC_POISON_NAN:
  case VC_POISON_INFINITY:
  case VC_POISON_MINUS_INFINITY:
    return !discrete && !(words & VC_DOMAIN_SORTED);
  case VC_POISON_ZERO:
    return !(words & VC_DOMAIN_DISTINCT) && !is_index;
  case VC_POISON_NEGATED:
    return (words & (VC_DOMAIN_POSITIVE | VC_DOMAIN_RANGE | VC_DOMAIN_POSITIVE_DEFINITE)) &&
           !(words & VC_DOMAIN_SORTED) && !is_unsigned;
  case VC_POISON_EXTENT:
    return is_index;
  default:
    return is_index && !is_unsigned;
  }
}

/* The other input may read the values in any order. */
static bool serves(const vc_input *source, const vc_input *other) {
  unsigned ordered = VC_DOMAINS_STRUCTURED & ~VC_DOMAIN_REFINED;
  const vc_domain *has = &source->domain, *needs = &other->domain;
  bool is_alike = has->words == needs->words && has->low == needs->low &&
                  has->high == needs->high && has->extent == needs->extent;
  return source->dtype == other->dtype && !(needs->words & (ordered | VC_DOMAIN_FORMED)) &&
         (is_alike || vc_is_free(other));
}

int vc_source_of_shared(const vc_sample *sample, vc_set pair) {
  if (__builtin_popcountll(pair) != 2 || sample->bundle_count)
    return -1;
  int first = __builtin_ctzll(pair), second = 63 - __builtin_clzll(pair);
  const vc_input *a = &sample->inputs[first], *b = &sample->inputs[second];
  if (a->written || b->written || a->never_batched || b->never_batched)
    return -1;
  return serves(a, b) ? first : serves(b, a) ? second : -1;
}

bool vc_can_share(const vc_batch *batch) {
  if (vc_source_of_shared(batch->sample, batch->shared) < 0 || batch->level_count > 1 ||
      batch->sizes[0] < 1 || batch->sizes[0] > VC_LONG_BATCH)
    return false;
  int first = __builtin_ctzll(batch->shared), second = 63 - __builtin_clzll(batch->shared);
  int64_t count = vc_input_count(&batch->sample->inputs[first]) * vc_input_lanes(batch, 0, first);
  return count > 0 &&
         count == vc_input_count(&batch->sample->inputs[second]) * vc_input_lanes(batch, 0, second);
}
