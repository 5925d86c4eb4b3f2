/* The grid of in-dim choices: one input down, one across, and a table for each place of a third. */
#include <math.h>

#include "base/common.h"
#include "verify/report/html/parts.h"

enum { MOST_SIDES = 3, MOST_ALONE = 8 };

/* The cells in which these inputs have these places. */
typedef struct {
  int count;
  int inputs[MOST_SIDES], places[MOST_SIDES];
} choice;

static choice narrowed(choice wider, int input, int place) {
  wider.inputs[wider.count] = input;
  wider.places[wider.count++] = place;
  return wider;
}

static vc_cell sum_of(const vc_grid *grid, choice chosen) {
  vc_cell sum = {0};
  for (const vc_cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
    bool is_chosen = true;
    for (int i = 0; i < chosen.count; i++)
      is_chosen = is_chosen && cell->places[chosen.inputs[i]] == chosen.places[i];
    sum.passed += is_chosen ? cell->passed : 0;
    sum.failed += is_chosen ? cell->failed : 0;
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
} side;

static side side_of(const vc_grid *grid, int input) {
  side made = {input, grid->names.of[input], VC_PLACE_UNBATCHED, VC_PLACE_UNBATCHED};
  for (const vc_cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
    made.first = (int)vc_smaller(made.first, cell->places[input]);
    made.last = (int)vc_larger(made.last, cell->places[input]);
  }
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

/* How far the places of these inputs are from telling which cases fail: the entropy that is left in
 * their table. Any split of a table tells a little by chance, so each cell has a price too. */
static double doubt(const vc_grid *grid, vc_set inputs) {
  struct {
    double passed, failed;
  } table[VC_PLACE_COUNT * VC_PLACE_COUNT * VC_PLACE_COUNT] = {0};
  for (const vc_cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
    int at = 0;
    for (vc_set rest = inputs; rest; rest &= rest - 1)
      at = at * VC_PLACE_COUNT + cell->places[__builtin_ctzll(rest)];
    table[at].passed += (double)cell->passed;
    table[at].failed += (double)cell->failed;
  }
  double total = 0;
  for (int at = 0; at < VC_LENGTH(table); at++) {
    double passed = table[at].passed, failed = table[at].failed;
    total += passed + failed > 0;
    if (passed > 0 && failed > 0)
      total += passed * log1p(failed / passed) + failed * log1p(passed / failed);
  }
  return total;
}

/* The one of `candidates` that tells the most beside those that are `known`, as a set. */
static vc_set most_telling(const vc_grid *grid, vc_set known, vc_set candidates) {
  vc_set best = 0;
  double least = INFINITY;
  for (; candidates; candidates &= candidates - 1) {
    double left = doubt(grid, known | (candidates & -candidates));
    best = left < least ? candidates & -candidates : best;
    least = fmin(least, left);
  }
  return best;
}

static vc_set inputs_that_matter(const vc_grid *grid, vc_set all) {
  vc_set chosen = 0;
  for (int count = 0; count < MOST_SIDES; count++) {
    vc_set more = chosen | most_telling(grid, chosen, all & ~chosen);
    if (doubt(grid, more) >= 0.97 * doubt(grid, chosen))
      break;
    chosen = more;
  }
  return chosen;
}

/* Gives how many there are. */
static int list_sides(const vc_grid *grid, vc_set inputs, side *sides) {
  int count = 0;
  for (; inputs; inputs &= inputs - 1)
    sides[count++] = side_of(grid, __builtin_ctzll(inputs));
  return count;
}

static void write_tables(FILE *page, const vc_grid *grid, vc_set inputs) {
  side sides[MOST_ALONE] = {0};
  int count = list_sides(grid, inputs, sides);
  vc_markup(page, "<div class=\"tables\">");
  if (count < 2 || count > MOST_SIDES)
    write_each_alone(page, grid, sides, count);
  else if (count == 2)
    write_pair(page, grid, (choice){0}, sides, NULL);
  else
    for (int place = sides[2].first; place <= sides[2].last; place++)
      write_pair(page, grid, narrowed((choice){0}, sides[2].input, place), sides,
                 vc_spell("%s: %s", sides[2].name, spell_place(place).text).text);
  vc_markup(page, "</div>");
}

static void write_many(FILE *page, const vc_grid *grid, int count) {
  vc_set all = vc_first(count), telling = inputs_that_matter(grid, all), shown = telling;
  while (shown != all && __builtin_popcountll(shown) < MOST_ALONE)
    shown |= most_telling(grid, 0, all & ~shown);
  if (telling)
    write_tables(page, grid, telling);
  vc_markup(page, "<p>%s Below is each input alone",
            telling ? "No other input makes as much difference."
                    : "No one input makes much difference.");
  vc_markup(page, shown == all ? ".</p>" : ", for %d of the %d.</p>", MOST_ALONE, count);
  write_tables(page, grid, shown);
}

/* A grid in which nothing fails would say that all is well. */
void vc_html_grid(FILE *page, const vc_summary *summary) {
  const vc_grid *grid = summary->grid;
  int count = 0;
  while (grid && count < VC_GRID_INPUTS && grid->names.of[count][0])
    count++;
  int64_t failed = count > 0 ? sum_of(grid, (choice){0}).failed : 0;
  int64_t left_out = summary->counts.failed + summary->counts.xfailed - failed;
  if (failed == 0) {
    if (count > 0)
      vc_markup(page,
                "<div class=\"grid\"><p>There is no grid of in-dims, since no case under a single "
                "vmap fails.</p></div>\n");
    return;
  }
  vc_markup(page, "<figure class=\"grid\"><figcaption>What fails, by in-dim</figcaption>\n");
  if (count > MOST_SIDES)
    write_many(page, grid, count);
  else
    write_tables(page, grid, vc_first(count));
  if (left_out > 0)
    vc_markup(page, "<p>Not shown: %s failing case%s, such as nested ones.</p>",
              vc_spell_count(left_out).text, vc_plural(left_out));
  vc_markup(page, "</figure>\n");
}
