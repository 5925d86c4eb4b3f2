#include "verify/results/result.h"

#include <stddef.h>
#include <stdlib.h>

#include "verify/execute/heap.h"

const vc_count_field vc_count_fields[] = {
    {"compared", offsetof(vc_counts, compared)},
    {"no_values", offsetof(vc_counts, no_values)},
    {"rejected", offsetof(vc_counts, rejected)},
    {"skipped", offsetof(vc_counts, skipped)},
    {"skipped_as_given", offsetof(vc_counts, skipped_as_given)},
    {"failed", offsetof(vc_counts, failed)},
    {"compared_on_guesses", offsetof(vc_counts, compared_on_guesses)},
    {"lost_in_rounding", offsetof(vc_counts, lost_in_rounding)},
    {"by_rule", offsetof(vc_counts, by_rule)},
    {"by_fallback", offsetof(vc_counts, by_fallback)},
    {"units", offsetof(vc_counts, samples)},
    {"units_without_inputs", offsetof(vc_counts, samples_without_inputs)},
    {"units_rejected", offsetof(vc_counts, samples_rejected)},
    {"units_too_large", offsetof(vc_counts, samples_too_large)},
    {"units_capped", offsetof(vc_counts, samples_capped)},
    {"units_given_up", offsetof(vc_counts, samples_given_up)},
    {"units_excused", offsetof(vc_counts, samples_excused)},
    {"units_leaks_unseen", offsetof(vc_counts, samples_leaks_unseen)},
    {"cases_cut", offsetof(vc_counts, cases_cut)},
    {"cases_too_slow", offsetof(vc_counts, cases_too_slow)},
    {"cases_needless", offsetof(vc_counts, cases_needless)},
    {"cases_out_of_time", offsetof(vc_counts, cases_out_of_time)},
    {"first_cases_out_of_time", offsetof(vc_counts, first_cases_out_of_time)},
    {"cases_over_budget", offsetof(vc_counts, cases_over_budget)},
    {"units_in_pairs", offsetof(vc_counts, samples_in_pairs)},
    {"units_in_triples", offsetof(vc_counts, samples_in_triples)},
    {NULL, 0},
};

const char *vc_why_untried(const vc_counts *counts, vc_dimension dimension) {
  if (counts->by_dimension[dimension])
    return NULL;
  if (counts->dimensions_skipped & VC_DIMENSION_BIT(dimension))
    return "an entry skips it";
  if (dimension == VC_DIMENSION_LEAKS && counts->samples_leaks_unseen)
    return VC_LEAKS_UNSEEN;
  if (counts->dimensions_out_of_time & VC_DIMENSION_BIT(dimension))
    return "the time limit came first";
  return counts->dimensions_cut & VC_DIMENSION_BIT(dimension) ? "its cases would cost too much"
                                                              : NULL;
}

void vc_add_counts(vc_counts *total, const vc_counts *part) {
  for (const vc_count_field *field = vc_count_fields; field->name; field++)
    *vc_count_in(total, field) += *vc_count_in(part, field);
  for (int dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    total->by_dimension[dimension] += part->by_dimension[dimension];
  total->dimensions_cut |= part->dimensions_cut;
  total->dimensions_out_of_time |= part->dimensions_out_of_time;
  total->dimensions_skipped |= part->dimensions_skipped;
  total->xfailed += part->xfailed;
  total->tolerated += part->tolerated;
  total->in_dims_possible += part->in_dims_possible;
  total->in_dims_tried += part->in_dims_tried;
  total->seconds += part->seconds;
}

vc_sample_result *vc_new_sample_result(int64_t number, int failure_count, int tally_count,
                                       int cell_count) {
  size_t bytes = vc_sample_result_bytes(failure_count, tally_count, cell_count);
  vc_sample_result *result = calloc(1, bytes);
  if (result) {
    result->bytes = bytes;
    result->sample = number;
    result->end_unit = VC_UNITS_IN_SAMPLE;
    result->failure_count = failure_count;
    result->tally_count = tally_count;
    result->cell_count = cell_count;
  }
  return result;
}

void vc_free_sample_result(vc_sample_result *result) {
  if (!result)
    return;
  for (int i = 0; i < result->failure_count; i++)
    json_decref(vc_failures_of(result)[i].attachments);
  json_decref(result->notes);
  free(result);
}

bool vc_add_notes(json_t **notes, const json_t *more) {
  for (size_t i = 0; i < json_array_size(more); i++) {
    json_t *note = json_array_get(more, i);
    *notes = *notes ? *notes : json_array();
    size_t at = 0;
    while (at < json_array_size(*notes) && !json_equal(note, json_array_get(*notes, at)))
      at++;
    if (at == json_array_size(*notes) && json_array_append(*notes, note) != 0)
      return false;
  }
  return true;
}
