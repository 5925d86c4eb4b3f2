#include "verify/case/verdict.h"

#include <string.h>

static const struct {
  const char *name;
  const char *headline;
} verdicts[VC_VERDICT_COUNT] = {
    [VC_PASS_COMPARED] = {"compared", "vmap agrees with the loop"},
    [VC_PASS_NO_VALUES] = {"no_values", "vmap runs; no values were compared"},
    [VC_PASS_EXCUSED] = {"no_values", "vmap runs; all its values are lost in rounding"},
    [VC_PASS_REJECTED] = {"rejected", "the arguments are rejected, as they should be"},
    [VC_SKIPPED] = {"skipped", "the function cannot be batched"},
    [VC_FAIL_VALUES] = {"values", "wrong values"},
    [VC_FAIL_SHAPE] = {"shape", "wrong shape"},
    [VC_FAIL_RAISES] = {"raises", "vmap fails where the loop does not"},
    [VC_FAIL_DTYPE] = {"dtype", "wrong dtype"},
    [VC_FAIL_ACCEPTS] = {"accepts", "vmap accepts what the loop rejects"},
    [VC_FAIL_NO_RULE] = {"no_rule", "no batching rule"},
    [VC_FAIL_UNBATCHABLE] = {"unbatchable", "cannot be batched"},
    [VC_FAIL_SHARED_WRITE] = {"shared_write", "lanes write to one unbatched tensor, with no error"},
    [VC_FAIL_DISTRIBUTION] = {"distribution",
                              "vmap keeps drawing values that the loop seldom does"},
    [VC_FAIL_DEPENDENCE] = {"dependence",
                            "a lane's elements do not share random draws as in the loop"},
    [VC_FAIL_SHARED_DRAW] = {"shared_draw",
                             "lanes share a random draw, but should each have their own"},
    [VC_FAIL_OWN_DRAWS] = {"own_draws", "lanes have their own random draws, but should share one"},
    [VC_FAIL_ALIAS] = {"alias", "the result's aliasing is not as promised"},
    [VC_FAIL_OVERWRITE] = {"overwrite", "an input is overwritten"},
    [VC_FAIL_OVERRUN] = {"overrun", "memory is written out of bounds"},
    [VC_FAIL_LEAK] = {"leak", "memory leaks"},
    [VC_FAIL_CRASH] = {"crash", "crashes"},
    [VC_FAIL_HANG] = {"hang", "hangs"},
    [VC_FAIL_MEMORY] = {"memory", "allocates without end"},
    [VC_FAIL_PLAIN_CALL] = {"plain_call", "broken even without vmap"},
    [VC_FAIL_SAMPLE] = {"sample", "a sample marked invalid is accepted"},
    [VC_FAIL_UNVERIFIED] = {"unverified", "not verified: no sample had any values compared"},
};

const char *vc_verdict_name(vc_verdict verdict) { return verdicts[verdict].name; }

const char *vc_verdict_headline(vc_verdict verdict) { return verdicts[verdict].headline; }

vc_verdict vc_failure_named(const char *name) {
  vc_verdict verdict = VC_FAIL_VALUES;
  while (verdict < VC_VERDICT_COUNT && strcmp(name, verdicts[verdict].name) != 0)
    verdict++;
  return verdict;
}

const char *vc_verdict_group(vc_verdict verdict) {
  static const char *const groups[VC_VERDICT_COUNT] = {
      [VC_FAIL_RAISES] = "error mismatch",
      [VC_FAIL_ACCEPTS] = "error mismatch",
      [VC_FAIL_SHARED_WRITE] = "error mismatch",
      [VC_FAIL_NO_RULE] = "cannot be batched",
      [VC_FAIL_UNBATCHABLE] = "cannot be batched",
      [VC_FAIL_DISTRIBUTION] = "values",
      [VC_FAIL_DEPENDENCE] = "randomness",
      [VC_FAIL_SHARED_DRAW] = "randomness",
      [VC_FAIL_OWN_DRAWS] = "randomness",
      [VC_FAIL_ALIAS] = "aliasing",
      [VC_FAIL_OVERWRITE] = "aliasing",
      [VC_FAIL_OVERRUN] = "memory",
      [VC_FAIL_LEAK] = "memory",
      [VC_FAIL_HANG] = "crash",
      [VC_FAIL_MEMORY] = "crash",
      [VC_FAIL_PLAIN_CALL] = "crash",
      [VC_FAIL_SAMPLE] = "unverified",
  };
  return groups[verdict] ? groups[verdict] : verdicts[verdict].name;
}

vc_kinds vc_kinds_named(const char *name) {
  /* Python gives this kind to a function that it cannot verify for that reason. */
  vc_kinds kinds = strcmp(name, "nondeterministic") == 0 ? VC_KIND_BIT(VC_FAIL_UNVERIFIED) : 0;
  for (vc_verdict verdict = VC_FAIL_VALUES; verdict < VC_VERDICT_COUNT; verdict++)
    if (strcmp(name, verdicts[verdict].name) == 0 || strcmp(name, vc_verdict_group(verdict)) == 0)
      kinds |= VC_KIND_BIT(verdict);
  return kinds;
}

const char *vc_verdict_relation(vc_verdict verdict) {
  static const char *const relations[VC_VERDICT_COUNT] = {[VC_PASS_COMPARED] = "agrees with",
                                                          [VC_FAIL_RAISES] = "fails, unlike",
                                                          [VC_FAIL_ACCEPTS] =
                                                              "accepts what is rejected by"};
  return relations[verdict];
}
