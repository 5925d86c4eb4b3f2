/* Timing ops for a page's plots. */
#include <string.h>

#include "base/clock.h"
#include "base/common.h"
#include "bench/machine.h"
#include "bench/measure.h"
#include "cli/conclusion.h"
#include "cli/operands.h"
#include "cli/program.h"
#include "tensor/context.h"
#include "verify/report/status.h"

enum { MOST_PLOTS = 6, MOST_ATTEMPTS = 2 * MOST_PLOTS, MOST_SECONDS = 3 };

typedef struct {
  vc_ctx *c;
  vc_timings *timings;
  double deadline; /* for starting on a row, or 0 */
  int attempts, plots;
} session;

static bool may_go_on(const session *s) {
  return !vc_failed(s->c) && !vc_was_interrupted() && (!s->deadline || vc_now() < s->deadline);
}

static void sweep(session *s, const vc_target *target) {
  static const int64_t sizes[] = {1, 8, 64, 512, 4096};
  const vc_bench_budget budget = {.seconds = 0.005, .timeout = s->deadline ? 1 : 60};
  s->attempts++;
  for (int i = 0; i < VC_LENGTH(sizes) && may_go_on(s); i++) {
    vc_bench_row row = {
        .name = target->name, .batch = sizes[i], .request.omits[VC_BY_FALLBACK] = true};
    vc_measure_in_child(s->c, target, budget, &row);
    vc_error error;
    if (!vc_timings_add(s->timings, &row, &error))
      vc_fail_with(s->c, &error);
    if (row.status != VC_BENCH_TIMED)
      return;
    s->plots += i == 0;
  }
}

static void sweep_program(session *s, const char *operand) {
  vc_program *program = vc_load_operand(s->c, operand, NULL);
  if (program)
    sweep(s, &(vc_target){operand, .program = program,
                          .in_dims = vc_parse_in_dims(s->c, program, NULL)});
}

/* It has a context of its own, since the one that verifies has guards that would be timed too. */
static session open_session(vc_timings *timings, const vc_library_settings *library) {
  session s = {.c = vc_open_library(library), .timings = timings};
  timings->cpu = vc_cpu_model();
  timings->threads = vc_get_threads(s.c);
  return s;
}

void vc_time_named(vc_timings *timings, const vc_library_settings *library,
                   const vc_words *patterns) {
  session s = open_session(timings, library);
  vc_targets targets = vc_room_for_targets(s.c, 0);
  for (int i = 0; i < patterns->count && may_go_on(&s); i++) {
    if (vc_names_program(patterns->items[i]))
      sweep_program(&s, patterns->items[i]);
    else
      vc_add_targets(s.c, &targets, patterns->items[i]);
  }
  for (int i = 0; i < targets.count; i++)
    sweep(&s, &targets.items[i]);
  vc_require_no_error(s.c);
}

static void sweep_by_name(session *s, const char *name) {
  if (s->plots == MOST_PLOTS || s->attempts == MOST_ATTEMPTS || !may_go_on(s))
    return;
  if (vc_names_program(name)) {
    sweep_program(s, name);
    /* One that came from a pipe cannot be read again, which is no reason to lose the report. */
    if (vc_failed(s->c))
      vc_take_error(s->c);
    return;
  }
  const vc_registry *registry = s->c->registry;
  for (int i = 0; i < registry->count; i++)
    if (strcmp(registry->entries[i]->signature.name, name) == 0)
      sweep(s, &(vc_target){name, .op = registry->entries[i]});
}

/* Nothing bounds the memory of a timed op, and one that hangs would use up the time. So whatever
 * crashed, was given up on or is known to be broken is left alone. */
static bool is_safe_to_time(vc_op_findings op) {
  for (const vc_summary *summary = op.begin; summary < op.end; summary++)
    if (summary->skip || summary->dtypes.unfinished || summary->xfail_count > 0)
      return false;
  return op.cases > 0 && op.status != VC_TASK_CRASHED;
}

/* Those that passed come first, since a wrong rule is not timed. */
static void sweep_verified(session *s, const vc_findings *findings, bool built_in) {
  for (int failing = 0; failing < 2; failing++)
    VC_FOR_EACH_OP (op, findings)
      if (vc_is_built_in(op.name) == built_in && vc_has_details(op.status) == failing &&
          is_safe_to_time(op))
        sweep_by_name(s, op.name);
}

bool vc_time_a_few(vc_timings *timings, const vc_library_settings *library,
                   const vc_findings *findings, vc_error *error) {
  static const char *const usual[] = {"vc::add",     "vc::sum",    "vc::matmul",
                                      "vc::softmax", "vc::gather", "vc::conv2d"};
  session s = open_session(timings, library);
  s.deadline = vc_now() + MOST_SECONDS;
  sweep_verified(&s, findings, false);
  if (vc_subject_count(findings) < s.c->registry->count)
    sweep_verified(&s, findings, true);
  if (s.plots == 0)
    for (int i = 0; i < VC_LENGTH(usual); i++)
      sweep_by_name(&s, usual[i]);
  *error = vc_take_error(s.c);
  return !error->kind;
}
