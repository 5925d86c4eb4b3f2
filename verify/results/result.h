/* What checking gives. */
#ifndef VC_VERIFY_RESULTS_RESULT_H
#define VC_VERIFY_RESULTS_RESULT_H

#include "verify/case/task.h"
#include "verify/explain/diagnosis.h"
#include "verify/results/grid.h"

typedef struct {
  /* Each case is counted in one of these seven, and on one dimension. */
  int64_t compared;
  int64_t no_values;
  int64_t rejected;
  int64_t skipped;
  int64_t failed;
  /* A result counts these two as failed, and its summary tells them apart. */
  int64_t xfailed;
  int64_t tolerated; /* see vc_rulings; or on a dimension that only `merge` skips */
  int64_t by_dimension[VC_DIMENSION_COUNT];
  int64_t skipped_as_given;    /* of those skipped: on a sample itself, and no variation of it */
  int64_t compared_on_guesses; /* of those compared: on samples that nobody wrote */
  int64_t lost_in_rounding;    /* of those with no values: all differed, and all were excused */
  /* The cases in which the function's own rule ran, and those in which a fallback did. */
  int64_t by_rule;
  int64_t by_fallback;
  /* These count samples, once for each dtype. */
  int64_t samples;
  int64_t samples_without_inputs;
  int64_t samples_rejected; /* the sample is given as valid, but the plain call rejects it */
  int64_t samples_too_large;
  int64_t samples_capped;
  int64_t samples_given_up;
  int64_t samples_excused; /* by a skip(...); their cases are not known, so each counts as one */
  unsigned dimensions_skipped;  /* by a skip(...) that names them */
  int64_t samples_leaks_unseen; /* the leak check was planned, but could not see the heap */
  /* Cases of the plan that were not run, for what they cost, and the dimensions that those are on.
   */
  int64_t cases_cut;
  unsigned dimensions_cut;
  int64_t cases_too_slow; /* of those cut: by the clock, and not for their size */
  int64_t cases_needless; /* passed over, since an earlier failure left them nothing to show */
  /* Those that the time limit left unbegun, their dimensions, and those that were in a first round.
   */
  int64_t cases_out_of_time;
  unsigned dimensions_out_of_time;
  int64_t first_cases_out_of_time;
  int64_t cases_over_budget; /* of cases, which a function of many tensors has */
  /* Of the capped samples: those whose in-dims cover every pair of inputs, or every triple. */
  int64_t samples_in_pairs;
  int64_t samples_in_triples;
  /* In the capped samples: the choices of in-dims that there are, and those that were tried. */
  double in_dims_possible;
  double in_dims_tried;
  /* That workers spent on the units. It is last, since all else is the same in every run. */
  double seconds;
} vc_counts;

static inline int64_t vc_passed_count(const vc_counts *counts) {
  return counts->compared + counts->no_values + counts->rejected;
}

static inline int64_t vc_case_count(const vc_counts *counts) {
  return vc_passed_count(counts) + counts->skipped + counts->failed + counts->xfailed +
         counts->tolerated;
}

/* The members above that are single whole numbers. Their names are part of the results format. */
typedef struct {
  const char *name;
  size_t offset;
} vc_count_field;
extern const vc_count_field vc_count_fields[]; /* ends in one whose name is NULL */

static inline int64_t *vc_count_in(const vc_counts *counts, const vc_count_field *field) {
  return (int64_t *)((const char *)counts + field->offset);
}

static inline void vc_count_cut_case(vc_counts *counts, vc_dimension dimension) {
  counts->cases_cut++;
  counts->dimensions_cut |= VC_DIMENSION_BIT(dimension);
}

/* For a dimension that was planned and had no case, if something kept it from having any; else
 * NULL. */
const char *vc_why_untried(const vc_counts *counts, vc_dimension dimension);

void vc_add_counts(vc_counts *total, const vc_counts *part);

enum { VC_MOST_FAILURES = 16, VC_MOST_TALLIES = 4096 };

/* What some or all of one sample's units have shown. Its failures, its tallies and then its cells
 * follow it in memory. */
typedef struct vc_sample_result {
  size_t bytes;   /* with them */
  int64_t sample; /* its number in the whole run */
  int first_unit, end_unit;
  struct vc_sample_result *next; /* for whoever keeps a list */
  vc_counts counts;
  bool stalled;
  int failure_count;
  int tally_count;
  int cell_count;
  vc_argument_names names;
  vc_input_names input_names; /* of the cells' places */
  vc_error error;             /* why the sample could not be run */
  json_t *notes;              /* the subject's, or NULL */
} vc_sample_result;

/* A result of all the units and of no cases, with room for its failures, tallies and cells. NULL if
 * memory is short. */
vc_sample_result *vc_new_sample_result(int64_t number, int failure_count, int tally_count,
                                       int cell_count);
/* It owns its notes, and its failures' attachments. */
void vc_free_sample_result(vc_sample_result *result);

/* Adds those of `more` that are new. Either array may be NULL. False if memory is short. */
bool vc_add_notes(json_t **notes, const json_t *more);

static inline size_t vc_sample_result_bytes(int failure_count, int tally_count, int cell_count) {
  return sizeof(vc_sample_result) + (size_t)failure_count * sizeof(vc_failure) +
         (size_t)tally_count * sizeof(vc_tally) + (size_t)cell_count * sizeof(vc_cell);
}

static inline vc_failure *vc_failures_of(const vc_sample_result *result) {
  return (vc_failure *)(result + 1);
}

static inline vc_tally *vc_tallies_of(const vc_sample_result *result) {
  return (vc_tally *)(vc_failures_of(result) + result->failure_count);
}

static inline vc_cell *vc_cells_of(const vc_sample_result *result) {
  return (vc_cell *)(vc_tallies_of(result) + result->tally_count);
}

#endif
