#include "cli/sharding.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/scanner.h"
#include "cli/builds.h"
#include "tensor/context.h"
#include "verify/expect/expectations.h"
#include "verify/results/stored/writer.h"

/* Gives -1 if there are no digits, and stops growing once it is too large. */
static int take_number(const char **text) {
  int number = vc_is_digit(**text) ? 0 : -1;
  for (; vc_is_digit(**text); ++*text)
    number = number > VC_MOST_SHARDS ? number : 10 * number + (**text - '0');
  return number;
}

bool vc_resolve_shard(vc_sharding *sharding) {
  const char *text = sharding->shard_text ? sharding->shard_text : "1/1";
  const char *at = text;
  vc_shard shard = {take_number(&at), -1};
  if (*at == '/') {
    at++;
    shard.count = take_number(&at);
  }
  sharding->shard = shard;
  if (*at || shard.number < 0 || shard.count < 0)
    vc_cannot_run("--shard takes I/N, such as 2/7, not '%s'", text);
  else if (shard.count < 1 || shard.count > VC_MOST_SHARDS)
    vc_cannot_run("--shard %s: the number of shards must be from 1 to %d", text, VC_MOST_SHARDS);
  else if (shard.number < 1 || shard.number > shard.count)
    vc_cannot_run("--shard %s: the shards are numbered from 1 to %d", text, shard.count);
  else
    return true;
  return false;
}

/* Of all that an op declares. Its code is in the digest of a build. */
static uint64_t digest_of_op(const vc_op *op) {
  char facts[64];
  snprintf(facts, sizeof facts, "%u %d%d%d%d%d%d", op->flags, !op->kernel, !op->decompose,
           !op->rule, !op->canonical, !op->jvp, !op->transpose);
  uint64_t digest = vc_hash_text(vc_hash_text(VC_EMPTY_HASH, op->schema), facts);
  for (const char *const *sample = op->samples; sample && *sample; sample++)
    digest = vc_hash_text(digest, *sample);
  return digest;
}

static uint64_t digest_of_subject(const vc_op_subject *subject) {
  if (!subject->program)
    return digest_of_op(&subject->entry->op);
  return vc_hash_text(VC_EMPTY_HASH, vc_program_text(subject->host->c, subject->program));
}

/* One for each task, or NULL. */
static uint64_t *digests_of(const vc_task_list *tasks, vc_arena *memory) {
  uint64_t *digests = vc_arena_alloc(memory, (size_t)tasks->count * sizeof *digests);
  const vc_op_subject *subject = tasks->ops.subjects;
  for (int i = 0; digests && i < tasks->count; i++) {
    while (subject->subject.name != tasks->tasks[i].subject->name)
      subject++;
    bool is_known = i > 0 && vc_share_subject(&tasks->tasks[i], &tasks->tasks[i - 1]);
    digests[i] = is_known ? digests[i - 1] : digest_of_subject(subject);
  }
  return digests;
}

/* A rule matters to the programs and ops that call its op too, whose own digests do not show it. */
static const char **ops_without_rules(const vc_registry *registry, vc_arena *memory) {
  const char **names = vc_arena_zeroed(memory, ((size_t)registry->count + 1) * sizeof *names);
  for (int i = 0, count = 0; names && i < registry->count; i++)
    if (registry->entries[i]->withheld_rule)
      names[count++] = registry->entries[i]->signature.name;
  return names;
}

static bool open_results(vc_results_writer *writer, const vc_sharding *sharding,
                         const vc_task_list *tasks, const vc_run_settings *run, vc_error *error) {
  const vc_registry *registry = tasks->ops.host.c->registry;
  vc_arena memory = {0};
  const vc_expectations *expectations = tasks->tasks[0].expectations;
  vc_results_header header = {.release = VC_VERSION,
                              .tasks = vc_tasks_of(tasks),
                              .digests = digests_of(tasks, &memory),
                              .withheld = ops_without_rules(registry, &memory),
                              .expectations = expectations->text,
                              .expectations_name = expectations->source.name,
                              .today = expectations->today,
                              .op_names = tasks->op_names,
                              .shard = sharding->shard,
                              .replay = tasks->replay,
                              .timeout = run->timeout,
                              .memory_limit = run->memory_limit};
  bool opened = ((header.digests && header.withheld) || vc_error_out_of_memory(error)) &&
                vc_list_builds(registry, &memory, &header.builds, error) &&
                vc_results_writer_open(writer, sharding->results_path, &header, error);
  vc_arena_free(&memory);
  return opened;
}

bool vc_run_shard(const vc_sharding *sharding, const vc_task_list *tasks,
                  const vc_run_settings *run, vc_findings *findings) {
  vc_run job = {.tasks = vc_tasks_of(tasks), .shard = sharding->shard};
  if (!sharding->results_path)
    return vc_run_in_workers(job, run, findings);
  vc_results_writer writer = {0};
  job.recorder = vc_results_recorder(&writer);
  vc_error error;
  bool written = open_results(&writer, sharding, tasks, run, &error);
  bool ran = written && vc_run_in_workers(job, run, findings);
  if (ran && !findings->interrupted)
    written = vc_results_writer_complete(&writer, findings->seconds, &error);
  vc_results_writer_close(&writer);
  return vc_succeeded(written, &error) && ran;
}
