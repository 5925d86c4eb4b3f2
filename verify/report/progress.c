#include "verify/report/progress.h"

#include <sys/ioctl.h>

#include "base/clock.h"

static const char done[] = "########################", left[] = "........................";
enum { BAR_WIDTH = sizeof done - 1 };

void vc_erase_progress(vc_progress_bar *bar) {
  if (bar->drawn_at > 0)
    fputs("\r\033[K", bar->terminal.stream);
  bar->drawn_at = 0;
}

static int columns_of(const vc_terminal *terminal) {
  struct winsize size;
  return ioctl(fileno(terminal->stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void vc_draw_progress(const vc_progress *progress, double share, void *bar) {
  vc_progress_bar *state = bar;
  if (!state->terminal.interactive || vc_now() < state->hidden_until)
    return;
  int filled = (int)(BAR_WIDTH * share);
  vc_phrase line =
      vc_spell("[%.*s%.*s] %3d%%  %s cases, %s failed  %s", filled, done, BAR_WIDTH - filled, left,
               (int)(100 * share), vc_spell_count(progress->cases).text,
               vc_spell_count(progress->failed).text, progress->task->subject->name);
  /* A line that wrapped could not be erased. */
  vc_erase_progress(state);
  state->drawn_at = vc_now();
  vc_show(&state->terminal, progress->failed ? VC_YELLOW : VC_PLAIN, "%.*s",
          columns_of(&state->terminal) - 1, line.text);
  fflush(state->terminal.stream);
}
