/* What a plan is made from, and what it is made of. */
#ifndef VC_VERIFY_PLAN_REQUEST_H
#define VC_VERIFY_PLAN_REQUEST_H

#include "verify/case/task.h"
#include "verify/case/traits.h"

/* How the plain call takes a sample. */
typedef struct {
  vc_verdict verdict;      /* VC_PASS_NO_VALUES if it runs, VC_PASS_REJECTED, or worse */
  vc_error_kind rejection; /* with VC_PASS_REJECTED */
  const char *message;     /* the same; it lasts until the next question */
  bool is_fatal;           /* asking has cost a worker */
  bool has_results;        /* it runs, and their shapes do not depend on the values */
  bool is_finite;          /* so are the first values of each */
  int output_count;
  int output_rank; /* the greatest, or -1 if there is no output */
  uint64_t
      digest; /* of the results' first values, which are the same for the same shapes of inputs */
  int64_t largest_result; /* in elements */
  double made_size;       /* of the results and intermediates, as size.h reckons it */
} vc_answer;

typedef struct {
  vc_workspace *space; /* the plan is kept here */
  vc_unit unit;        /* any of the sample's */
  const vc_sample *sample;
  vc_answer answer; /* on that sample */
  unsigned dimensions;
  vc_answer (*ask)(void *asker, vc_dimension dimension, const vc_sample *variation);
  void *asker;
} vc_plan_request;

typedef struct {
  vc_case value;
  vc_dimension dimension;
  vc_plan_round round;
  bool is_dropped;         /* by the budget or by a selection */
  bool needs_rule;         /* it is a waste of time if vmap only falls back on a loop */
  int batch_number;        /* neighbours that have the same one share a loop */
  vc_error_kind rejection; /* of its sample by the plain call, if the suite has a loop */
  double size;             /* of its batch */
  vc_traits traits;
} vc_planned_case;

/* What a plan leaves out, for the report to say. */
typedef struct {
  double in_dims_possible; /* 0 if all are tried */
  double in_dims_tried;
  int in_dims_strength;      /* 2 or 3, if those tried cover every pair or triple of inputs */
  int64_t cases_over_budget; /* of cases, which a function of many tensors has */
  int64_t cases_cut;         /* for what they cost */
  unsigned dimensions_cut;
  bool is_too_large; /* for even one case */
} vc_plan_gaps;

static inline void vc_note_cut_case(vc_plan_gaps *gaps, vc_dimension dimension) {
  gaps->cases_cut++;
  gaps->dimensions_cut |= VC_DIMENSION_BIT(dimension);
}

/* Is shown a case, which lasts until it returns. False if it wants no more. */
typedef bool vc_case_taker(void *taker, const vc_planned_case *planned);

#endif
