/* What can become of a case. */
#ifndef VC_VERIFY_CASE_VERDICT_H
#define VC_VERIFY_CASE_VERDICT_H

#include <stdbool.h>

typedef enum {
  VC_PASS_COMPARED,
  VC_PASS_NO_VALUES, /* there were no finite ones to compare, or the suite compares none */
  VC_PASS_EXCUSED,   /* all the values differ, and rounding is large enough to explain it */
  VC_PASS_REJECTED,  /* by both sides */
  VC_SKIPPED,        /* the function cannot be batched, and says so */
  /* One mistake in a rule often shows in all of these three ways. */
  VC_FAIL_VALUES,
  VC_FAIL_SHAPE,
  VC_FAIL_RAISES,
  VC_FAIL_DTYPE,
  VC_FAIL_ACCEPTS,
  VC_FAIL_NO_RULE,
  VC_FAIL_UNBATCHABLE,
  VC_FAIL_SHARED_WRITE,
  VC_FAIL_DISTRIBUTION, /* these four are of random functions */
  VC_FAIL_DEPENDENCE,
  VC_FAIL_SHARED_DRAW,
  VC_FAIL_OWN_DRAWS,
  VC_FAIL_ALIAS,
  VC_FAIL_OVERWRITE,
  VC_FAIL_OVERRUN,
  VC_FAIL_LEAK,
  VC_FAIL_CRASH,
  VC_FAIL_HANG,
  VC_FAIL_MEMORY,
  VC_FAIL_PLAIN_CALL,
  VC_FAIL_SAMPLE,
  VC_FAIL_UNVERIFIED,
  VC_VERDICT_COUNT,
} vc_verdict;

/* A set of verdicts. Users know a failure's verdict as its kind. */
typedef unsigned vc_kinds;
_Static_assert(VC_VERDICT_COUNT < 32, "a set of verdicts is an unsigned");
#define VC_KIND_BIT(verdict) (1U << (verdict))
#define VC_EVERY_KIND (~0U)

static inline bool vc_is_failure(vc_verdict verdict) { return verdict >= VC_FAIL_VALUES; }

/* Failures of one family may have one cause. */
static inline vc_verdict vc_family_of(vc_verdict verdict) {
  return verdict == VC_FAIL_SHAPE || verdict == VC_FAIL_RAISES ? VC_FAIL_VALUES : verdict;
}

/* Too costly to meet again and again. */
static inline bool vc_is_stall(vc_verdict verdict) {
  return verdict == VC_FAIL_HANG || verdict == VC_FAIL_MEMORY;
}

/* One word, for programs, and a phrase, for people. */
const char *vc_verdict_name(vc_verdict verdict);
const char *vc_verdict_headline(vc_verdict verdict);
/* The failure of that name, or VC_VERDICT_COUNT. */
vc_verdict vc_failure_named(const char *name);
/* Python has fewer kinds, such as "error mismatch". This gives the one that a failure is of. */
const char *vc_verdict_group(vc_verdict verdict);
/* The failures that have this name, or are in a group of this name; none if it is unknown. */
vc_kinds vc_kinds_named(const char *name);
/* Where a headline names vmap and the loop: what to put between two other names. Else NULL. */
const char *vc_verdict_relation(vc_verdict verdict);

#endif
