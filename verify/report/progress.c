#include "verify/report/progress.h"

#include <sys/ioctl.h>

#include "base/clock.h"

enum { BAR_WIDTH = 24 };

static const double seconds_between_draws = 0.1;

void vc_erase_progress(const vc_progress_bar *bar) {
  if (bar->drawn_at > 0)
    fputs("\r\033[K", bar->terminal.stream);
}

static int columns_of(const vc_terminal *terminal) {
  struct winsize size;
  return ioctl(fileno(terminal->stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void vc_draw_progress(const vc_progress *progress, void *bar) {
  vc_progress_bar *state = bar;
  if (!state->terminal.interactive || vc_now() - state->drawn_at < seconds_between_draws)
    return;
  state->drawn_at = vc_now();
  char line[256];
  vc_writer writer = VC_WRITER(line);
  int64_t filled = BAR_WIDTH * progress->samples_done / progress->samples;
  vc_put(&writer, "[");
  for (int i = 0; i < BAR_WIDTH; i++)
    vc_put(&writer, "%c", i < filled ? '#' : '.');
  vc_put(&writer, "] %3d%%  %s cases, %s failed  %s",
         (int)(100 * progress->samples_done / progress->samples),
         vc_spell_count(progress->cases).text, vc_spell_count(progress->failed).text,
         progress->task->subject->name);
  /* A line that wrapped could not be erased. */
  vc_erase_progress(state);
  vc_show(&state->terminal, progress->failed ? VC_YELLOW : VC_PLAIN, "%.*s",
          columns_of(&state->terminal) - 1, line);
  fflush(state->terminal.stream);
}
