/* A progress bar, on a terminal only. */
#ifndef VC_VERIFY_REPORT_PROGRESS_H
#define VC_VERIFY_REPORT_PROGRESS_H

#include "base/terminal.h"
#include "verify/results/collector.h"

/* Start with {.terminal = ...}. */
typedef struct {
  vc_terminal terminal;
  double hidden_until; /* by vc_now */
  double drawn_at;
} vc_progress_bar;

/* A vc_run's `progress`, with the bar as its `user`. */
void vc_draw_progress(const vc_progress *progress, double share, void *bar);
void vc_erase_progress(vc_progress_bar *bar);

#endif
