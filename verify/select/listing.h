/* Selecting among the engine's own cases. One run lists them, in workers; the choice is made here;
 * and a second run makes the same plans and keeps the cases that were taken. Workers must be
 * forked, since they find the listing in memory. */
#ifndef VC_VERIFY_SELECT_LISTING_H
#define VC_VERIFY_SELECT_LISTING_H

#include "verify/results/findings.h"
#include "verify/select/choose.h"

typedef struct vc_listing vc_listing;

typedef struct {
  int64_t listed; /* a repeated case counts once */
  int64_t taken;
} vc_choice_counts;

/* NULL on an error. The configuration and the tasks must outlast it. */
vc_listing *vc_open_listing(const vc_selection_config *config, vc_tasks tasks, bool with_ids,
                            vc_error *error);
void vc_close_listing(vc_listing *listing);

/* The tasks that list the cases. They run none, and their failures are samples that were cut short.
 */
vc_tasks vc_listing_tasks(const vc_listing *listing);

/* After those. Each task is a selection of its own. */
bool vc_choose_listed(vc_listing *listing, int64_t shuffle_seed, vc_choice_counts *counts,
                      vc_error *error);

/* After the choice, with ids: gives those taken, which last as long as the listing. */
void vc_get_taken_ids(const vc_listing *listing, const char **ids);

/* After the choice: has the tasks that were listed run only what was taken, for as long as the
 * listing lasts. The ids are gone afterwards. */
void vc_narrow_tasks(vc_listing *listing, const char *criteria, vc_task *tasks);

#endif
