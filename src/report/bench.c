#include "report/bench.h"

#include <math.h>
#include <string.h>

#include "report/json.h"

enum { BATCH_WIDTH = 9, TIME_WIDTH = 13, SPEED_UP_WIDTH = 10 };

static const struct {
  const char *name;
  const char *label;
  vc_ink ink;
} statuses[VC_BENCH_STATUS_COUNT] = {
    [VC_BENCH_TIMED] = {"timed", "", VC_PLAIN},
    [VC_BENCH_SKIPPED] = {"skipped", "skipped", VC_DIM},
    [VC_BENCH_WRONG] = {"wrong", "WRONG", VC_RED},
    [VC_BENCH_ERROR] = {"error", "ERROR", VC_RED},
};

const char *vc_method_name(vc_method method) {
  static const char *const names[VC_METHOD_COUNT] = {"rule", "fallback", "loop"};
  return names[method];
}

void vc_bench_note(vc_bench_row *row, vc_bench_status status, const char *format, ...) {
  row->status = status;
  vc_writer writer = VC_WRITER(row->note);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
}

void vc_warn_of_machine(const vc_terminal *terminal, const vc_machine *machine) {
  if (strcmp(machine->blas_threading, "OpenMP") == 0)
    return;
  vc_show(terminal, VC_YELLOW,
          "warning: OpenBLAS is the %s build, not the OpenMP one, so large products may be slow",
          machine->blas_threading);
  vc_end_line(terminal);
}

void vc_show_bench_header(const vc_terminal *terminal, const vc_machine *machine, int name_width) {
  vc_show(terminal, VC_PLAIN, "CPU %s, %d thread%s, %s; BLAS kernel %s (OpenBLAS, %s)",
          machine->cpu.text, machine->threads, vc_plural(machine->threads), machine->isa,
          machine->blas_kernel, machine->blas_threading);
  vc_end_line(terminal);
  vc_show(terminal, VC_DIM, "Best time of one call, in microseconds. The speed-up is loop / rule.");
  vc_end_line(terminal);
  vc_end_line(terminal);
  vc_show(terminal, VC_BOLD, "%*s %*s", name_width, "", BATCH_WIDTH, "batch");
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++)
    vc_show(terminal, VC_BOLD, "%*s", TIME_WIDTH, vc_method_name(method));
  vc_show(terminal, VC_BOLD, "%*s", SPEED_UP_WIDTH, "speed-up");
  vc_end_line(terminal);
}

vc_spelling vc_spell_figure(double figure) {
  if (figure >= 100)
    return vc_spell_count(llround(figure));
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put(&writer, "%.*f", figure >= 10 ? 1 : 2, figure);
  return spelling;
}

static double speed_up(const vc_bench_row *row) {
  return row->microseconds[VC_BY_LOOP] / row->microseconds[VC_BY_RULE];
}

static void show_times(const vc_terminal *terminal, const vc_bench_row *row) {
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++)
    vc_show(terminal, VC_PLAIN, "%*s", TIME_WIDTH, vc_spell_figure(row->microseconds[method]).text);
  vc_show(terminal, speed_up(row) < 1 ? VC_YELLOW : VC_GREEN, "%*sx", SPEED_UP_WIDTH - 1,
          vc_spell_figure(speed_up(row)).text);
  if (row->note[0])
    vc_show(terminal, VC_DIM, "  (%s)", row->note);
}

void vc_show_bench_row(const vc_terminal *terminal, const vc_bench_row *row, int name_width) {
  vc_show(terminal, VC_PLAIN, "%-*s %*s", name_width, row->name, BATCH_WIDTH,
          vc_spell_count(row->batch).text);
  if (row->status == VC_BENCH_TIMED) {
    show_times(terminal, row);
  } else {
    vc_show(terminal, statuses[row->status].ink, "  %s: ", statuses[row->status].label);
    vc_show(terminal, VC_PLAIN, "%s", row->note);
  }
  vc_end_line(terminal);
}

static json_t *figure_json(const vc_bench_row *row, double figure) {
  return row->status == VC_BENCH_TIMED ? json_real(figure) : json_null();
}

json_t *vc_bench_row_json(const vc_bench_row *row) {
  const double *times = row->microseconds;
  /* clang-format off */
  return json_pack("{so sI ss so so so so so}",
                   "name", vc_json_text(row->name),
                   "batch", (json_int_t)row->batch,
                   "status", statuses[row->status].name,
                   "batched_us", figure_json(row, times[VC_BY_RULE]),
                   "fallback_us", figure_json(row, times[VC_BY_FALLBACK]),
                   "loop_us", figure_json(row, times[VC_BY_LOOP]),
                   "speed_up", figure_json(row, speed_up(row)),
                   "note", vc_json_text(row->note));
  /* clang-format on */
}

json_t *vc_bench_json(const vc_machine *machine, json_t *rows) {
  return json_pack("{so si ss ss ss so}", "cpu", vc_json_text(machine->cpu.text), "threads",
                   machine->threads, "isa", machine->isa, "blas_kernel", machine->blas_kernel,
                   "blas_threading", machine->blas_threading, "workloads", rows);
}
