#include "verify/results/stored/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

enum { MOST_REPLAY_WORDS = 4096, MOST_OP_NAMES = 1000000 };

static json_t *digest_json(uint64_t digest) { return json_sprintf("%016" PRIx64, digest); }

static json_t *selection_json(const vc_narrowing *selection) {
  return json_pack("{sI sI so so*}", "total", (json_int_t)selection->total, "selected",
                   (json_int_t)selection->selected, "digest", digest_json(selection->digest),
                   "drops_valid_cases", selection->drops_valid_cases ? json_true() : NULL);
}

static json_t *flag_json(bool flag) { return flag ? json_true() : NULL; }

/* What decides the verdict on a function, besides its cases. */
static json_t *terms_json(const vc_task *task) {
  json_t *terms = json_pack("{so* so* so* so*}", "function", flag_json(task->subject->is_function),
                            "survey", flag_json(task->survey), "must_compare",
                            flag_json(task->must_compare), "replayed", flag_json(task->is_replay));
  vc_rulings rulings = task->rulings;
  if (rulings.warnings)
    terms = vc_json_set(terms, "warnings", vc_sources_json(rulings.warnings));
  return rulings.waived ? vc_json_set(terms, "waived", vc_sources_json(rulings.waived)) : terms;
}

static json_t *task_json(const vc_task *task, uint64_t digest) {
  const vc_subject *subject = task->subject;
  return json_pack("{so so* ss si so so so* so* so*}", "op", vc_exact_text(subject->name),
                   "device_type", vc_exact_text(subject->device_type), "suite", task->suite->name,
                   "samples", subject->sample_count, "dtypes", vc_dtypes_json(subject->dtypes),
                   "digest", digest_json(digest), "selection",
                   task->selection.criteria ? selection_json(&task->selection) : NULL,
                   "inapplicable", vc_exact_text(task->inapplicable), "axes_left_out",
                   subject->dimensions_left_out ? vc_dimensions_json(subject->dimensions_left_out)
                                                : NULL);
}

static json_t *words_json(const char *const *words) {
  json_t *list = json_array();
  for (; words && *words; words++)
    list = vc_json_append(list, vc_exact_text(*words));
  return list;
}

static json_t *builds_json(const vc_build *build) {
  json_t *list = json_array();
  for (; build; build = build->next)
    list = vc_json_append(list, json_pack("{so so}", "name", vc_exact_text(build->name), "digest",
                                          digest_json(build->digest)));
  return list;
}

static json_t *plan_json(const vc_results_header *header) {
  const vc_task *first = header->tasks.items;
  json_t *tasks = json_array();
  for (int i = 0; i < header->tasks.count; i++)
    tasks = vc_json_append(
        tasks, vc_json_join(task_json(&first[i], header->digests[i]), terms_json(&first[i])));
  uint64_t code = 0;
  for (const vc_build *build = header->builds; build; build = build->next)
    code += build->digest;
  return json_pack("{ss ss sI sb sb so* so* so so so}", "vmapcheck", header->release, "profile",
                   first->profile->name, "seed", (json_int_t)first->seed, "no_fallback",
                   first->no_fallback, "prepared", first->prepared, "criteria",
                   vc_exact_text(first->selection.criteria), "expectations",
                   vc_exact_text(header->expectations), "code", digest_json(code), "without_rules",
                   words_json(header->withheld), "tasks", tasks);
}

static json_t *fingerprint_of(const json_t *plan) {
  char *text = json_dumps(plan, JSON_COMPACT | JSON_SORT_KEYS);
  json_t *fingerprint = text ? digest_json(vc_hash_text(VC_EMPTY_HASH, text)) : NULL;
  free(text);
  return fingerprint;
}

json_t *vc_header_json(const vc_results_header *header, const vc_legend *legend) {
  json_t *plan = plan_json(header);
  return json_pack("{ss ss si si si so so sf sI so* ss* so so so so}", "type", "header", "format",
                   VC_RESULTS_FORMAT, "version", VC_RESULTS_VERSION, "shard", header->shard.number,
                   "shards", header->shard.count, "fingerprint", fingerprint_of(plan), "replay",
                   words_json(header->replay), "timeout", header->timeout, "memory_limit",
                   (json_int_t)header->memory_limit, "expectations_file",
                   vc_exact_text(header->expectations_name), "today",
                   header->today ? vc_spell_date(header->today).text : NULL, "known_ops",
                   words_json(header->op_names), "builds", builds_json(header->builds), "plan",
                   plan, "traits", vc_legend_json(legend));
}

static const char *text_at(vc_reading *reading, const json_t *object, const char *key) {
  return vc_keep_text(reading, vc_member(reading, object, key, JSON_STRING));
}

static uint64_t digest_at(vc_reading *reading, const json_t *object, const char *key) {
  const char *text = json_string_value(vc_member(reading, object, key, JSON_STRING));
  if (text && (strlen(text) != 16 || strspn(text, "0123456789abcdef") != 16))
    vc_refuse(reading, "\"%s\" must be 16 hexadecimal digits", key);
  return text ? strtoull(text, NULL, 16) : 0;
}

static vc_dtypes dtypes_at(vc_reading *reading, const json_t *object, const char *key) {
  const json_t *names = vc_strings_at(reading, object, key, VC_DTYPE_COUNT);
  vc_dtypes dtypes = 0;
  for (size_t i = 0; i < json_array_size(names); i++) {
    const char *name = json_string_value(json_array_get(names, i));
    vc_dtype dtype;
    if (vc_dtype_from_name(name, strlen(name), &dtype))
      dtypes |= VC_DTYPE_BIT(dtype);
    else
      vc_refuse(reading, "unknown dtype '%s'", name);
  }
  return dtypes;
}

/* `task` comes with what all tasks share. */
static bool read_task(vc_reading *reading, const json_t *object, vc_task *task,
                      vc_subject *subject) {
  const char *suite = vc_word_at(reading, object, "suite");
  *subject =
      (vc_subject){.name = text_at(reading, object, "op"),
                   .device_type = text_at(reading, object, "device_type"),
                   .sample_count = (int)vc_count_at(reading, object, "samples", VC_MOST_UNITS),
                   .dtypes = dtypes_at(reading, object, "dtypes"),
                   .dimensions_left_out = vc_dimensions_at(reading, object, "axes_left_out")};
  subject->is_function = vc_flag_at(reading, object, "function");
  task->survey = vc_flag_at(reading, object, "survey");
  task->must_compare = vc_flag_at(reading, object, "must_compare");
  task->is_replay = vc_flag_at(reading, object, "replayed");
  task->rulings = (vc_rulings){vc_sources_at(reading, object, "warnings"),
                               vc_sources_at(reading, object, "waived")};
  task->subject = subject;
  task->suite = vc_find_suite(suite, strlen(suite));
  task->inapplicable = text_at(reading, object, "inapplicable");
  const json_t *kept = vc_member(reading, object, "selection", JSON_OBJECT);
  task->selection.total = vc_count_at(reading, kept, "total", INT32_MAX);
  task->selection.selected = vc_count_at(reading, kept, "selected", task->selection.total);
  task->selection.digest = digest_at(reading, kept, "digest");
  task->selection.drops_valid_cases = vc_flag_at(reading, kept, "drops_valid_cases");
  if (!subject->name)
    return vc_refuse(reading, "a task has no \"op\"");
  return task->suite ? !reading->failed : vc_refuse(reading, "unknown suite '%s'", suite);
}

static vc_task shared_by_tasks(vc_reading *reading, const json_t *plan) {
  const char *profile = vc_word_at(reading, plan, "profile");
  vc_task task = {.profile = vc_find_profile(profile),
                  .seed = (uint64_t)vc_number_at(reading, plan, "seed", 0, INT64_MAX),
                  .no_fallback = vc_flag_at(reading, plan, "no_fallback"),
                  .prepared = vc_flag_at(reading, plan, "prepared"),
                  .selection.criteria = text_at(reading, plan, "criteria")};
  if (!task.profile)
    vc_refuse(reading, "unknown profile '%s'", profile);
  return task;
}

static bool read_tasks(vc_reading *reading, const json_t *plan, vc_results_header *header) {
  vc_task shared = shared_by_tasks(reading, plan);
  const json_t *list = vc_member(reading, plan, "tasks", JSON_ARRAY);
  size_t count = json_array_size(list);
  if (count == 0)
    return vc_refuse(reading, "the plan has no tasks");
  vc_task *tasks = vc_keep_room(reading, count, sizeof *tasks);
  vc_subject *subjects = vc_keep_room(reading, count, sizeof *subjects);
  uint64_t *digests = vc_keep_room(reading, count, sizeof *digests);
  if (!tasks || !subjects || !digests)
    return false;
  int64_t units = 0;
  for (size_t i = 0; i < count; i++) {
    tasks[i] = shared;
    digests[i] = digest_at(reading, json_array_get(list, i), "digest");
    if (!read_task(reading, json_array_get(list, i), &tasks[i], &subjects[i]))
      return false;
    /* See vc_share_subject. A suite that comes again is that of a namesake. */
    if (i > 0 && tasks[i].suite != tasks[0].suite &&
        strcmp(subjects[i].name, subjects[i - 1].name) == 0)
      subjects[i].name = subjects[i - 1].name;
    units += vc_count_samples(&tasks[i]);
    if (units > VC_MOST_UNITS)
      return vc_refuse(reading, "the plan has more than %d units", VC_MOST_UNITS);
  }
  header->tasks = (vc_tasks){tasks, (int)count};
  header->digests = digests;
  return true;
}

static const char *const *words_at(vc_reading *reading, const json_t *line, const char *key,
                                   size_t most) {
  const json_t *list = vc_strings_at(reading, line, key, most);
  const char **words = vc_keep_room(reading, json_array_size(list) + 1, sizeof *words);
  for (size_t i = 0; words && i < json_array_size(list); i++)
    words[i] = vc_keep_text(reading, json_array_get(list, i));
  return words;
}

static const vc_build *builds_at(vc_reading *reading, const json_t *line) {
  const json_t *list = vc_member(reading, line, "builds", JSON_ARRAY);
  size_t count = json_array_size(list);
  vc_build *builds = count ? vc_keep_room(reading, count, sizeof *builds) : NULL;
  for (size_t i = 0; builds && i < count; i++) {
    const json_t *object = json_array_get(list, i);
    builds[i] = (vc_build){text_at(reading, object, "name"), digest_at(reading, object, "digest"),
                           i + 1 < count ? &builds[i + 1] : NULL};
    if (!builds[i].name)
      vc_refuse(reading, "a build has no \"name\"");
  }
  return builds;
}

bool vc_read_header(vc_reading *reading, const json_t *line, vc_results_header *header,
                    vc_legend *legend) {
  int64_t version = vc_number_at(reading, line, "version", 1, INT32_MAX);
  if (version > VC_RESULTS_VERSION)
    return vc_refuse(reading,
                     "these results are in version %" PRId64
                     " of the format, and this vmapcheck reads up to version %d; use a newer one",
                     version, VC_RESULTS_VERSION);
  const json_t *plan = vc_member(reading, line, "plan", JSON_OBJECT);
  *header = (vc_results_header){0};
  header->shard.count = (int)vc_number_at(reading, line, "shards", 1, VC_MOST_SHARDS);
  header->shard.number = (int)vc_number_at(reading, line, "shard", 1, header->shard.count);
  header->release = text_at(reading, plan, "vmapcheck");
  if (!header->release)
    return vc_refuse(reading, "the header has no plan, or the plan no \"vmapcheck\"");
  header->expectations = text_at(reading, plan, "expectations");
  header->expectations_name = text_at(reading, line, "expectations_file");
  if (header->expectations && !header->expectations_name)
    return vc_refuse(reading, "\"expectations_file\" is missing");
  const char *today = text_at(reading, line, "today");
  if (today && !vc_parse_date(today, &header->today))
    return vc_refuse(reading, "\"today\" must be a date, as YYYY-MM-DD");
  header->op_names = words_at(reading, line, "known_ops", MOST_OP_NAMES);
  header->replay = words_at(reading, line, "replay", MOST_REPLAY_WORDS);
  header->withheld = words_at(reading, plan, "without_rules", MOST_OP_NAMES);
  header->builds = builds_at(reading, line);
  vc_read_legend(reading, line, "traits", legend);
  return read_tasks(reading, plan, header) && !reading->failed;
}
