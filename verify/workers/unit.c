#include "verify/workers/unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "verify/expect/expectations.h"
#include "verify/plan/plan.h"

vc_unit_result *vc_new_unit_result(int64_t number, int failure_count, int tally_count,
                                   int cell_count) {
  size_t bytes = vc_unit_result_bytes(failure_count, tally_count, cell_count);
  vc_unit_result *result = calloc(1, bytes);
  if (result) {
    result->bytes = bytes;
    result->unit = number;
    result->failure_count = failure_count;
    result->tally_count = tally_count;
    result->cell_count = cell_count;
  }
  return result;
}

static void follow(vc_checker *checker, const vc_task *task) {
  if (task->follow)
    task->follow(checker, task->follower);
  else
    vc_follow_plan(checker);
}

/* False if memory ran short. */
static bool check(vc_checker *checker, vc_unit unit, vc_watch *watch, vc_error *error) {
  const vc_subject *subject = unit.task->subject;
  jmp_buf out_of_memory;
  vc_checker_reset(checker, unit, watch, &out_of_memory);
  checker->space.watch = watch;
  watch->measures = (vc_measures){0};
  checker->original = (vc_sample){0};
  if (setjmp(out_of_memory))
    return false;
  if (subject->describe(subject->self, unit.sample, unit.dtype, &checker->original, error))
    follow(checker, unit.task);
  return !vc_ran_short(subject);
}

static vc_unit_result *excuse(int64_t number) {
  vc_unit_result *result = vc_new_unit_result(number, 0, 0, 0);
  if (result)
    result->counts.units_excused = 1;
  return result;
}

vc_unit_result *vc_run_unit(vc_checker *checker, vc_unit unit, int64_t number, vc_watch *watch) {
  if (vc_find_skip(unit.task, VC_DTYPE_BIT(unit.dtype)))
    return excuse(number);
  vc_error error = {VC_OK, ""};
  if (watch->death_count == 0)
    watch->began = vc_now();
  if (!check(checker, unit, watch, &error))
    vc_error_set(&error, VC_ERROR_RESOURCE, "out of memory for sample %d of %s", unit.sample,
                 unit.task->subject->name);
  vc_unit_result *result = vc_new_unit_result(number, checker->failure_count, checker->tally_count,
                                              checker->grid.cell_count);
  if (!result)
    return NULL;
  result->counts = checker->counts;
  result->counts.seconds = vc_now() - watch->began;
  result->stalled = checker->stalled;
  result->error = error;
  if (checker->counts.units) {
    vc_name_arguments(&result->names, &checker->original);
    vc_name_inputs(&result->input_names, &checker->original);
  }
  memcpy(vc_failures_of(result), checker->failures, checker->failure_count * sizeof(vc_failure));
  memcpy(vc_tallies_of(result), checker->tallies, checker->tally_count * sizeof(vc_tally));
  memcpy(vc_cells_of(result), checker->grid.cells, checker->grid.cell_count * sizeof(vc_cell));
  return result;
}
