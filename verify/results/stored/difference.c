#include "verify/results/stored/difference.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

static bool texts_differ(const char *a, const char *b) {
  return a && b ? strcmp(a, b) != 0 : a != b;
}

/* What of a task differs, given that its op and suite are the same, or NULL. */
static const char *difference_in_task(const vc_results_header *first,
                                      const vc_results_header *other, int index) {
  const vc_task *a = &first->tasks.items[index];
  const vc_task *b = &other->tasks.items[index];
  if (first->digests[index] != other->digests[index] ||
      a->subject->sample_count != b->subject->sample_count ||
      a->subject->dimensions_left_out != b->subject->dimensions_left_out)
    return "another schema, other samples or other rules";
  if (a->selection.digest != b->selection.digest || a->selection.total != b->selection.total ||
      texts_differ(a->selection.criteria, b->selection.criteria))
    return "another selection of cases";
  if (a->subject->dtypes != b->subject->dtypes || texts_differ(a->inapplicable, b->inapplicable))
    return "other dtypes, or other skips";
  return NULL;
}

static void put_difference_in_tasks(vc_writer *writer, const vc_results_header *first,
                                    const vc_results_header *other) {
  for (int i = 0; i < first->tasks.count && writer->length == 0; i++) {
    const vc_task *a = &first->tasks.items[i];
    const vc_task *b = &other->tasks.items[i];
    const char *difference = difference_in_task(first, other, i);
    if (a->suite != b->suite || texts_differ(a->subject->name, b->subject->name))
      vc_put(writer, "it checks %s [%s] in place of %s [%s]", b->subject->name, b->suite->name,
             a->subject->name, a->suite->name);
    else if (difference)
      vc_put(writer, "it has %s for %s [%s]", difference, b->subject->name, b->suite->name);
  }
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

static void put_difference_in_code(vc_writer *writer, const vc_results_header *first,
                                   const vc_results_header *other) {
  const vc_build *added = first_not_among(other->builds, first->builds);
  const vc_build *lacking = first_not_among(first->builds, other->builds);
  size_t i = 0;
  while (first->withheld[i] && !texts_differ(first->withheld[i], other->withheld[i]))
    i++;
  if (!first->builds != !other->builds || (added && lacking))
    vc_put(writer, "it ran with another build of %s",
           first->builds && other->builds ? added->name : "vmapcheck");
  else if (added || lacking)
    vc_put(writer, "it ran %s %s", added ? "with" : "without", (added ? added : lacking)->name);
  else if (first->withheld[i] || other->withheld[i])
    vc_put(writer, "--without-rule took other rules away");
}

void vc_put_difference(vc_writer *writer, const vc_results_header *first,
                       const vc_results_header *other) {
  const vc_task *a = first->tasks.items;
  const vc_task *b = other->tasks.items;
  if (first->shard.count != other->shard.count)
    vc_put(writer, "it is one of %d shard%s, not of %d", other->shard.count,
           vc_plural(other->shard.count), first->shard.count);
  else if (texts_differ(first->release, other->release))
    vc_put(writer, "it is from vmapcheck %s, not %s", other->release, first->release);
  else if (a->profile != b->profile)
    vc_put(writer, "its profile is %s, not %s", b->profile->name, a->profile->name);
  else if (a->seed != b->seed)
    vc_put(writer, "its seed is %" PRIu64 ", not %" PRIu64, b->seed, a->seed);
  else if (a->no_fallback != b->no_fallback)
    vc_put(writer, "it ran %s --no-fallback", b->no_fallback ? "with" : "without");
  else if (a->prepared != b->prepared)
    vc_put(writer, "it ran %s --prepared", b->prepared ? "with" : "without");
  else if (texts_differ(first->expectations, other->expectations))
    vc_put(writer, "it ran with other expectations");
  else if (first->tasks.count != other->tasks.count)
    vc_put(writer, "it has %d pair%s of op and suite, not %d", other->tasks.count,
           vc_plural(other->tasks.count), first->tasks.count);
  else
    put_difference_in_tasks(writer, first, other);
  if (writer->length == 0)
    put_difference_in_code(writer, first, other);
}
