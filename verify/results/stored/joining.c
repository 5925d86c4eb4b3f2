#include "verify/results/stored/joining.h"

#include <string.h>

/* Gives a copy of the items with room for `room` of them, or NULL. */
static void *with_room(vc_reading *reading, const void *items, int64_t count, int64_t room,
                       size_t item_size) {
  void *copy = vc_keep_room(reading, (size_t)room, item_size);
  return copy && count ? memcpy(copy, items, (size_t)count * item_size) : copy;
}

static bool make_room(vc_results *results, vc_reading *reading, int64_t tasks, int64_t units) {
  vc_results_header *header = &results->header;
  int count = header->tasks.count;
  if (tasks > results->task_room) {
    int64_t room = results->task_room = 2 * tasks;
    header->tasks.items = with_room(reading, header->tasks.items, count, room, sizeof(vc_task));
    header->digests = with_room(reading, header->digests, count, room, sizeof(uint64_t));
    results->first_units =
        with_room(reading, results->first_units, count + 1, room + 1, sizeof(int64_t));
  }
  if (units > results->unit_room && !reading->failed) {
    results->unit_room = 2 * units;
    results->units = with_room(reading, results->units, results->first_units[count],
                               results->unit_room, sizeof(vc_held_unit *));
  }
  return !reading->failed;
}

static bool name_apart(vc_results *results, vc_reading *reading, const vc_task *task) {
  vc_subject *subject = (vc_subject *)task->subject;
  vc_symbol *seen = vc_symbol_for(&results->names, vc_whole(subject->name));
  if (seen && ++seen->meaning > 1)
    subject->name = vc_arena_format(reading->memory, "%s on call %d", subject->name, seen->meaning);
  return (seen && subject->name) || vc_lack_memory(reading);
}

static void join_expectations(vc_results *results, const char *file_name,
                              const vc_results_header *other) {
  vc_results_header *header = &results->header;
  if (!header->expectations) {
    header->expectations = other->expectations;
    header->expectations_name = other->expectations_name;
  } else if (other->expectations && strcmp(header->expectations, other->expectations) != 0) {
    results->dissenter = file_name;
  }
}

bool vc_join_plan(vc_results *results, vc_reading *reading, const vc_results_header *header) {
  vc_tasks *tasks = &results->header.tasks;
  for (int i = results->names.count ? tasks->count : 0; i < tasks->count; i++)
    if (!name_apart(results, reading, &tasks->items[i]))
      return false;
  int64_t units = results->first_units[tasks->count];
  for (int i = 0; i < header->tasks.count; i++)
    units += vc_count_samples(&header->tasks.items[i]);
  if (units > VC_MOST_UNITS)
    return vc_refuse(reading, "these results have more than %d units together", VC_MOST_UNITS);
  if (!make_room(results, reading, (int64_t)tasks->count + header->tasks.count, units))
    return false;
  for (int i = 0; i < header->tasks.count; i++, tasks->count++) {
    const vc_task *task = &header->tasks.items[i];
    if (!name_apart(results, reading, task))
      return false;
    ((vc_task *)tasks->items)[tasks->count] = *task;
    ((uint64_t *)results->header.digests)[tasks->count] = header->digests[i];
    results->first_units[tasks->count + 1] =
        results->first_units[tasks->count] + vc_count_samples(task);
  }
  join_expectations(results, results->latest->file_name, header);
  return true;
}
