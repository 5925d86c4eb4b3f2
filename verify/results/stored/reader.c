#include "verify/results/stored/reader.h"

#include <string.h>

#include "base/error.h"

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
  static const char mark[] = "{\"type\":\"end\"";
  const char *end = strstr(results, mark);
  /* A subject's note may begin in the same way, within a line. */
  while (end && end > results && strchr("[,:", end[-1]))
    end = strstr(end + 1, mark);
  return end ? (size_t)(end - results) + strcspn(end, "\r\n") : strlen(results);
}

static const char *first_file_name(const vc_results *results) {
  return results->shards[results->header.shard.number - 1]->file_name;
}

bool vc_results_require_all(const vc_results *results, vc_error *error) {
  int count = results->header.shard.count;
  int missing = count - results->shard_count;
  char list[256];
  vc_writer writer = VC_WRITER(list);
  for (int i = 0; i < count; i++)
    if (!results->shards[i])
      vc_put(&writer, "%s%d/%d", writer.length ? ", " : "", i + 1, count);
  return missing == 0 ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s is one of %d shards, and %d %s missing: %s",
                      first_file_name(results), count, missing, missing == 1 ? "is" : "are", list);
}

/* The lines have been read once without a mistake, so this gives NULL only if memory is short. */
static vc_sample_result *rebuild(const vc_held_unit *held, vc_dtype dtype, vc_error *error) {
  vc_reading reading = {&(vc_text_file){.name = held->shard->file_name}, .error = error};
  vc_sample_result *result = NULL;
  for (int i = 0; i < held->line_count; i++) {
    json_t *line = json_loads(held->lines[i], JSON_ALLOW_NUL, NULL);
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

static bool enter_units(const vc_results *results, vc_collector *collector) {
  bool is_whole = results->shard_count == results->header.shard.count;
  for (int64_t number = 0; number < collector->sample_count; number++) {
    vc_unit unit = vc_collector_sample(collector, number);
    const vc_held_unit *held = results->units[number];
    if (!held && is_whole)
      return vc_error_set(collector->error, VC_ERROR_ARGUMENT,
                          "%s: no shard of its run has sample %d of %s [%s] in %s",
                          first_file_name(results), unit.sample, unit.task->subject->name,
                          unit.task->suite->name, vc_dtype_name(unit.dtype));
    if (!held)
      continue;
    vc_sample_result *result = rebuild(held, unit.dtype, collector->error);
    if (result)
      result->sample = number;
    if (!vc_collector_enter(collector, result))
      return false;
  }
  return true;
}

bool vc_results_summarize(const vc_results *results, vc_recorder recorder, vc_findings *findings,
                          vc_error *error) {
  vc_shard first = results->header.shard;
  *findings = (vc_findings){.seconds = results->seconds};
  if (results->shard_count < first.count) {
    findings->shard = first.number;
    findings->shard_count = first.count;
  }
  vc_collector collector;
  bool entered =
      vc_collector_open(&collector, results->header.tasks, (vc_shard){0}, findings, error);
  collector.recorder = recorder;
  entered = entered && enter_units(results, &collector);
  return vc_collector_close(&collector) && entered;
}
