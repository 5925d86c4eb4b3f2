/* From failures to the entries that would expect them. */
#ifndef VC_VERIFY_EXPECT_PROPOSALS_H
#define VC_VERIFY_EXPECT_PROPOSALS_H

#include "verify/expect/expectations.h"
#include "verify/results/findings.h"

typedef struct {
  const vc_suite *suite;
  const char *op;
  const char *variant;
  bool has_other_variants; /* so an empty variant has to be written out */
  const char *device;      /* NULL for every one */
  vc_dtypes dtypes;
  vc_dtypes dtypes_of_op; /* VC_EVERY_DTYPE if they are not known */
  vc_kinds kinds;         /* 0 for every one */
  unsigned dimensions;    /* the same */
  bool skips;
  bool is_of_torch; /* the test is one of PyTorch's */
  bool may_pass;    /* its log does not tell a failure from an unexpected success */
} vc_proposal;

/* A line that tells of a failure, but of none that an entry could expect. */
typedef struct vc_unplaced {
  const char *file;
  int line;
  const char *text;
  const char *cause;
  struct vc_unplaced *next;
} vc_unplaced;

/* All zeros is an empty list. What adds to it copies the texts, and fails if memory is short. */
typedef struct {
  bool is_narrow; /* an entry is to name its failure's kinds and dimensions; set it first */
  vc_proposal *items;
  int count, capacity;
  vc_unplaced *unplaced, *last_unplaced;
  int unplaced_count;
  int64_t unlisted_count; /* failures that logs count, but do not name */
  vc_arena texts;
  vc_symbols ops;      /* those that were in a run */
  vc_symbols families; /* how many of those have each name, less its variant */
} vc_proposals;

bool vc_propose(vc_proposals *proposals, vc_proposal proposal);
bool vc_leave_unplaced(vc_proposals *proposals, vc_unplaced line);

/* Each op of a run is noted by its full name, before any failure of that run is proposed. */
bool vc_note_op(vc_proposals *proposals, const char *name);
/* For a failure of ours. `proposal.op` is the subject's full name. Of the failure it reads the
 * verdict, the kinds, the dimensions and `is_cut_short`. */
bool vc_propose_for_failure(vc_proposals *proposals, vc_proposal proposal,
                            const vc_failure *failure);
/* For each failure that is not expected yet, or only for those that come from a missing rule. */
bool vc_propose_for_findings(vc_proposals *proposals, const vc_findings *findings,
                             bool missing_rules_only);

/* Sorts them, and joins those of one test. Call it once, after the last has been added. */
void vc_settle_proposals(vc_proposals *proposals);
void vc_proposals_free(vc_proposals *proposals);

#endif
