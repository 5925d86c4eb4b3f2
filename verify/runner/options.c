#include "verify/runner/options.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/scanner.h"
#include "verify/select/choose.h"
#include "verify/workers/shared.h"

#define REFUSE(...) vc_error_set(error, VC_ERROR_ARGUMENT, __VA_ARGS__)

const vc_profile *vc_profile_named(const char *name, vc_error *error) {
  const vc_profile *profile = name ? vc_find_profile(name) : &vc_profiles[VC_PROFILE_DEFAULT];
  if (!profile)
    REFUSE("unknown profile '%.100s'; there are quick, default and exhaustive", name);
  return profile;
}

static bool add_suite(unsigned *suites, const char *name, size_t length, vc_error *error) {
  const vc_suite *suite = vc_find_suite(name, length);
  if (suite || (length == strlen("all") && strncmp(name, "all", length) == 0)) {
    *suites |= suite ? 1U << (suite - vc_suites) : (1U << VC_SUITE_COUNT) - 1;
    return true;
  }
  char known[512];
  vc_writer writer = VC_WRITER(known);
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    vc_put(&writer, "%s, ", vc_suites[i].name);
  return REFUSE("unknown suite '%.*s'; there are %sand all", (int)length, name, known);
}

static bool read_suites(const char *const *names, unsigned *suites, vc_error *error) {
  for (; names && *names; names++) {
    const char *name = *names;
    do {
      if (!add_suite(suites, name, strcspn(name, ","), error))
        return false;
      name += strcspn(name, ",");
    } while (*name++);
  }
  return true;
}

static unsigned default_suites(const vc_runner_options *options, const vc_profile *profile) {
  unsigned suites = 1U << VC_SUITE_VMAP_EXHAUSTIVE;
  bool adds = options->profile_adds_suites && profile == &vc_profiles[VC_PROFILE_EXHAUSTIVE];
  for (int i = 0; adds && i < VC_SUITE_COUNT; i++)
    suites |= (unsigned)vc_suites[i].in_exhaustive << i;
  return suites;
}

static bool read_dimensions(const char *const *names, unsigned *dimensions, vc_error *error) {
  for (; names && *names; names++) {
    if (!vc_dimension_named(*names))
      return REFUSE("unknown axis '%.100s'", *names);
    *dimensions |= vc_dimension_named(*names);
  }
  return true;
}

/* Gives -1 if there are no digits, and stops growing once it is too large. */
static int take_number(const char **text) {
  int number = vc_is_digit(**text) ? 0 : -1;
  for (; vc_is_digit(**text); ++*text)
    number = number > VC_MOST_SHARDS ? number : 10 * number + (**text - '0');
  return number;
}

static bool read_shard(const char *text, vc_shard *shard, vc_error *error) {
  const char *at = text;
  *shard = (vc_shard){take_number(&at), -1};
  if (*at == '/') {
    at++;
    shard->count = take_number(&at);
  }
  if (*at || shard->number < 0 || shard->count < 0)
    return REFUSE("--shard takes I/N, such as 2/7, not '%s'", text);
  if (shard->count < 1 || shard->count > VC_MOST_SHARDS)
    return REFUSE("--shard %s: the number of shards must be from 1 to %d", text, VC_MOST_SHARDS);
  return (shard->number >= 1 && shard->number <= shard->count) ||
         REFUSE("--shard %s: the shards are numbered from 1 to %d", text, shard->count);
}

static bool read_shuffle(const char *text, int64_t *seed, vc_error *error) {
  vc_scanner scanner = {.at = text, .error = error};
  *seed = VC_UNSHUFFLED;
  return !text || (vc_scan_integer(&scanner, seed) && !*scanner.at && *seed >= 0) ||
         REFUSE("--shuffle takes a whole number from 0 to %" PRId64 ", not '%s'", INT64_MAX, text);
}

static bool read_date(const char *text, vc_date *date, vc_error *error) {
  return !text || vc_parse_date(text, date) ||
         REFUSE("--today: there is no date '%.40s'; the form is YYYY-MM-DD", text);
}

static bool check_numbers(const vc_runner_options *options, vc_error *error) {
  const vc_worker_options *workers = &options->workers;
  if (options->seed < 0)
    return REFUSE("the seed must be below 2^63");
  if (workers->workers < 0 || workers->workers > VC_MOST_WORKERS)
    return REFUSE("there can be from 0 to %d workers", VC_MOST_WORKERS);
  if (!(workers->timeout >= 0))
    return REFUSE("the timeout must be 0 or more");
  return (workers->memory_limit >= 0 && workers->memory_limit <= VC_MOST_MEMORY_MIB) ||
         REFUSE("the memory limit must be from 0 to %d MiB", VC_MOST_MEMORY_MIB);
}

/* This is asked before the run, so that a mistake in a path does not cost one. */
static bool can_write_report(const char *path, vc_error *error) {
  if (path && strcmp(path, "-") == 0)
    return REFUSE("cannot write a report to '-'; name a file, or /dev/stdout");
  return !path || vc_can_write_file(path, error);
}

bool vc_resolve_options(vc_runner_options *options, vc_resolved_options *resolved,
                        vc_error *error) {
  *resolved = (vc_resolved_options){0};
  if (!options->config_path && (options->criteria || options->shuffle))
    return REFUSE("--%s needs --config", options->shuffle ? "shuffle" : "criteria");
  options->criteria = options->criteria ? options->criteria : VC_DEFAULT_CRITERIA;
  options->seed = options->seed || options->seed_is_given ? options->seed : VC_DEFAULT_SEED;
  options->workers = vc_with_default_limits(options->workers);
  if (!read_suites(options->suites, &resolved->suites, error))
    return false;
  resolved->profile = vc_profile_named(options->profile, error);
  if (!resolved->suites)
    resolved->suites = default_suites(options, resolved->profile);
  return resolved->profile && check_numbers(options, error) &&
         read_dimensions(options->dimensions_left_out, &resolved->dimensions_left_out, error) &&
         read_shard(options->shard ? options->shard : "1/1", &resolved->shard, error) &&
         read_shuffle(options->shuffle, &resolved->shuffle_seed, error) &&
         read_date(options->today, &resolved->today, error) &&
         can_write_report(options->junit_path, error) &&
         can_write_report(options->html_path, error);
}
