/* A failure, as the reports show it. This folder makes one from a failing case: it shrinks the
 * case, puts it into words, experiments on it, and finds what the failing cases have in common. It
 * only ever explains. Whether a case fails has been decided before, and nothing here can change
 * that. */
#ifndef VC_VERIFY_EXPLAIN_FAILURE_H
#define VC_VERIFY_EXPLAIN_FAILURE_H

#include "verify/case/task.h"
#include "verify/case/traits.h"

enum { VC_MOST_MARKS = 16 };

typedef struct {
  char label[48];
  char text[1000];
  /* The parts of the text in which the two sides differ, in order: where each begins and ends. */
  int16_t marks[VC_MOST_MARKS][2];
  int mark_count;
} vc_remark;

enum { VC_ID_SIZE = 4096, VC_MOST_REMARKS = 4, VC_MOST_SOURCES = 64 };

/* What the case that is shown does in a fresh worker. Of two with one cause, the greater is shown.
 */
typedef enum {
  VC_AFRESH_PASSES = -1, /* so its id would not replay it */
  VC_AFRESH_UNTRIED,
  VC_AFRESH_FAILS_LATER, /* after the earlier calls that its id names */
  VC_AFRESH_FAILS,
} vc_afresh;

/* As the JSON names it; NULL for one that is untried. */
static inline const char *vc_afresh_name(vc_afresh afresh) {
  static const char *const names[] = {"passes", NULL, "fails_after_others", "fails"};
  return names[afresh - VC_AFRESH_PASSES];
}

/* The failing cases that have one cause, and the smallest of them. */
typedef struct {
  vc_verdict verdict; /* of the smallest */
  vc_kinds kinds;     /* of all the cases */
  /* In a summary: the failures of samples that it joins. Bit N is for the task's Nth, in the plan's
   * order, and the last bit for all later ones too. Bit 0 is for one that no sample has. */
  uint64_t sources;
  int64_t count;
  int64_t as_given; /* of those, the cases of which vc_is_as_given holds */
  bool is_off_form; /* as in vc_sample */
  vc_traits needs;  /* the special traits that shrinking could not take away */
  vc_traits always; /* those of all the cases, and of any */
  vc_traits sometimes;
  bool is_cut_short;   /* cases were passed over, so it may show in more ways */
  bool has_exception;  /* a case that has all of `always` has passed */
  vc_traits untested;  /* those of the smallest that no experiment on it has shown to be needed */
  unsigned dimensions; /* of the plan, that the cases came from */
  int64_t size;        /* of the smallest, for choosing between two */
  char headline[96];
  char lacking_rule[96];              /* for VC_FAIL_NO_RULE: the op, if the subject says */
  vc_remark remarks[VC_MOST_REMARKS]; /* the case, and the evidence */
  int remark_count;
  bool lacks_derivative; /* the loop said that there is none */
  char finding[192];     /* from experiments on the smallest case */
  char pattern[320];     /* from holding the failing cases against the passing ones */
  char id[VC_ID_SIZE];
  vc_afresh afresh;
  json_t *attachments; /* texts by name, or NULL; whatever holds the failure keeps them alive */
} vc_failure;

static inline bool vc_can_replay(const vc_failure *failure) {
  return failure->id[0] && failure->afresh != VC_AFRESH_PASSES;
}

/* Those of the units that its cases came from. */
static inline vc_dtypes vc_failing_dtypes(const vc_failure *failure) {
  vc_dtypes dtypes = 0;
  for (int dtype = 0; dtype < VC_DTYPE_COUNT; dtype++)
    dtypes |= (vc_dtypes)vc_has_trait(&failure->sometimes, VC_TRAIT_DTYPE + dtype) << dtype;
  return dtypes;
}

/* Why a subject holds its rule blameless for a failure, or NULL. */
static inline const char *vc_pardon_of(const vc_failure *failure) {
  return json_string_value(json_object_get(failure->attachments, "excuse"));
}

/* What an entry must cover to expect it. */
static inline vc_scope_of_failure vc_scope_of(const vc_failure *failure, vc_dtypes dtypes) {
  return (vc_scope_of_failure){dtypes, failure->kinds,
                               failure->dimensions ? failure->dimensions : VC_EVERY_DIMENSION};
}

/* Whether a failure with these traits is taken for one more case of `known`. */
static inline bool vc_has_same_cause(const vc_failure *known, vc_verdict verdict,
                                     vc_traits traits) {
  return vc_family_of(known->verdict) == vc_family_of(verdict) &&
         vc_traits_include(traits, known->needs);
}

#endif
