#include "verify/select/listing.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "verify/case/case_id.h"
#include "verify/plan/plan.h"
#include "verify/select/case.h"

/* Where a sample's candidates lie in the spool. A worker fills it in once they are all there. */
typedef struct {
  size_t start;
  _Atomic size_t bytes;
  /* From the choice. */
  bool *taken;   /* in the plan's order */
  int64_t count; /* up to the last that is taken */
} listed_sample;

/* In memory that the workers share. */
typedef struct vc_listing_directory {
  _Atomic size_t spool_bytes;
  listed_sample samples[];
} directory;

typedef struct vc_listed_task {
  vc_listing *listing;
  listed_sample *samples;
  vc_narrowing kept;
} listed_task;

static listed_sample *listed_sample_of(const listed_task *task, vc_unit unit) {
  vc_dtypes dtypes = unit.task->subject->dtypes;
  return &task->samples[unit.sample * __builtin_popcount(dtypes) +
                        __builtin_popcount(dtypes & (VC_DTYPE_BIT(unit.dtype) - 1))];
}

static void list_cases(vc_plan *plan, void *self) {
  const listed_task *task = self;
  const vc_listing *listing = task->listing;
  const vc_plan_request *request = &plan->request;
  vc_case_test described;
  vc_case_test_init(&described, listing->config, request);
  char *candidates = NULL;
  size_t bytes = 0, capacity = 0;
  for (int64_t i = 0; i < plan->count; i++) {
    if (plan->cases[i]->is_dropped)
      continue;
    vc_case_test_update(&described, plan->cases[i]);
    vc_test test = described.test;
    char id[VC_ID_SIZE];
    if (listing->with_ids) {
      vc_writer writer = VC_WRITER(id);
      vc_put_case_id(&writer, request->unit, request->sample, &plan->cases[i]->value);
      test.id_text = vc_whole(id);
    }
    size_t end = bytes + vc_candidate_bytes(&test);
    if (end > capacity) {
      capacity = 2 * end;
      char *larger = vc_take(request->space, 1, capacity);
      candidates = bytes ? memcpy(larger, candidates, bytes) : larger;
    }
    vc_make_candidate(listing->config, &test, (vc_candidate *)(candidates + bytes));
    bytes = end;
  }
  listed_sample *listed = listed_sample_of(task, request->unit);
  listed->start = atomic_fetch_add(&listing->directory->spool_bytes, bytes);
  for (size_t done = 0; done < bytes;) {
    ssize_t written =
        pwrite(listing->spool_file, candidates + done, bytes - done, (off_t)(listed->start + done));
    if (written <= 0)
      longjmp(*request->space->out_of_memory, 1);
    done += (size_t)written;
  }
  listed->bytes = bytes;
}

static void drop_untaken_cases(vc_plan *plan, void *self) {
  const listed_sample *listed = listed_sample_of(self, plan->request.unit);
  for (int64_t i = 0, place = 0; i < plan->count; i++)
    if (!plan->cases[i]->is_dropped)
      plan->cases[i]->is_dropped = place >= listed->count || !listed->taken[place++];
}

static size_t directory_bytes(const vc_listing *listing) {
  return sizeof(directory) + (size_t)listing->sample_count * sizeof(listed_sample);
}

static bool cannot_share(vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "cannot share the list of cases with workers: %s",
                      strerror(errno));
}

bool vc_open_listing(vc_listing *listing, const vc_selection_config *config, vc_tasks tasks,
                     bool with_ids, vc_error *error) {
  *listing = (vc_listing){.config = config, .with_ids = with_ids};
  for (int i = 0; i < tasks.count; i++)
    listing->sample_count += vc_count_samples(&tasks.items[i]);
  void *shared = mmap(NULL, directory_bytes(listing), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return cannot_share(error);
  listing->directory = shared;
  listing->spool_file = memfd_create("vmapcheck-cases", MFD_CLOEXEC);
  if (listing->spool_file < 0)
    return cannot_share(error);
  vc_task *listers = vc_arena_alloc(&listing->arena, (size_t)tasks.count * sizeof *listers);
  listing->listed = vc_arena_alloc(&listing->arena, (size_t)tasks.count * sizeof(listed_task));
  if (!listers || !listing->listed)
    return vc_error_out_of_memory(error);
  listed_sample *samples = listing->directory->samples;
  for (int i = 0; i < tasks.count; i++) {
    listing->listed[i] = (listed_task){.listing = listing, .samples = samples};
    listers[i] = tasks.items[i];
    listers[i].survey = listers[i].only_plans = true;
    listers[i].select = list_cases;
    listers[i].selector = &listing->listed[i];
    samples += vc_count_samples(&tasks.items[i]);
  }
  listing->tasks = (vc_tasks){listers, tasks.count};
  return true;
}

static void drop_spool(vc_listing *listing) {
  if (listing->spool)
    munmap(listing->spool, listing->directory->spool_bytes);
  if (listing->spool_file >= 0)
    close(listing->spool_file);
  listing->spool = NULL;
  listing->spool_file = -1;
}

void vc_close_listing(vc_listing *listing) {
  if (!listing->directory)
    return;
  drop_spool(listing);
  munmap(listing->directory, directory_bytes(listing));
  vc_arena_free(&listing->arena);
}

/* The one after `candidate`, or the first if that is NULL. NULL at the end. */
static vc_candidate *next_candidate(const vc_listing *listing, const listed_sample *sample,
                                    const vc_candidate *candidate) {
  size_t at = candidate ? (size_t)((const char *)candidate - listing->spool) + candidate->bytes
                        : sample->start;
  return at < sample->start + sample->bytes ? (vc_candidate *)(listing->spool + at) : NULL;
}

static bool note_choice(vc_listing *listing, listed_sample *sample) {
  sample->taken = vc_arena_alloc(&listing->arena, sample->bytes / sizeof(vc_candidate) + 1);
  int64_t at = 0;
  for (const vc_candidate *c = NULL; sample->taken && (c = next_candidate(listing, sample, c));) {
    sample->taken[at++] = c->is_taken;
    sample->count = c->is_taken ? at : sample->count;
  }
  return sample->taken;
}

static bool choose_in_task(vc_listing *listing, int index, int64_t shuffle_seed,
                           vc_choice_counts *counts) {
  const vc_task *task = &listing->tasks.items[index];
  listed_task *listed = &listing->listed[index];
  vc_symbols list = {0};
  bool chosen = true;
  for (int i = 0; i < vc_count_samples(task); i++) {
    const listed_sample *sample = listed_sample_of(listed, vc_sample_at(task, i));
    for (vc_candidate *c = NULL; chosen && (c = next_candidate(listing, sample, c));)
      chosen = vc_add_candidate(&list, c);
  }
  chosen = chosen && vc_choose(&list, shuffle_seed);
  vc_narrowing *kept = &listed->kept;
  kept->total = list.count;
  for (int i = 0; i < list.count; i++) {
    const vc_candidate *c = list.items[i].object;
    kept->selected += c->is_taken;
    kept->digest += c->is_taken ? c->id : 0;
    kept->drops_valid_cases = kept->drops_valid_cases || (!c->is_taken && !c->is_invalid);
  }
  counts->listed += kept->total;
  counts->taken += kept->selected;
  vc_symbols_free(&list);
  for (int i = 0; i < vc_count_samples(task); i++)
    chosen = chosen && note_choice(listing, &listed->samples[i]);
  return chosen;
}

bool vc_choose_listed(vc_listing *listing, int64_t shuffle_seed, vc_choice_counts *counts,
                      vc_error *error) {
  size_t bytes = listing->directory->spool_bytes;
  void *spool =
      bytes ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, listing->spool_file, 0) : NULL;
  if (spool == MAP_FAILED)
    return cannot_share(error);
  listing->spool = spool;
  *counts = (vc_choice_counts){0};
  for (int i = 0; i < listing->tasks.count; i++)
    if (!choose_in_task(listing, i, shuffle_seed, counts))
      return vc_error_out_of_memory(error);
  return true;
}

void vc_get_taken_ids(const vc_listing *listing, const char **ids) {
  for (int64_t i = 0; i < listing->sample_count; i++)
    for (const vc_candidate *c = NULL;
         (c = next_candidate(listing, &listing->directory->samples[i], c));)
      if (c->is_taken)
        *ids++ = vc_candidate_id(c);
}

void vc_narrow_tasks(vc_listing *listing, const char *criteria, vc_task *tasks) {
  drop_spool(listing);
  for (int i = 0; i < listing->tasks.count; i++) {
    tasks[i].select = drop_untaken_cases;
    tasks[i].selector = &listing->listed[i];
    tasks[i].selection = listing->listed[i].kept;
    tasks[i].selection.criteria = criteria;
  }
}
