#include "verify/explain/causes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "verify/explain/experiments.h"

/* Of two cases with one cause: the one that is known to replay, then that on values like the
 * example's, then that needs less, then explains more, then is smaller. */
static bool shows_better(const vc_failure *a, const vc_failure *b) {
  if (a->afresh != b->afresh)
    return a->afresh > b->afresh;
  if (a->is_off_form != b->is_off_form)
    return b->is_off_form;
  if (!vc_traits_include(a->needs, b->needs) || !vc_traits_include(b->needs, a->needs))
    return vc_traits_include(b->needs, a->needs);
  if (!a->finding[0] != !b->finding[0])
    return a->finding[0];
  return a->verdict != b->verdict ? a->verdict < b->verdict : a->size < b->size;
}

static void absorb(vc_failure *kept, const vc_failure *other) {
  int64_t count = kept->count + other->count;
  int64_t as_given = kept->as_given + other->as_given;
  vc_traits always = vc_traits_in_both(kept->always, other->always);
  vc_traits sometimes = vc_traits_in_either(kept->sometimes, other->sometimes);
  unsigned dimensions = kept->dimensions | other->dimensions;
  vc_kinds kinds = kept->kinds | other->kinds;
  uint64_t sources = kept->sources | other->sources;
  bool is_cut_short = kept->is_cut_short || other->is_cut_short;
  bool are_unlike = strcmp(kept->headline, other->headline) != 0;
  if (shows_better(other, kept))
    *kept = *other;
  /* Copies were not seen to pass in the other's cases. */
  if (are_unlike && strcmp(kept->finding, VC_COPIES_PASS) == 0)
    snprintf(kept->finding, sizeof kept->finding, "this case " VC_COPIES_PASS);
  kept->count = count;
  kept->as_given = as_given;
  kept->always = always;
  kept->sometimes = sometimes;
  kept->dimensions = dimensions;
  kept->kinds = kinds;
  kept->is_cut_short = is_cut_short;
  kept->sources = sources;
}

/* Some needs are different ways to one end: any poison shows that lanes affect each other, a huge
 * lane overflows as extreme values do, and either long lanes or many of them make an input large.
 */
static bool need_alike(const vc_failure *a, const vc_failure *b) {
  vc_traits shared = vc_traits_in_both(a->always, b->always);
  vc_set alike = 0;
  vc_set large = vc_only(VC_TRAIT_HUGE) | vc_only(VC_TRAIT_EXTREME);
  bool have_odd_values =
      vc_has_trait(&shared, VC_TRAIT_POISONED) || vc_has_trait(&shared, VC_TRAIT_ODD_VALUES);
  if (have_odd_values && strcmp(a->headline, b->headline) == 0)
    alike |= large;
  if (have_odd_values && a->finding[0] && b->finding[0])
    alike |= large | vc_only(VC_TRAIT_NOT_FINITE) | vc_only(VC_TRAIT_SPOILED) |
             vc_only(VC_TRAIT_SINGULAR);
  if (vc_has_trait(&shared, VC_TRAIT_MANY_ELEMENTS))
    alike |= vc_only(VC_TRAIT_WIDE_BATCH) | vc_only(VC_TRAIT_LONG_LANES);
  vc_traits either = {{alike}};
  return vc_has_same_cause(a, b->verdict, vc_traits_in_either(b->needs, either)) &&
         vc_has_same_cause(b, a->verdict, vc_traits_in_either(a->needs, either));
}

/* A subject that can tell causes apart attaches a text for each. */
static bool are_told_apart(const vc_failure *a, const vc_failure *b) {
  const json_t *first = json_object_get(a->attachments, "cause");
  const json_t *second = json_object_get(b->attachments, "cause");
  return first && second && !json_equal(first, second);
}

/* A failure that needs less than another of its family is taken to explain that one too. */
static bool are_related(const vc_failure *a, const vc_failure *b) {
  return vc_has_same_cause(a, b->verdict, b->needs) || vc_has_same_cause(b, a->verdict, a->needs) ||
         need_alike(a, b);
}

bool vc_add_cause(vc_failure **list, int *count, const vc_failure *failure) {
  int home = *count;
  vc_failure *failures = realloc(*list, (size_t)(home + 1) * sizeof *failures);
  if (!failures)
    return false;
  *list = failures;
  failures[home] = *failure;
  int kept = home + 1;
  for (int i = home - 1; i >= 0; i--) {
    if (!are_related(&failures[i], &failures[home]) ||
        are_told_apart(&failures[i], &failures[home]))
      continue;
    absorb(&failures[i], &failures[home]);
    for (kept--; home < kept; home++)
      failures[home] = failures[home + 1];
    home = i;
  }
  *count = kept;
  return true;
}
