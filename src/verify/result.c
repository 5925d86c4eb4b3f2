#include "verify/result.h"

void vc_add_counts(vc_counts *total, const vc_counts *part) {
  total->compared += part->compared;
  total->no_values += part->no_values;
  total->rejected += part->rejected;
  total->skipped += part->skipped;
  total->skipped_as_given += part->skipped_as_given;
  total->failed += part->failed;
  for (int axis = 0; axis < VC_AXIS_COUNT; axis++)
    total->by_axis[axis] += part->by_axis[axis];
  total->compared_on_guesses += part->compared_on_guesses;
  total->by_rule += part->by_rule;
  total->by_fallback += part->by_fallback;
  total->units += part->units;
  total->units_without_inputs += part->units_without_inputs;
  total->units_rejected += part->units_rejected;
  total->units_too_large += part->units_too_large;
  total->units_capped += part->units_capped;
  total->units_given_up += part->units_given_up;
  total->in_dims_possible += part->in_dims_possible;
  total->in_dims_tried += part->in_dims_tried;
}
