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
