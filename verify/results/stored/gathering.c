/* Reading the lines of results files, and holding them until they are summarized. */
#include <inttypes.h>
#include <string.h>

#include "base/common.h"
#include "base/error.h"
#include "base/growing_file.h"
#include "base/json.h"
#include "verify/results/stored/joining.h"

typedef struct {
  vc_results *results;
  vc_reading reading;
  const char *text; /* of the line in hand */
  /* Of the shard that has begun and not ended, if there is one. */
  vc_held_shard *shard;
  int first_task; /* of its plan, which is 0 unless that has been joined to others */
  int64_t units;
  int64_t failures;
  vc_held_unit *unit;  /* the latest */
  int64_t unexplained; /* its failed cases that no failure has yet counted */
} reader;

static const char *keep(reader *r, const char *text) {
  char *kept = vc_keep_room(&r->reading, strlen(text) + 1, 1);
  return kept ? memcpy(kept, text, strlen(text) + 1) : NULL;
}

static bool adopt_plan(reader *r, const vc_results_header *header, const char *fingerprint) {
  vc_results *results = r->results;
  vc_tasks tasks = header->tasks;
  results->first_units =
      vc_keep_room(&r->reading, (size_t)tasks.count + 1, sizeof *results->first_units);
  if (!results->first_units)
    return false;
  for (int i = 0; i < tasks.count; i++)
    results->first_units[i + 1] = results->first_units[i] + vc_count_samples(&tasks.items[i]);
  results->units =
      vc_keep_room(&r->reading, (size_t)results->first_units[tasks.count], sizeof(vc_held_unit *));
  results->shards = vc_keep_room(&r->reading, (size_t)header->shard.count, sizeof(vc_held_shard *));
  results->fingerprint = keep(r, fingerprint);
  if (!r->reading.failed)
    results->header = *header;
  return !r->reading.failed;
}

static bool require_same_plan(reader *r, const vc_results_header *header, const char *fingerprint) {
  const vc_results *results = r->results;
  vc_phrase difference = vc_difference_in_plans(&results->header, header);
  if (!difference.text[0] && strcmp(fingerprint, results->fingerprint) != 0)
    difference = vc_spell("its fingerprint is %s, not %s", fingerprint, results->fingerprint);
  return !difference.text[0] ||
         vc_refuse(&r->reading, "this is of a different plan from %s: %s",
                   results->shards[results->header.shard.number - 1]->file_name, difference.text);
}

static bool take_header(reader *r, const json_t *line) {
  vc_results *results = r->results;
  if (r->shard)
    return vc_refuse(&r->reading, "the shard before this one is cut off: it has no end line");
  vc_held_shard *shard = vc_keep_room(&r->reading, 1, sizeof *shard);
  if (!shard)
    return false;
  shard->earlier = results->latest;
  results->latest = shard;
  shard->file_name = keep(r, r->reading.file->name);
  shard->tables.tables = json_pack("[s]", "");
  if (!shard->tables.tables)
    return vc_lack_memory(&r->reading);

  bool is_first = !results->header.release;
  vc_arena_mark before_header = results->memory.top;
  vc_results_header header;
  if (!vc_read_header(&r->reading, line, &header, &shard->tables.legend))
    return false;
  const char *fingerprint = vc_word_at(&r->reading, line, "fingerprint");
  /* Shards may run on either side of midnight, and the order of the files must not matter. */
  results->header.today = (vc_date)vc_larger(header.today, results->header.today);
  if (!is_first && vc_is_of_checks(&results->header) && vc_is_of_checks(&header)) {
    *r = (reader){results, r->reading, .shard = shard, .first_task = results->header.tasks.count};
    return vc_join_plan(results, &r->reading, &header);
  }
  if (!(is_first ? adopt_plan : require_same_plan)(r, &header, fingerprint))
    return false;
  if (!is_first)
    vc_arena_rewind(&results->memory, before_header);

  const vc_held_shard **home = &results->shards[header.shard.number - 1];
  if (*home)
    return vc_refuse(&r->reading, "shard %d/%d is repeated: %s has it too", header.shard.number,
                     header.shard.count, (*home)->file_name);
  *home = shard;
  *r = (reader){.results = results, .reading = r->reading, .shard = shard};
  return true;
}

static bool take_table(reader *r, const json_t *line) {
  json_t *tables = r->shard->tables.tables;
  if (vc_count_at(&r->reading, line, "number", INT64_MAX) != (int64_t)json_array_size(tables))
    return vc_refuse(&r->reading, "table %zu should come next, so lines are missing or repeated",
                     json_array_size(tables));
  return json_array_append_new(tables, json_string(vc_word_at(&r->reading, line, "rows"))) == 0 ||
         vc_lack_memory(&r->reading);
}

/* Where the unit that the line is of is held, or NULL after a mistake. */
static vc_held_unit **home_of(reader *r, const json_t *line, vc_unit *unit) {
  const vc_results *results = r->results;
  int index;
  vc_tasks all = results->header.tasks,
           own = {all.items + r->first_task, all.count - r->first_task};
  if (!vc_read_place(&r->reading, line, own, unit, &index))
    return NULL;
  return &results->units[results->first_units[unit->task - all.items] + index];
}

static bool close_unit(reader *r) {
  return r->unexplained == 0 ||
         vc_refuse(&r->reading, "the unit before this line has failed cases with no failure line");
}

static bool take_unit(reader *r, const json_t *line) {
  vc_unit unit;
  vc_held_unit **home = close_unit(r) ? home_of(r, line, &unit) : NULL;
  if (!home)
    return false;
  if (*home)
    return vc_refuse(&r->reading, "sample %d of %s [%s] in %s is repeated: %s has it too",
                     unit.sample, unit.task->subject->name, unit.task->suite->name,
                     vc_dtype_name(unit.dtype), (*home)->shard->file_name);
  vc_sample_result *result = vc_read_unit(&r->reading, line, unit.dtype, &r->shard->tables, 0);
  if (!result)
    return false;
  r->unexplained = result->counts.failed;
  vc_free_sample_result(result);
  r->units++;
  r->unit = *home = vc_keep_room(&r->reading, 1, sizeof **home);
  if (r->unit)
    *r->unit = (vc_held_unit){r->shard, 1, {keep(r, r->text)}};
  return r->unit;
}

static bool take_failure(reader *r, const json_t *line) {
  vc_unit unit;
  vc_failure failure;
  vc_held_unit **home = home_of(r, line, &unit);
  if (!home || !vc_read_failure(&r->reading, line, &failure))
    return false;
  json_decref(failure.attachments);
  if (!r->unit || *home != r->unit)
    return vc_refuse(&r->reading, "this failure does not follow its unit");
  if (failure.count > r->unexplained)
    return vc_refuse(&r->reading, "the failures of this unit have more cases than failed in it");
  if (r->unit->line_count == VC_LENGTH(r->unit->lines))
    return vc_refuse(&r->reading, "a unit has at most %d failures", VC_MOST_FAILURES);
  r->unexplained -= failure.count;
  r->failures++;
  r->unit->lines[r->unit->line_count++] = keep(r, r->text);
  return true;
}

static bool take_end(reader *r, const json_t *line) {
  int64_t units = vc_number_at(&r->reading, line, "units", 0, INT64_MAX);
  int64_t failures = vc_number_at(&r->reading, line, "failures", 0, INT64_MAX);
  if (units != r->units || failures != r->failures)
    return vc_refuse(&r->reading,
                     "lines are missing or added: this counts %" PRId64 " units and %" PRId64
                     " failures, but the shard has %" PRId64 " and %" PRId64,
                     units, failures, r->units, r->failures);
  r->results->seconds += vc_amount_at(&r->reading, line, "seconds");
  r->results->shard_count += r->first_task == 0;
  r->shard = NULL;
  return close_unit(r);
}

static bool take_line(reader *r, const json_t *line) {
  static const struct {
    const char *type;
    bool (*take)(reader *r, const json_t *line);
  } kinds[] = {
      {"table", take_table}, {"unit", take_unit}, {"failure", take_failure}, {"end", take_end}};
  const char *format = json_string_value(json_object_get(line, "format"));
  if (format && strcmp(format, VC_RESULTS_FORMAT) == 0)
    return take_header(r, line);
  if (!r->shard)
    return vc_refuse(&r->reading, "expected the header that `verify --results` writes");
  const char *type = vc_word_at(&r->reading, line, "type");
  for (int i = 0; i < VC_LENGTH(kinds); i++)
    if (strcmp(type, kinds[i].type) == 0)
      return kinds[i].take(r, line);
  return true;
}

static bool take_text(reader *r, const char *text) {
  json_error_t problem;
  json_t *line = json_loads(text, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
  r->text = text;
  if (line)
    take_line(r, line);
  else if (json_error_code(&problem) == json_error_premature_end_of_input && text[1])
    vc_refuse(&r->reading, "this line is cut off");
  else
    vc_refuse(&r->reading, "expected a line as `verify --results` writes them: %s",
              vc_json_mistake(&problem));
  json_decref(line);
  return !r->reading.failed;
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
  reader r = {.results = results, .reading = {file, error, .memory = &results->memory}};
  const vc_held_shard *latest = results->latest;
  for (const char *text; (text = vc_next_line(file));)
    if (text[0] != '#' && !(vc_line_fits(file, text, error) && take_text(&r, text)))
      return false;
  if (r.shard)
    return vc_refuse(&r.reading, "the results are cut off here: they have no end line");
  return results->latest != latest ||
         vc_error_set(error, VC_ERROR_ARGUMENT, "%s: it is empty, so it has no results",
                      file->name);
}

void vc_results_free(vc_results *results) {
  for (vc_held_shard *shard = results->latest; shard; shard = shard->earlier)
    json_decref(shard->tables.tables);
  vc_symbols_free(&results->names);
  vc_arena_free(&results->memory);
}
