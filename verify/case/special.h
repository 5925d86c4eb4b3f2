/* Special values, which take the place of ordinary ones in every lane of some inputs. Extreme ones
 * show an intermediate that overflows, wraps or cancels, and singular ones a division by zero. */
#ifndef VC_VERIFY_CASE_SPECIAL_H
#define VC_VERIFY_CASE_SPECIAL_H

#include "verify/case/sample.h"

typedef enum {
  VC_SPECIAL_NONE,
  /* In the first five each input has one sign, so a sum overflows in every order or in none. */
  VC_SPECIAL_LARGEST,
  VC_SPECIAL_LOWEST,
  VC_SPECIAL_OPPOSED,
  VC_SPECIAL_LARGE_ROOT,
  VC_SPECIAL_ONE_SIGN,
  VC_SPECIAL_SMALLEST,
  VC_SPECIAL_SMALL_ROOT,
  VC_SPECIAL_TINY,
  VC_SPECIAL_POWERS,
  VC_SPECIAL_OFFSET,
  VC_SPECIAL_CLOSE,
  VC_SPECIAL_FIRST_SINGULAR,
  VC_SPECIAL_ZEROS = VC_SPECIAL_FIRST_SINGULAR,
  VC_SPECIAL_MINUS_ZEROS,
  VC_SPECIAL_ONES,
  VC_SPECIAL_EQUAL,
  VC_SPECIAL_EQUAL_ROWS,
  VC_SPECIAL_BOUNDARIES,
  VC_SPECIAL_KIND_COUNT,
} vc_special_kind;

typedef struct {
  vc_special_kind kind;
  vc_set bundles; /* of those, only the inputs that the kind suits */
} vc_special;

static inline bool vc_is_extreme(vc_special special) {
  return special.kind && special.kind < VC_SPECIAL_FIRST_SINGULAR;
}

/* Its name in a case's id, and the words for it in a report. */
const char *vc_special_name(vc_special_kind kind);
const char *vc_special_phrase(vc_special_kind kind);

/* Whether such values mean anything for the input, and lie in its domain. */
bool vc_special_suits(vc_special_kind kind, const vc_sample *sample, int input);

/* The bundles that have such an input. */
vc_set vc_suited_bundles(vc_special_kind kind, const vc_sample *sample);

/* Whether an input's values stay in its domain if their signs are changed. */
static inline bool vc_has_free_signs(const vc_input *input) {
  return !(input->domain.words & ~(VC_DOMAIN_NONZERO | VC_DOMAIN_TENTATIVE)) &&
         input->dtype != VC_BOOL;
}

#endif
