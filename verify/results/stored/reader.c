#include "verify/results/stored/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/growing_file.h"
#include "verify/results/collector.h"
#include "verify/results/stored/gathering.h"

const char *vc_find_results(const char *text) {
  static const char mark[] = "\"" VC_RESULTS_FORMAT "\"";
  for (; *text; text += strcspn(text, "\r\n")) {
    text += strspn(text, " \t\r\n\xEF\xBB\xBF");
    if (*text == '{' && memmem(text, strcspn(text, "\r\n"), mark, strlen(mark)))
      return text;
  }
  return NULL;
}

size_t vc_length_of_results(const char *results) {
  const char *end = strstr(results, "{\"type\":\"end\"");
  return end ? (size_t)(end - results) + strcspn(end, "\r\n") : strlen(results);
}

bool vc_results_add(vc_results *results, vc_text_file *file, vc_error *error) {
  if (vc_is_partial_name(file->name))
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "%s: it is from a run that was cut off, or is still going", file->name);
  if (vc_has_newer_partial(file->name))
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "%s: it is out of date, since %s is from a later run that was cut off, or "
                        "is still going; finish that run, or delete its file",
                        file->name, vc_partial_path_of(file->name).text);
  if (!results->gathering)
    results->gathering = calloc(1, sizeof *results->gathering);
  if (!results->gathering)
    return vc_error_out_of_memory(error);
  if (!vc_gather_shards(results->gathering, file, error))
    return false;
  const vc_results_header *header = &results->gathering->header;
  results->replay = header->replay;
  results->expectations = header->expectations;
  results->expectations_name = header->expectations_name;
  results->today = header->today;
  results->op_names = header->op_names;
  return true;
}

static const char *first_file_name(const vc_gathering *gathering) {
  return gathering->shards[gathering->header.shard.number - 1]->file_name;
}

bool vc_results_require_all(const vc_results *results, vc_error *error) {
  const vc_gathering *gathering = results->gathering;
  int count = gathering->header.shard.count;
  int missing = count - gathering->shard_count;
  char list[256];
  vc_writer writer = VC_WRITER(list);
  for (int i = 0; i < count; i++)
    if (!gathering->shards[i])
      vc_put(&writer, "%s%d/%d", writer.length ? ", " : "", i + 1, count);
  return missing == 0 ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s is one of %d shards, and %d %s missing: %s",
                      first_file_name(gathering), count, missing, missing == 1 ? "is" : "are",
                      list);
}

/* The lines have been read once without a mistake, so this gives NULL only if memory is short. */
static vc_sample_result *rebuild(const vc_held_unit *held, vc_dtype dtype, vc_error *error) {
  vc_reading reading = {&(vc_text_file){.name = held->shard->file_name}, error, false};
  vc_sample_result *result = NULL;
  for (int i = 0; i < held->line_count; i++) {
    json_t *line = json_loads(held->lines[i], 0, NULL);
    if (line && i == 0)
      result = vc_read_unit(&reading, line, dtype, &held->shard->tables, held->line_count - 1);
    bool read = line && result &&
                (i == 0 || vc_read_failure(&reading, line, &vc_failures_of(result)[i - 1]));
    json_decref(line);
    if (!read) {
      vc_free_sample_result(result);
      return NULL;
    }
  }
  return result;
}

static bool enter_units(const vc_gathering *gathering, vc_collector *collector) {
  bool is_whole = gathering->shard_count == gathering->header.shard.count;
  for (int64_t number = 0; number < collector->unit_count; number++) {
    vc_unit unit = vc_collector_unit(collector, number);
    const vc_held_unit *held = gathering->units[number];
    if (!held && is_whole)
      return vc_error_set(collector->error, VC_ERROR_ARGUMENT,
                          "%s: no shard of its run has sample %d of %s [%s] in %s",
                          first_file_name(gathering), unit.sample, unit.task->subject->name,
                          unit.task->suite->name, vc_dtype_name(unit.dtype));
    if (!held)
      continue;
    vc_sample_result *result = rebuild(held, unit.dtype, collector->error);
    if (result)
      result->unit = number;
    if (!vc_collector_enter(collector, result))
      return false;
  }
  return true;
}

bool vc_results_expect(vc_results *results, vc_expectations *expectations, vc_error *error) {
  vc_tasks tasks = results->gathering->header.tasks;
  return vc_attach_expectations(expectations, (vc_task *)tasks.items, tasks.count, error);
}

bool vc_results_summarize(vc_results *results, vc_error *error) {
  const vc_gathering *gathering = results->gathering;
  vc_findings *findings = &results->findings;
  vc_shard first = gathering->header.shard;
  *findings = (vc_findings){.seconds = gathering->seconds};
  if (gathering->shard_count < first.count) {
    findings->shard = first.number;
    findings->shard_count = first.count;
  }
  vc_collector collector;
  bool entered =
      vc_collector_open(&collector, gathering->header.tasks, (vc_shard){0}, findings, error) &&
      enter_units(gathering, &collector);
  return vc_collector_close(&collector) && entered;
}

void vc_results_free(vc_results *results) {
  vc_findings_free(&results->findings);
  if (results->gathering)
    vc_gathering_free(results->gathering);
  free(results->gathering);
  *results = (vc_results){0};
}
