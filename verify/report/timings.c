#include "verify/report/timings.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"

bool vc_timings_add(vc_timings *timings, const vc_bench_row *row, vc_error *error) {
  if (timings->count == timings->capacity) {
    int capacity = 2 * timings->capacity + 32;
    vc_bench_row *rows = realloc(timings->rows, (size_t)capacity * sizeof *rows);
    if (!rows)
      return vc_error_out_of_memory(error);
    timings->rows = rows;
    timings->capacity = capacity;
  }
  const char *name = vc_arena_string(&timings->names, row->name, strlen(row->name));
  if (!name)
    return vc_error_out_of_memory(error);
  timings->rows[timings->count] = *row;
  timings->rows[timings->count++].name = name;
  return true;
}

/* From a picosecond to eleven days, which bounds the decades on a plot's axis. */
static bool is_time(double microseconds) { return microseconds >= 1e-6 && microseconds <= 1e12; }

/* Gives the cause if it is not a row, and otherwise NULL. */
static const char *read_row(json_t *object, vc_bench_row *row) {
  json_int_t batch = 0;
  json_t *rule = NULL, *loop = NULL;
  const char *note = "", *shapes = "";
  if (json_unpack(object, "{ss sI so so s?s s?s}", "name", &row->name, "batch", &batch,
                  "batched_us", &rule, "loop_us", &loop, "note", &note, "shapes", &shapes) != 0)
    return "it needs a name, a batch, batched_us and loop_us";
  snprintf(row->shapes, sizeof row->shapes, "%s", shapes);
  row->batch = batch;
  row->microseconds[VC_BY_RULE] = json_number_value(rule);
  row->microseconds[VC_BY_LOOP] = json_number_value(loop);
  if (json_is_null(rule) || json_is_null(loop))
    vc_bench_note(row, VC_BENCH_SKIPPED, "%s",
                  note[0] ? note : "the rule or the loop was left out");
  else
    vc_bench_note(row, VC_BENCH_TIMED, "%s", note);
  if (batch < 1)
    return "its batch must be at least 1";
  if (row->status == VC_BENCH_TIMED &&
      !(is_time(row->microseconds[VC_BY_RULE]) && is_time(row->microseconds[VC_BY_LOOP])))
    return "its times must be from 1e-6 to 1e12 microseconds";
  return NULL;
}

static bool read_document(vc_timings *timings, json_t *document, const char *name,
                          vc_error *error) {
  const char *cpu = NULL;
  json_t *rows = NULL;
  if (json_unpack(document, "{ss si so}", "cpu", &cpu, "threads", &timings->threads, "workloads",
                  &rows) != 0 ||
      !json_is_array(rows))
    return vc_error_set(error, VC_ERROR_ARGUMENT, "%s: not the output of `bench --json`", name);
  snprintf(timings->cpu.text, sizeof timings->cpu.text, "%s", cpu);
  for (size_t i = 0; i < json_array_size(rows); i++) {
    vc_bench_row row = {0};
    const char *cause = read_row(json_array_get(rows, i), &row);
    if (cause)
      return vc_error_set(error, VC_ERROR_ARGUMENT, "%s: workloads[%zu]: %s", name, i, cause);
    if (!vc_timings_add(timings, &row, error))
      return false;
  }
  return true;
}

bool vc_timings_parse(vc_timings *timings, const vc_text_file *file, vc_error *error) {
  json_error_t mistake;
  json_t *document = json_loads(file->rest ? file->rest : "", 0, &mistake);
  if (!document)
    return vc_error_set(error, VC_ERROR_ARGUMENT, "%s:%d: %s", file->name, mistake.line,
                        vc_json_mistake(&mistake));
  bool is_read = read_document(timings, document, file->name, error);
  json_decref(document);
  return is_read;
}

void vc_timings_free(vc_timings *timings) {
  free(timings->rows);
  vc_arena_free(&timings->names);
  *timings = (vc_timings){0};
}
