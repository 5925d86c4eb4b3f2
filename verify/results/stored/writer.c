#include "verify/results/stored/writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "verify/results/stored/lines.h"

/* Takes the line over. An error in writing shows when the file is next flushed. */
static bool put_line(vc_results_writer *writer, json_t *line, vc_error *error) {
  char *text = line ? json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
  bool has_notes = json_object_get(line, "notes");
  json_decref(line);
  if (!text)
    return vc_error_out_of_memory(error);
  /* A subject's notes have no bound of their own, and a reader would refuse the whole file. */
  bool fits = !has_notes || strlen(text) < (size_t)VC_LINE_MOST_MIB << 20;
  if (fits)
    fprintf(writer->stream, "%s\n", text);
  free(text);
  return fits ||
         vc_error_set(error, VC_ERROR_RESOURCE,
                      "the notes on a sample are too long for a results file, at over %d MiB",
                      VC_LINE_MOST_MIB);
}

static bool flush(vc_results_writer *writer, vc_error *error) {
  return !writer->file.stream || vc_growing_file_flush(&writer->file, error);
}

bool vc_results_writer_open(vc_results_writer *writer, const char *path, FILE *stream,
                            const vc_results_header *header, vc_error *error) {
  *writer = (vc_results_writer){
      .tasks = header->tasks, .legend = vc_own_legend(), .table_numbers = json_pack("{si}", "", 0)};
  if (!writer->table_numbers)
    return vc_error_out_of_memory(error);
  if (path && !vc_growing_file_open(&writer->file, path, error))
    return false;
  writer->stream = path ? writer->file.stream : stream;
  return put_line(writer, vc_header_json(header, &writer->legend), error) && flush(writer, error);
}

/* Takes the rows over, and writes them unless an earlier unit had the same. */
static bool put_table(vc_results_writer *writer, char *rows, int64_t *number, vc_error *error) {
  if (!rows)
    return vc_error_out_of_memory(error);
  const json_t *known = json_object_get(writer->table_numbers, rows);
  *number = known ? json_integer_value(known) : (int64_t)json_object_size(writer->table_numbers);
  bool put = known;
  if (!known && json_object_set_new(writer->table_numbers, rows, json_integer(*number)) != 0)
    vc_error_out_of_memory(error);
  else if (!known)
    put = put_line(
        writer,
        json_pack("{ss sI ss}", "type", "table", "number", (json_int_t)*number, "rows", rows),
        error);
  free(rows);
  return put;
}

static bool record(void *self, vc_unit unit, const vc_sample_result *result, vc_error *error) {
  vc_results_writer *writer = self;
  vc_table_numbers tables = {0};
  bool put = put_table(writer, vc_spell_tallies(result, &writer->legend), &tables.passing, error) &&
             put_table(writer, vc_spell_cells(result), &tables.grid, error) &&
             put_line(writer, vc_unit_line(writer->tasks, unit, result, tables), error);
  for (int i = 0; put && i < result->failure_count; i++)
    put = put_line(writer, vc_failure_line(writer->tasks, unit, &vc_failures_of(result)[i]), error);
  writer->units++;
  writer->failures += result->failure_count;
  return put && flush(writer, error);
}

vc_recorder vc_results_recorder(vc_results_writer *writer) { return (vc_recorder){record, writer}; }

bool vc_results_writer_complete(vc_results_writer *writer, double seconds, vc_error *error) {
  json_t *line = json_pack("{ss sI sI sf}", "type", "end", "units", (json_int_t)writer->units,
                           "failures", (json_int_t)writer->failures, "seconds", seconds);
  return put_line(writer, line, error) &&
         (!writer->file.stream || vc_growing_file_complete(&writer->file, error));
}

void vc_results_writer_close(vc_results_writer *writer) {
  vc_growing_file_close(&writer->file);
  json_decref(writer->table_numbers);
  writer->table_numbers = NULL;
}
