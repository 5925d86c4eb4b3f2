#include "verify/report/bench.h"

#include <math.h>
#include <string.h>

#include "base/json.h"

enum { BATCH_WIDTH = 9, TIME_WIDTH = 13, SPEED_UP_WIDTH = 10, SHARE_WIDTH = 10 };

/* Times whose ratio is below this are a tie. */
static const double NOISE = 1.1;

static const struct {
  const char *name;
  const char *label;
  vc_ink ink;
} statuses[VC_BENCH_STATUS_COUNT] = {
    [VC_BENCH_TIMED] = {"timed", "", VC_PLAIN},
    [VC_BENCH_SKIPPED] = {"skipped", "skipped", VC_DIM},
    [VC_BENCH_WRONG] = {"wrong", "WRONG", VC_RED},
    [VC_BENCH_ERROR] = {"error", "ERROR", VC_RED},
    [VC_BENCH_AGREES] = {"agrees", "agrees", VC_GREEN},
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

/* NaN unless the method was timed, and so is every figure that comes from it. */
static double time_of(const vc_bench_row *row, vc_method method) {
  return row->status == VC_BENCH_TIMED && !row->request.omits[method] ? row->microseconds[method]
                                                                      : NAN;
}

static double speed_up(const vc_bench_row *row) {
  return time_of(row, VC_BY_LOOP) / time_of(row, VC_BY_RULE);
}

static double rule_over_fallback(const vc_bench_row *row) {
  return time_of(row, VC_BY_RULE) / time_of(row, VC_BY_FALLBACK);
}

static bool has_limit(const vc_bench_row *row) {
  return row->status == VC_BENCH_TIMED && row->limit.bytes_per_second > 0;
}

static double least_microseconds(vc_limit limit) {
  return 1e6 * fmax(limit.bytes / limit.bytes_per_second, limit.flops / limit.flops_per_second);
}

bool vc_races_fallback(const vc_bench_row *row) {
  return row->rule_computes && row->batch >= VC_PAYING_BATCH && !isnan(rule_over_fallback(row));
}

bool vc_loses_to_fallback(const vc_bench_row *row) {
  return vc_races_fallback(row) && rule_over_fallback(row) > NOISE;
}

void vc_warn_of_machine(const vc_terminal *terminal, const vc_machine *machine) {
  if (strcmp(machine->blas_threading, "OpenMP") != 0)
    vc_show(terminal, VC_YELLOW,
            "warning: large matrices may be slow without the OpenMP build of OpenBLAS (it is %s)\n",
            machine->blas_threading);
}

void vc_show_bench_header(const vc_terminal *terminal, const vc_machine *machine,
                          const vc_bench_request *request, int name_width) {
  vc_show(terminal, VC_PLAIN, "CPU %s, %d thread%s, %s; BLAS kernel %s (OpenBLAS, %s)\n",
          machine->cpu.text, machine->threads, vc_plural(machine->threads), machine->isa,
          machine->blas_kernel, machine->blas_threading);
  vc_show(terminal, VC_DIM,
          "Best time of one call%s, in microseconds. The speed-up is loop / rule.\n",
          request->f64 ? " in f64" : "");
  vc_end_line(terminal);
  vc_show(terminal, VC_BOLD, "%*s %*s", name_width, "", BATCH_WIDTH, "batch");
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++)
    vc_show(terminal, VC_BOLD, "%*s", TIME_WIDTH, vc_method_name(method));
  vc_show(terminal, VC_BOLD, "%*s", SPEED_UP_WIDTH, "speed-up");
  if (request->limit)
    vc_show(terminal, VC_BOLD, "%*s%*s", TIME_WIDTH, "limit", SHARE_WIDTH, "reached");
  vc_end_line(terminal);
}

vc_phrase vc_spell_figure(double figure) {
  return figure >= 100 ? vc_spell("%s", vc_spell_count(llround(figure)).text)
                       : vc_spell("%.*f", figure >= 10 ? 1 : 2, figure);
}

static void show_figure(const vc_terminal *terminal, vc_ink ink, int width, double figure,
                        const char *unit) {
  if (isnan(figure))
    vc_show(terminal, VC_DIM, "%*s", width, "-");
  else
    vc_show(terminal, ink, "%*s%s", width - (int)strlen(unit), vc_spell_figure(figure).text, unit);
}

static void show_times(const vc_terminal *terminal, const vc_bench_row *row, bool with_shapes) {
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++)
    show_figure(terminal, VC_PLAIN, TIME_WIDTH, time_of(row, method), "");
  show_figure(terminal, speed_up(row) < 1 ? VC_YELLOW : VC_GREEN, SPEED_UP_WIDTH, speed_up(row),
              "x");
  if (row->request.limit) {
    double least = has_limit(row) ? least_microseconds(row->limit) : NAN;
    show_figure(terminal, VC_PLAIN, TIME_WIDTH, least, "");
    show_figure(terminal, VC_PLAIN, SHARE_WIDTH, 100 * least / time_of(row, VC_BY_RULE), "%");
  }
  if (with_shapes)
    vc_show(terminal, VC_DIM, "  %s", row->shapes);
  if (row->rule_computes && row->batch >= VC_PAYING_BATCH && speed_up(row) * NOISE < 1)
    vc_show(terminal, VC_YELLOW, "  (the rule loses to the loop)");
  if (row->note[0])
    vc_show(terminal, VC_DIM, "  (%s)", row->note);
}

void vc_show_bench_row(const vc_terminal *terminal, const vc_bench_row *row, int name_width,
                       bool with_shapes) {
  vc_show(terminal, VC_PLAIN, "%-*s %*s", name_width, row->name, BATCH_WIDTH,
          vc_spell_count(row->batch).text);
  if (row->status == VC_BENCH_TIMED) {
    show_times(terminal, row, with_shapes);
  } else {
    vc_show(terminal, statuses[row->status].ink, "  %s: ", statuses[row->status].label);
    vc_show(terminal, VC_PLAIN, "%s", row->note);
    if (row->status != VC_BENCH_SKIPPED && row->shapes[0])
      vc_show(terminal, VC_DIM, "  %s", row->shapes);
  }
  vc_end_line(terminal);
}

static void show_loser(const vc_terminal *terminal, const json_t *row, int name_width) {
  double ratio = json_real_value(json_object_get(row, "batched_us")) /
                 json_real_value(json_object_get(row, "fallback_us"));
  vc_show(terminal, VC_PLAIN, "  %-*s  takes %s times as long at batch %s, on %s\n", name_width,
          json_string_value(json_object_get(row, "name")), vc_spell_figure(ratio).text,
          vc_spell_count(json_integer_value(json_object_get(row, "batch"))).text,
          json_string_value(json_object_get(row, "shapes")));
}

void vc_show_losers(const vc_terminal *terminal, const json_t *losers, int name_width) {
  vc_end_line(terminal);
  if (json_array_size(losers) == 0)
    vc_show(terminal, VC_GREEN, "No rule is slower than its fallback at batch %d or more.\n",
            VC_PAYING_BATCH);
  else
    vc_show(terminal, VC_YELLOW, "Rules that are slower than their fallback:\n");
  for (size_t i = 0; i < json_array_size(losers); i++)
    show_loser(terminal, json_array_get(losers, i), name_width);
}

static json_t *figure_json(double figure) {
  return isnan(figure) ? json_null() : json_real(figure);
}

static json_t *limit_json(vc_limit limit) {
  return json_pack("{sf sf sf sf sf}", "bytes", limit.bytes, "flops", limit.flops,
                   "bytes_per_second", limit.bytes_per_second, "flops_per_second",
                   limit.flops_per_second, "us", least_microseconds(limit));
}

json_t *vc_bench_row_json(const vc_bench_row *row) {
  /* clang-format off */
  return json_pack("{so ss sI ss so so so so so so}",
                   "name", vc_json_text(row->name),
                   "shapes", row->shapes,
                   "batch", (json_int_t)row->batch,
                   "status", statuses[row->status].name,
                   "batched_us", figure_json(time_of(row, VC_BY_RULE)),
                   "fallback_us", figure_json(time_of(row, VC_BY_FALLBACK)),
                   "loop_us", figure_json(time_of(row, VC_BY_LOOP)),
                   "speed_up", figure_json(speed_up(row)),
                   "limit", has_limit(row) ? limit_json(row->limit) : json_null(),
                   "note", vc_json_text(row->note));
  /* clang-format on */
}

json_t *vc_bench_json(const vc_machine *machine, const vc_bench_request *request, json_t *rows,
                      json_t *losers) {
  return json_pack("{so si ss ss ss ss so so}", "cpu", vc_json_text(machine->cpu.text), "threads",
                   machine->threads, "isa", machine->isa, "blas_kernel", machine->blas_kernel,
                   "blas_threading", machine->blas_threading, "dtype", request->f64 ? "f64" : "f32",
                   "workloads", rows, "slower_than_fallback", losers);
}
