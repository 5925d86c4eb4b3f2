/* Selecting among the engine's own cases. One run lists them, in workers; the choice is made here;
 * and a second run makes the same plans and keeps the cases that were taken. Workers must be
 * forked, since they find the listing in memory. */
#ifndef VC_VERIFY_SELECT_LISTING_H
#define VC_VERIFY_SELECT_LISTING_H

#include "verify/results/findings.h"
#include "verify/select/choose.h"

/* All zeros is one that is closed. It must stay where it is while it is open. */
typedef struct {
  const vc_selection_config *config;
  bool with_ids;
  /* These list the cases. They run none, and their failures are samples that were cut short. */
  vc_tasks tasks;
  struct vc_listed_task *listed;
  int64_t sample_count;
  struct vc_listing_directory *directory;
  int spool_file; /* of the candidates, which workers write */
  char *spool;    /* mapped for the choice */
  vc_arena arena;
} vc_listing;

typedef struct {
  int64_t listed; /* a repeated case counts once */
  int64_t taken;
} vc_choice_counts;

/* The configuration and the tasks must outlast it, and it is to be closed either way. */
bool vc_open_listing(vc_listing *listing, const vc_selection_config *config, vc_tasks tasks,
                     bool with_ids, vc_error *error);
void vc_close_listing(vc_listing *listing);

/* After its tasks have run. Each task is a selection of its own. */
bool vc_choose_listed(vc_listing *listing, int64_t shuffle_seed, vc_choice_counts *counts,
                      vc_error *error);

/* After the choice, with ids: gives those taken, which last as long as the listing. */
void vc_get_taken_ids(const vc_listing *listing, const char **ids);

/* After the choice: has the tasks that were listed run only what was taken, for as long as the
 * listing lasts. The ids are gone afterwards. */
void vc_narrow_tasks(vc_listing *listing, const char *criteria, vc_task *tasks);

#endif
