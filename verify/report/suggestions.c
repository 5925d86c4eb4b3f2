#include "verify/report/suggestions.h"

#include "base/json.h"

static vc_spelling line_to_paste(const vc_suggestion *suggestion) {
  vc_spelling line;
  vc_writer writer = VC_WRITER(line.text);
  vc_put(&writer, ".rule = %s,", suggestion->rule);
  return line;
}

static bool is_timed(const vc_suggestion *suggestion) { return suggestion->rule_microseconds > 0; }

static double speed_up(const vc_suggestion *suggestion) {
  return suggestion->baseline_microseconds / suggestion->rule_microseconds;
}

static void show_speed_up(const vc_terminal *terminal, const vc_suggestion *suggestion,
                          int64_t batch_size) {
  vc_show_label(terminal, "speed-up");
  if (is_timed(suggestion)) {
    vc_show(terminal, speed_up(suggestion) < 1 ? VC_YELLOW : VC_GREEN, "%sx",
            vc_spell_figure(speed_up(suggestion)).text);
    vc_show(terminal, VC_PLAIN, " over the %s: %s us, not %s, for %s lane%s", suggestion->baseline,
            vc_spell_figure(suggestion->rule_microseconds).text,
            vc_spell_figure(suggestion->baseline_microseconds).text,
            vc_spell_count(batch_size).text, vc_plural(batch_size));
  } else {
    vc_show(terminal, VC_YELLOW, "not timed: %s", suggestion->note);
  }
  vc_end_line(terminal);
}

static void show_fit(const vc_terminal *terminal, const vc_suggestions *all,
                     const vc_suggestion *suggestion) {
  vc_show(terminal, VC_GREEN, "%s", line_to_paste(suggestion).text);
  vc_end_line(terminal);
  vc_show_label(terminal, "verified");
  vc_show(terminal, VC_PLAIN, "it equals the loop in %s case%s, at the %s profile",
          vc_spell_count(suggestion->compared).text, vc_plural(suggestion->compared), all->profile);
  vc_end_line(terminal);
  if (suggestion->partial) {
    vc_show_label(terminal, "partial");
    vc_show(terminal, VC_YELLOW,
            "it covers only some in-dims: it falls back if any tensor but the first is batched");
    vc_end_line(terminal);
  }
  show_speed_up(terminal, suggestion, all->batch_size);
}

static void show_totals(const vc_terminal *terminal, const vc_suggestions *all) {
  int fitted = 0, withheld = 0, recovered = 0;
  for (const vc_suggestion *item = all->items; item < all->items + all->count; item++) {
    fitted += item->rule != NULL;
    withheld += item->withheld != NULL;
    recovered += item->rule && item->withheld;
  }
  if (all->count == 0)
    vc_show(terminal, VC_BOLD, "no op here needs a rule; --without-rule OP takes one away");
  else
    vc_show(terminal, VC_BOLD, "a stock rule fits %d of %d op%s without a rule", fitted, all->count,
            vc_plural(all->count));
  if (withheld)
    vc_show(terminal, VC_PLAIN, ", and %d of the %d whose own stock rule was taken away", recovered,
            withheld);
  vc_end_line(terminal);
}

void vc_show_suggestions(const vc_terminal *terminal, const vc_suggestions *suggestions) {
  for (int i = 0; i < suggestions->count; i++) {
    const vc_suggestion *suggestion = &suggestions->items[i];
    vc_show(terminal, VC_BOLD, "%s: ", suggestion->op);
    if (suggestion->rule) {
      show_fit(terminal, suggestions, suggestion);
      continue;
    }
    vc_show(terminal, VC_YELLOW, "no stock rule fits");
    if (suggestion->note[0])
      vc_show(terminal, VC_PLAIN, "  (%s)", suggestion->note);
    vc_end_line(terminal);
  }
  show_totals(terminal, suggestions);
}

static json_t *figure_json(const vc_suggestion *suggestion, double figure) {
  return is_timed(suggestion) ? json_real(figure) : json_null();
}

static json_t *suggestion_json(const vc_suggestion *suggestion) {
  /* clang-format off */
  return json_pack("{so ss? so sb sI ss? ss so so so so}",
                   "name", vc_json_text(suggestion->op),
                   "rule", suggestion->rule,
                   "line", suggestion->rule ? json_string(line_to_paste(suggestion).text)
                                            : json_null(),
                   "partial", suggestion->partial,
                   "compared", (json_int_t)suggestion->compared,
                   "withheld", suggestion->withheld,
                   "baseline", suggestion->baseline,
                   "baseline_us", figure_json(suggestion, suggestion->baseline_microseconds),
                   "batched_us", figure_json(suggestion, suggestion->rule_microseconds),
                   "speed_up", is_timed(suggestion) ? json_real(speed_up(suggestion)) : json_null(),
                   "note", vc_json_text(suggestion->note));
  /* clang-format on */
}

json_t *vc_suggestions_json(const vc_suggestions *suggestions) {
  json_t *ops = json_array();
  for (int i = 0; i < suggestions->count; i++)
    ops = vc_json_append(ops, suggestion_json(&suggestions->items[i]));
  return json_pack("{ss sI so}", "profile", suggestions->profile, "batch_size",
                   (json_int_t)suggestions->batch_size, "ops", ops);
}
