#include "verify/workers/unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "verify/plan/plan.h"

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

static vc_sample_result *excuse(int64_t number) {
  vc_sample_result *result = vc_new_sample_result(number, 0, 0, 0);
  if (result)
    result->counts.samples_excused = 1;
  return result;
}

vc_sample_result *vc_run_unit(vc_checker *checker, vc_unit unit, int64_t number, vc_watch *watch) {
  if (vc_find_skip(unit.task, VC_DTYPE_BIT(unit.dtype)))
    return excuse(number);
  vc_error error = {VC_OK, ""};
  if (watch->death_count == 0)
    watch->began = vc_now();
  if (!check(checker, unit, watch, &error))
    vc_error_set(&error, VC_ERROR_RESOURCE, "out of memory for sample %d of %s", unit.sample,
                 unit.task->subject->name);
  vc_sample_result *result = vc_new_sample_result(number, checker->failure_count,
                                                  checker->tally_count, checker->grid.cell_count);
  if (!result)
    return NULL;
  result->counts = checker->counts;
  result->counts.seconds = vc_now() - watch->began;
  result->stalled = checker->stalled;
  result->error = error;
  if (checker->counts.samples) {
    vc_name_arguments(&result->names, &checker->original);
    vc_name_inputs(&result->input_names, &checker->original);
  }
  memcpy(vc_failures_of(result), checker->failures, checker->failure_count * sizeof(vc_failure));
  for (int i = 0; i < checker->failure_count; i++)
    json_incref(checker->failures[i].attachments);
  const vc_subject *subject = unit.task->subject;
  result->notes = subject->notes ? subject->notes(subject->self) : NULL;
  memcpy(vc_tallies_of(result), checker->tallies, checker->tally_count * sizeof(vc_tally));
  memcpy(vc_cells_of(result), checker->grid.cells, checker->grid.cell_count * sizeof(vc_cell));
  return result;
}
