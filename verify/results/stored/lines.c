#include "verify/results/stored/lines.h"

#include <math.h>
#include <string.h>

#include "base/terminal.h"

enum { NAME_SIZE = sizeof((vc_argument_names *)0)->of[0] };
typedef char name[NAME_SIZE];

static json_t *place_json(const char *type, vc_tasks tasks, vc_unit unit) {
  return json_pack("{ss si so ss si ss}", "type", type, "task", (int)(unit.task - tasks.items),
                   "op", vc_exact_text(unit.task->subject->name), "suite", unit.task->suite->name,
                   "sample", unit.sample, "dtype", vc_dtype_name(unit.dtype));
}

static json_t *with_count(json_t *object, const char *key, int64_t count) {
  return count ? vc_json_set(object, key, json_integer(count)) : object;
}

/* For an array or an object. */
static json_t *with_any(json_t *object, const char *key, json_t *items) {
  if (!items || json_array_size(items) + json_object_size(items) > 0)
    return vc_json_set(object, key, items);
  json_decref(items);
  return object;
}

static json_t *with_counts(json_t *line, const vc_counts *counts) {
  json_t *totals = json_object();
  for (const vc_count_field *field = vc_count_fields; field->name; field++)
    totals = with_count(totals, field->name, *vc_count_in(counts, field));
  if (counts->in_dims_possible > 0)
    totals = vc_json_join(totals, json_pack("{sf sf}", "in_dims_possible", counts->in_dims_possible,
                                            "in_dims_tried", counts->in_dims_tried));
  totals = with_any(totals, "axes_out_of_time", vc_dimensions_json(counts->dimensions_out_of_time));
  totals = with_any(totals, "axes_skipped", vc_dimensions_json(counts->dimensions_skipped));
  totals = with_any(totals, "axes_cut", vc_dimensions_json(counts->dimensions_cut));
  json_t *dimensions = json_object();
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    dimensions =
        with_count(dimensions, vc_dimension_name(dimension), counts->by_dimension[dimension]);
  line = vc_json_set(line, "seconds", json_real(round(counts->seconds * 1e6) / 1e6));
  return with_any(with_any(line, "counts", totals), "axes", dimensions);
}

static json_t *names_json(const name *names, int count) {
  while (count > 0 && !names[count - 1][0])
    count--;
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    list = vc_json_append(list, vc_exact_text(names[i]));
  return list;
}

json_t *vc_unit_line(vc_tasks tasks, vc_unit unit, const vc_sample_result *result,
                     vc_table_numbers tables) {
  json_t *line = with_counts(place_json("unit", tasks, unit), &result->counts);
  line = vc_json_join(
      line, json_pack("{so* so* sO*}", "stalled", result->stalled ? json_true() : NULL, "untried",
                      vc_text_if_any(result->error.message), "notes", result->notes));
  line = with_any(line, "arguments", names_json(result->names.of, VC_TRACKED_ARGUMENTS));
  line = with_any(line, "inputs", names_json(result->input_names.of, VC_GRID_INPUTS));
  return with_count(with_count(line, "passing", tables.passing), "grid", tables.grid);
}

/* A part of a script is of no use, so one that would make its line too long to be read is replaced
 * by a sentence that says so. The rest of a line takes far less than the MiB that is left for it.
 */
static json_t *attachments_that_fit(json_t *attachments) {
  size_t room = (size_t)(VC_LINE_MOST_MIB - 1) << 20;
  json_t *kept = json_object(), *text;
  const char *key;
  json_object_foreach (attachments, key, text) {
    size_t bytes = json_dumpb(text, NULL, 0, JSON_ENCODE_ANY);
    bool fits = bytes <= room;
    room -= fits ? bytes : 0;
    kept = vc_json_set(kept, key,
                       fits ? json_incref(text)
                            : json_sprintf("left out: its %s bytes are too many for a results file",
                                           vc_spell_count((int64_t)json_string_length(text)).text));
  }
  return kept;
}

static json_t *remark_json(const vc_remark *remark) {
  json_t *marks = json_array();
  for (int i = 0; i < remark->mark_count; i++)
    marks = vc_json_append(marks, json_pack("[ii]", remark->marks[i][0], remark->marks[i][1]));
  return with_any(json_pack("{so so}", "label", vc_exact_text(remark->label), "text",
                            vc_exact_text(remark->text)),
                  "marks", marks);
}

json_t *vc_failure_line(vc_tasks tasks, vc_unit unit, const vc_failure *failure) {
  json_t *remarks = json_array();
  for (const vc_remark *at = failure->remarks; at < failure->remarks + failure->remark_count; at++)
    remarks = vc_json_append(remarks, remark_json(at));
  json_t *line = vc_json_join(
      place_json("failure", tasks, unit),
      json_pack("{ss so sI so* so* so so* so*}", "kind", vc_verdict_name(failure->verdict),
                "headline", vc_exact_text(failure->headline), "count", (json_int_t)failure->count,
                "id", vc_text_if_any(failure->id), "finding", vc_text_if_any(failure->finding),
                "remarks", remarks, "lacking_rule", vc_text_if_any(failure->lacking_rule),
                "lacks_derivative", failure->lacks_derivative ? json_true() : NULL));
  line = with_count(line, "as_given", failure->as_given);
  line = vc_json_join(line, json_pack("{ss* so* so*}", "afresh", vc_afresh_name(failure->afresh),
                                      "cut_short", failure->is_cut_short ? json_true() : NULL,
                                      "off_form", failure->is_off_form ? json_true() : NULL));
  if (failure->kinds != VC_KIND_BIT(failure->verdict))
    line = with_any(line, "kinds", vc_kinds_json(failure->kinds));
  line = with_any(line, "untested", vc_trait_names(&failure->untested));
  line = with_any(line, "attachments", attachments_that_fit(failure->attachments));
  return vc_json_join(line, json_pack("{sI so so so so}", "size", (json_int_t)failure->size, "axes",
                                      vc_dimensions_json(failure->dimensions), "needs",
                                      vc_trait_names(&failure->needs), "always",
                                      vc_trait_names(&failure->always), "sometimes",
                                      vc_trait_names(&failure->sometimes)));
}

bool vc_read_place(vc_reading *reading, const json_t *line, vc_tasks tasks, vc_unit *unit,
                   int *index) {
  const vc_task *task = &tasks.items[vc_number_at(reading, line, "task", 0, tasks.count - 1)];
  int sample = (int)vc_number_at(reading, line, "sample", 0, INT32_MAX);
  const char *dtype = vc_word_at(reading, line, "dtype");
  int samples = task->subject->sample_count;
  int dtypes = sample < samples ? vc_count_samples(task) / samples : 0;
  for (int i = 0; i < dtypes; i++) {
    *index = sample * dtypes + i;
    *unit = vc_sample_at(task, *index);
    if (strcmp(dtype, vc_dtype_name(unit->dtype)) == 0)
      return !reading->failed;
  }
  vc_refuse(reading, "the plan has no sample %d of %s [%s] in %s", sample, task->subject->name,
            task->suite->name, dtype);
  return false;
}

static void read_counts(vc_reading *reading, const json_t *line, vc_counts *counts) {
  const json_t *totals = vc_member(reading, line, "counts", JSON_OBJECT);
  for (const vc_count_field *field = vc_count_fields; field->name; field++)
    *vc_count_in(counts, field) = vc_count_at(reading, totals, field->name, VC_MOST_CASES_IN_UNIT);
  counts->dimensions_skipped = vc_dimensions_at(reading, totals, "axes_skipped");
  counts->dimensions_cut = vc_dimensions_at(reading, totals, "axes_cut");
  counts->dimensions_out_of_time = vc_dimensions_at(reading, totals, "axes_out_of_time");
  counts->in_dims_possible = vc_amount_at(reading, totals, "in_dims_possible");
  counts->in_dims_tried = vc_amount_at(reading, totals, "in_dims_tried");
  counts->seconds = vc_amount_at(reading, line, "seconds");
  const json_t *dimensions = vc_member(reading, line, "axes", JSON_OBJECT);
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    counts->by_dimension[dimension] =
        vc_count_at(reading, dimensions, vc_dimension_name(dimension), VC_MOST_CASES_IN_UNIT);
}

static void read_names(vc_reading *reading, const json_t *line, const char *key, name *names,
                       size_t most) {
  const json_t *list = vc_strings_at(reading, line, key, most);
  for (size_t i = 0; i < json_array_size(list); i++)
    vc_copy_text(json_array_get(list, i), names[i], NAME_SIZE);
}

static const char *table_at(vc_reading *reading, const json_t *line, const char *key,
                            const json_t *tables, int most_rows) {
  int64_t number = vc_count_at(reading, line, key, (int64_t)json_array_size(tables) - 1);
  const char *table = json_string_value(json_array_get(tables, (size_t)number));
  if (vc_row_count(table) <= most_rows)
    return table;
  vc_refuse(reading, "the table for \"%s\" has more than %d rows", key, most_rows);
  return "";
}

vc_sample_result *vc_read_unit(vc_reading *reading, const json_t *line, vc_dtype dtype,
                               const vc_shard_tables *tables, int failure_count) {
  const char *passing = table_at(reading, line, "passing", tables->tables, VC_MOST_TALLIES);
  const char *grid = table_at(reading, line, "grid", tables->tables, VC_MOST_CELLS);
  vc_sample_result *result =
      vc_new_sample_result(0, failure_count, vc_row_count(passing), vc_row_count(grid));
  if (!result) {
    vc_lack_memory(reading);
    return NULL;
  }
  read_counts(reading, line, &result->counts);
  result->stalled = vc_flag_at(reading, line, "stalled");
  VC_READ_TEXT(reading, line, "untried", result->error.message);
  result->notes = json_incref(vc_member(reading, line, "notes", JSON_ARRAY));
  read_names(reading, line, "arguments", result->names.of, VC_TRACKED_ARGUMENTS);
  read_names(reading, line, "inputs", result->input_names.of, VC_GRID_INPUTS);
  if (!vc_parse_tallies(passing, &tables->legend, dtype, vc_tallies_of(result)))
    vc_refuse(reading, "the table for \"passing\" is damaged");
  if (!vc_parse_cells(grid, vc_cells_of(result)))
    vc_refuse(reading, "the table for \"grid\" is damaged");
  if (!reading->failed)
    return result;
  vc_free_sample_result(result);
  return NULL;
}

static json_t *attachments_at(vc_reading *reading, const json_t *line) {
  json_t *attachments = vc_member(reading, line, "attachments", JSON_OBJECT), *text;
  const char *key;
  json_object_foreach (attachments, key, text)
    vc_member(reading, attachments, key, JSON_STRING);
  return reading->failed ? NULL : json_incref(attachments);
}

static void read_remark(vc_reading *reading, const json_t *object, vc_remark *remark) {
  VC_READ_TEXT(reading, object, "label", remark->label);
  VC_READ_TEXT(reading, object, "text", remark->text);
  const json_t *marks = vc_member(reading, object, "marks", JSON_ARRAY);
  json_int_t begin, end, last = 0;
  for (size_t i = 0; i < json_array_size(marks) && i < VC_MOST_MARKS; i++, last = end) {
    if (json_unpack(json_array_get(marks, i), "[II]", &begin, &end) != 0 || begin < last ||
        end < begin || end > (json_int_t)strlen(remark->text)) {
      vc_refuse(reading, "\"marks\" must be parts of the remark's text, in order");
      return;
    }
    remark->marks[i][0] = (int16_t)begin;
    remark->marks[remark->mark_count++][1] = (int16_t)end;
  }
}

bool vc_read_failure(vc_reading *reading, const json_t *line, vc_failure *failure) {
  const char *kind = vc_word_at(reading, line, "kind");
  *failure = (vc_failure){.verdict = vc_failure_named(kind)};
  if (failure->verdict == VC_VERDICT_COUNT)
    return vc_refuse(reading, "unknown kind of failure '%s'", kind);
  failure->count = vc_number_at(reading, line, "count", 1, VC_MOST_CASES_IN_UNIT);
  failure->kinds = vc_kinds_at(reading, line, "kinds");
  failure->kinds = failure->kinds ? failure->kinds : VC_KIND_BIT(failure->verdict);
  failure->is_cut_short = vc_flag_at(reading, line, "cut_short");
  failure->is_off_form = vc_flag_at(reading, line, "off_form");
  failure->needs = vc_traits_at(reading, line, "needs");
  failure->always = vc_traits_at(reading, line, "always");
  failure->sometimes = vc_traits_at(reading, line, "sometimes");
  const char *afresh = json_string_value(vc_member(reading, line, "afresh", JSON_STRING));
  for (vc_afresh each = VC_AFRESH_PASSES; afresh && each <= VC_AFRESH_FAILS; each++)
    if (vc_afresh_name(each) && strcmp(afresh, vc_afresh_name(each)) == 0)
      failure->afresh = each;
  failure->untested = vc_traits_at(reading, line, "untested");
  failure->dimensions = vc_dimensions_at(reading, line, "axes");
  failure->as_given = vc_count_at(reading, line, "as_given", failure->count);
  failure->size = vc_count_at(reading, line, "size", INT64_MAX);
  failure->lacks_derivative = vc_flag_at(reading, line, "lacks_derivative");
  VC_READ_TEXT(reading, line, "headline", failure->headline);
  VC_READ_TEXT(reading, line, "lacking_rule", failure->lacking_rule);
  VC_READ_TEXT(reading, line, "finding", failure->finding);
  VC_READ_TEXT(reading, line, "id", failure->id);
  const json_t *remarks = vc_member(reading, line, "remarks", JSON_ARRAY);
  for (size_t i = 0; i < json_array_size(remarks) && i < VC_MOST_REMARKS; i++)
    read_remark(reading, json_array_get(remarks, i), &failure->remarks[failure->remark_count++]);
  failure->attachments = attachments_at(reading, line);
  return !reading->failed;
}
