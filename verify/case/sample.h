/* Variations of a sample. An edit may well make it invalid: only the subject can tell. */
#ifndef VC_VERIFY_CASE_SAMPLE_H
#define VC_VERIFY_CASE_SAMPLE_H

#include "verify/case/subject.h"
#include "verify/case/workspace.h"

/* A set of bundles, or of extents. */
typedef uint64_t vc_set;

static inline vc_set vc_only(int member) { return (vc_set)1 << member; }
static inline bool vc_in_set(vc_set set, int member) { return (set >> member & 1) != 0; }
static inline vc_set vc_first(int count) { return count >= 64 ? ~(vc_set)0 : vc_only(count) - 1; }

/* A case says how each *bundle* of inputs is batched and laid out. Each input is a bundle of its
 * own, unless the subject has tied it to another, or there are more inputs than a set has room for.
 */
enum { VC_MAX_BUNDLES = 64 };

static inline int vc_bundle_of(const vc_sample *sample, int input) {
  return sample->bundle_count ? sample->inputs[input].bundle : input;
}

static inline int vc_count_bundles(const vc_sample *sample) {
  return sample->bundle_count ? sample->bundle_count : sample->input_count;
}

static inline bool vc_has_input(vc_set bundles, const vc_sample *sample, int input) {
  return vc_in_set(bundles, vc_bundle_of(sample, input));
}

/* The set of an input's bundle alone. */
static inline vc_set vc_only_input(const vc_sample *sample, int input) {
  return vc_only(vc_bundle_of(sample, input));
}

/* The first of the bundle's inputs that have the greatest rank, whose positions are the bundle's.
 */
int vc_leading_input(const vc_sample *sample, int bundle);

/* The subject's `describe`, which the engine calls only through this. It also makes the bundles. */
bool vc_describe_sample(const vc_subject *subject, int index, vc_dtype dtype, vc_sample *sample,
                        vc_error *error);

static inline vc_ints vc_input_shape(const vc_input *input) {
  return (vc_ints){input->shape, input->rank};
}

enum {
  /* Those that tie an element to others. */
  VC_DOMAINS_STRUCTURED = VC_DOMAINS_OF_MATRICES | VC_DOMAIN_DISTINCT | VC_DOMAIN_SORTED |
                          VC_DOMAIN_DRAWN | VC_DOMAIN_REFINED,
};

/* Whether a value outside its domain, if it has one, is still judged. */
static inline bool vc_is_free(const vc_input *input) {
  return !(input->domain.words & ~VC_DOMAIN_REFINED) || (input->domain.words & VC_DOMAIN_TENTATIVE);
}

int64_t vc_input_count(const vc_input *input);
/* The elements in the largest input, and the axes in the one with the most. */
int64_t vc_largest_lane(const vc_sample *sample);
int vc_greatest_rank(const vc_sample *sample);
bool vc_sample_has_extent(const vc_sample *sample, int64_t extent);
/* In shapes, dtypes and attributes. One is a variation of the other. */
bool vc_samples_equal(const vc_sample *a, const vc_sample *b);

static inline const vc_sample *vc_before_shrinking(const vc_sample *sample) {
  return sample->unshrunk ? sample->unshrunk : sample;
}

/* How a sample differs from its `example`. What shrinking took from its shapes does not count. */
enum { VC_OTHER_SHAPES = 1, VC_OTHER_DTYPES = 2, VC_OTHER_ATTRIBUTES = 4 };
unsigned vc_changes_from_example(const vc_sample *sample);

static inline bool vc_keeps_shapes(const vc_subject *subject, const vc_sample *sample) {
  return subject->fixed_shapes && !sample->example;
}

bool vc_sample_writes(const vc_sample *sample);

/* An int as a list of one, or a list; nothing for any other kind. */
vc_ints vc_attribute_ints(const vc_attribute *attribute);
bool vc_values_equal(vc_value a, vc_value b);
bool vc_is_at_default(const vc_attribute *attribute);

static inline bool vc_takes_text(const vc_attribute *attribute) {
  return attribute->value.kind == VC_VALUE_TEXT || attribute->choices;
}

/* A copy that can be edited. It expects no error, whatever the original did. */
vc_sample *vc_sample_copy(vc_workspace *space, const vc_sample *sample);
/* The items of vc_attribute_ints. Only a copy owns them. */
int64_t *vc_editable_ints(vc_attribute *attribute);

/* The first 64 extents above 1, in the inputs' shapes and in attributes. */
typedef struct {
  int64_t *at[64];
  int count;
} vc_extents;

/* The sample must be a copy. */
vc_extents vc_extents_of(vc_sample *sample);
vc_set vc_extents_equal_to(const vc_extents *extents, int64_t value);
/* Sets the chosen extents, which are equal, and keeps indices within them. */
void vc_resize(vc_sample *sample, const vc_extents *extents, vc_set chosen, int64_t value);

/* Removes an axis of one input. Attributes that name axes of the first input follow it. */
void vc_drop_axis(vc_sample *sample, int input, int axis);
/* The reverse, at the front. The input must have room for one more axis. */
void vc_add_leading_axis(vc_sample *sample, int input, int64_t extent);
/* Spells an attribute's axes from the end, or from the start. False if that changes nothing. */
bool vc_respell_axes(vc_sample *sample, int attribute, bool from_end);

#endif
