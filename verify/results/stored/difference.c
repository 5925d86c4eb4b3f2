/* Why two results files are not shards of one run. */
#include <inttypes.h>
#include <string.h>

#include "verify/results/stored/header.h"

static bool texts_differ(const char *a, const char *b) {
  return a && b ? strcmp(a, b) != 0 : a != b;
}

/* What of a task differs, given that its op and suite are the same, or NULL. */
static const char *difference_in_task(const vc_task *a, const vc_task *b, bool digests_agree) {
  if (texts_differ(a->subject->device_type, b->subject->device_type))
    return "another device";
  if (!digests_agree || a->subject->sample_count != b->subject->sample_count ||
      a->subject->dimensions_left_out != b->subject->dimensions_left_out)
    return "another schema, other samples or other rules";
  if (a->selection.digest != b->selection.digest || a->selection.total != b->selection.total ||
      texts_differ(a->selection.criteria, b->selection.criteria))
    return "another selection of cases";
  if (a->subject->dtypes != b->subject->dtypes || texts_differ(a->inapplicable, b->inapplicable))
    return "other dtypes, or other skips";
  return NULL;
}

/* The first of `builds` that is not among `others`, or NULL. */
static const vc_build *first_not_among(const vc_build *builds, const vc_build *others) {
  for (; builds; builds = builds->next) {
    const vc_build *other = others;
    while (other && other->digest != builds->digest)
      other = other->next;
    if (!other)
      break;
  }
  return builds;
}

static vc_phrase difference_in_code(const vc_results_header *first,
                                    const vc_results_header *other) {
  const vc_build *added = first_not_among(other->builds, first->builds);
  const vc_build *lacking = first_not_among(first->builds, other->builds);
  if (!first->builds != !other->builds || (added && lacking))
    return vc_spell("it ran with another build of %s",
                    first->builds && other->builds ? added->name : "vmapcheck");
  if (added || lacking)
    return vc_spell("it ran %s %s", added ? "with" : "without", (added ? added : lacking)->name);
  size_t i = 0;
  while (first->withheld[i] && !texts_differ(first->withheld[i], other->withheld[i]))
    i++;
  return vc_spell(
      "%s", first->withheld[i] || other->withheld[i] ? "--without-rule took other rules away" : "");
}

vc_phrase vc_difference_in_plans(const vc_results_header *first, const vc_results_header *other) {
  const vc_task *a = first->tasks.items, *b = other->tasks.items;
  if (first->shard.count != other->shard.count)
    return vc_spell("it is one of %d shard%s, not of %d", other->shard.count,
                    vc_plural(other->shard.count), first->shard.count);
  if (texts_differ(first->release, other->release))
    return vc_spell("it is from vmapcheck %s, not %s", other->release, first->release);
  if (a->profile != b->profile)
    return vc_spell("its profile is %s, not %s", b->profile->name, a->profile->name);
  if (a->seed != b->seed)
    return vc_spell("its seed is %" PRIu64 ", not %" PRIu64, b->seed, a->seed);
  if (a->no_fallback != b->no_fallback)
    return vc_spell("it ran %s --no-fallback", b->no_fallback ? "with" : "without");
  if (a->prepared != b->prepared)
    return vc_spell("it ran %s --prepared", b->prepared ? "with" : "without");
  if (texts_differ(first->expectations, other->expectations))
    return vc_spell("it ran with other expectations");
  if (first->tasks.count != other->tasks.count)
    return vc_spell("it has %d pair%s of op and suite, not %d", other->tasks.count,
                    vc_plural(other->tasks.count), first->tasks.count);
  for (int i = 0; i < first->tasks.count; i++, a++, b++) {
    if (a->suite != b->suite || texts_differ(a->subject->name, b->subject->name))
      return vc_spell("it checks %s [%s] in place of %s [%s]", b->subject->name, b->suite->name,
                      a->subject->name, a->suite->name);
    const char *difference = difference_in_task(a, b, first->digests[i] == other->digests[i]);
    if (difference)
      return vc_spell("it has %s for %s [%s]", difference, b->subject->name, b->suite->name);
  }
  return difference_in_code(first, other);
}
