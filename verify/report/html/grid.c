/* The grid of in-dim choices: one input down, one across, and a table for each place of a third. */
#include <math.h>

#include "base/common.h"
#include "verify/report/html/parts.h"

enum { MOST_SIDES = 3 };

/* The cells whose places, under the mask, are these. */
typedef struct {
  uint32_t mask, places;
} choice;

static choice narrowed(choice wider, int input, int place) {
  int shift = input * VC_PLACE_BITS;
  return (choice){wider.mask | (VC_PLACE_COUNT - 1U) << shift,
                  wider.places | (uint32_t)place << shift};
}

static vc_cell sum_of(const vc_grid *grid, choice chosen) {
  vc_cell sum = {0};
  for (const vc_cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
    if ((cell->places & chosen.mask) == chosen.places) {
      sum.passed += cell->passed;
      sum.failed += cell->failed;
    }
  }
  return sum;
}

static double failing_share(vc_cell sum) {
  return (double)sum.failed / ((double)sum.failed + (double)sum.passed);
}

/* An input, as one side of a table. */
typedef struct {
  int input;
  const char *name;
  int first, last; /* of its places */
  double spread;   /* between the shares of cases that fail at its best and worst places */
} side;

static side side_of(const vc_grid *grid, int input) {
  side made = {input, grid->names.of[input], VC_PLACE_UNBATCHED, VC_PLACE_UNBATCHED, 0};
  double least = 1, most = 0;
  for (int place = 0; place < VC_PLACE_COUNT; place++) {
    vc_cell sum = sum_of(grid, narrowed((choice){0}, input, place));
    if (!sum.passed && !sum.failed)
      continue;
    made.first = (int)vc_smaller(made.first, place);
    made.last = (int)vc_larger(made.last, place);
    least = fmin(least, failing_share(sum));
    most = fmax(most, failing_share(sum));
  }
  made.spread = most - least;
  return made;
}

static vc_phrase spell_place(int place) {
  return place >= VC_PLACE_BATCHED ? vc_spell("%d", place - VC_PLACE_BATCHED)
                                   : vc_spell(place == VC_PLACE_ABSENT ? "absent" : "None");
}

static void write_cell(FILE *page, vc_cell sum) {
  vc_spelling cases = vc_spell_count(sum.passed + sum.failed);
  if (!sum.passed && !sum.failed) {
    vc_markup(page, "<td class=\"untried\" title=\"not tried\">·");
    return;
  }
  const char *kind = !sum.failed ? "none" : !sum.passed ? "all" : "some";
  vc_markup(page, "<td class=\"%s%s\" title=\"%s of %s fail\">", kind,
            sum.passed && sum.failed >= sum.passed ? " most" : "", vc_spell_count(sum.failed).text,
            cases.text);
  if (sum.passed && sum.failed)
    fprintf(page, "%.0f%%", fmin(fmax(100 * failing_share(sum), 1), 99));
  else
    fputs(sum.failed ? "✕" : "✓", page);
  vc_markup(page, "<small>%s</small>", cases.text);
}

static void write_head(FILE *page, const char *caption, side across, const char *corner) {
  vc_markup(page, caption ? "<table><caption>%s</caption>" : "<table>", caption);
  vc_markup(page, "<tr><td><th class=\"input\" colspan=\"%d\">%s<tr><th class=\"input\">%s",
            across.last - across.first + 1, across.name, corner);
  for (int place = across.first; place <= across.last; place++)
    vc_markup(page, "<th scope=\"col\">%s", spell_place(place).text);
}

static void write_row(FILE *page, const vc_grid *grid, choice chosen, side across,
                      const char *label) {
  vc_markup(page, "\n<tr><th scope=\"row\">%s", label);
  for (int place = across.first; place <= across.last; place++)
    write_cell(page, sum_of(grid, narrowed(chosen, across.input, place)));
}

static void write_pair(FILE *page, const vc_grid *grid, choice chosen, const side *sides,
                       const char *caption) {
  side down = sides[0], across = sides[1];
  write_head(page, caption, across, down.name);
  for (int place = down.first; place <= down.last; place++)
    write_row(page, grid, narrowed(chosen, down.input, place), across, spell_place(place).text);
  vc_markup(page, "</table>\n");
}

static void write_each_alone(FILE *page, const vc_grid *grid, const side *sides, int count) {
  side all = sides[0];
  for (int i = 1; i < count; i++) {
    all.first = (int)vc_smaller(all.first, sides[i].first);
    all.last = (int)vc_larger(all.last, sides[i].last);
  }
  all.name = "in-dim";
  write_head(page, NULL, all, "");
  for (int i = 0; i < count; i++) {
    all.input = sides[i].input;
    write_row(page, grid, (choice){0}, all, sides[i].name);
  }
  vc_markup(page, "</table>\n");
}

/* Drops the inputs that make the least difference, and keeps the others in their order. */
static void keep_most_telling(side *sides, int count) {
  for (; count > MOST_SIDES; count--) {
    int weakest = 0;
    for (int i = 1; i < count; i++)
      weakest = sides[i].spread <= sides[weakest].spread ? i : weakest;
    for (int i = weakest; i + 1 < count; i++)
      sides[i] = sides[i + 1];
  }
}

static void write_tables(FILE *page, const vc_grid *grid, const side *sides, int count) {
  vc_markup(page, "<div class=\"tables\">");
  if (count == 1)
    write_each_alone(page, grid, sides, count);
  else if (count == 2)
    write_pair(page, grid, (choice){0}, sides, NULL);
  else
    for (int place = sides[2].first; place <= sides[2].last; place++)
      write_pair(page, grid, narrowed((choice){0}, sides[2].input, place), sides,
                 vc_spell("%s: %s", sides[2].name, spell_place(place).text).text);
  vc_markup(page, "</div>");
}

void vc_html_grid(FILE *page, const vc_summary *summary) {
  const vc_grid *grid = summary->grid;
  side sides[VC_GRID_INPUTS];
  int count = 0;
  for (; grid && count < VC_GRID_INPUTS && grid->names.of[count][0]; count++)
    sides[count] = side_of(grid, count);
  if (count == 0)
    return;
  vc_markup(page, "<figure class=\"grid\"><figcaption>What fails, by in-dim</figcaption>\n");
  if (count > MOST_SIDES) {
    vc_markup(page, "<div class=\"tables\">");
    write_each_alone(page, grid, sides, count);
    vc_markup(page, "</div><p>Each input alone, and below, the three that matter most.</p>");
    keep_most_telling(sides, count);
  }
  write_tables(page, grid, sides, count);
  int64_t left_out =
      summary->counts.failed + summary->counts.xfailed - sum_of(grid, (choice){0}).failed;
  if (left_out > 0)
    vc_markup(page, "<p>Not shown: %s failing case%s, such as nested ones.</p>",
              vc_spell_count(left_out).text, vc_plural(left_out));
  vc_markup(page, "</figure>\n");
}
