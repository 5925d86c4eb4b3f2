#include "verify/expect/narrowing.h"

/* A name may stand for several kinds, as `crash` does for `hang` too, which is then left out. */
static vc_kinds kinds_to_name(vc_kinds kinds) {
  for (vc_verdict verdict = VC_FAIL_VALUES; verdict < VC_VERDICT_COUNT; verdict++)
    if (kinds & VC_KIND_BIT(verdict))
      kinds = (kinds & ~vc_kinds_named(vc_verdict_name(verdict))) | VC_KIND_BIT(verdict);
  return kinds;
}

vc_phrase vc_spell_narrowing(vc_scope_of_failure scope) {
  vc_phrase phrase;
  vc_writer writer = VC_WRITER(phrase.text);
  vc_kinds kinds = scope.kinds == VC_EVERY_KIND ? 0 : kinds_to_name(scope.kinds);
  bool is_list = __builtin_popcount(kinds) > 1;
  for (vc_kinds left = kinds; left; left &= left - 1)
    vc_put(&writer, "%s'%s'",
           left != kinds ? ", "
           : is_list     ? ", kind=["
                         : ", kind=",
           vc_verdict_name((vc_verdict)__builtin_ctz(left)));
  vc_put_text(&writer, is_list ? "]" : "");
  unsigned dimensions = scope.dimensions == VC_EVERY_DIMENSION ? 0 : scope.dimensions;
  for (unsigned left = dimensions; left; left &= left - 1)
    vc_put(&writer, "%s'%s'", left == dimensions ? ", axes=[" : ", ",
           vc_dimension_name((vc_dimension)__builtin_ctz(left)));
  vc_put_text(&writer, dimensions ? "]" : "");
  return phrase;
}
