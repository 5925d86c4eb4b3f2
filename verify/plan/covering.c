#include "verify/plan/covering.h"

#include <string.h>

enum { UNSET = UINT8_MAX };

static int value_total(const vc_covering *c) { return c->firsts[c->column_count]; }

static int64_t combination_total(const vc_covering *c) {
  return (int64_t)value_total(c) * value_total(c) * (c->strength == 3 ? value_total(c) : 1);
}

/* The columns are in rising order. A pair leaves out the first. */
static bool *flag_of(const vc_covering *c, const uint8_t *row, int a, int b, int last) {
  int64_t place = c->strength == 3 ? c->firsts[a] + row[a] : 0;
  place = place * value_total(c) + c->firsts[b] + row[b];
  return &c->is_covered[place * value_total(c) + c->firsts[last] + row[last]];
}

/* Counts the new combinations that `column` makes with the columns that are set, and may cover
 * them. */
static int meet_others(const vc_covering *c, const uint8_t *row, int column, bool covers) {
  int count = 0;
  for (int b = 0; b < c->column_count; b++) {
    for (int a = 0; a < (c->strength == 3 ? b : 1) && b != column && row[b] != UNSET; a++) {
      if (c->strength == 3 && (a == column || row[a] == UNSET))
        continue;
      bool *flag = column > b                       ? flag_of(c, row, a, b, column)
                   : column > a || c->strength == 2 ? flag_of(c, row, a, column, b)
                                                    : flag_of(c, row, column, a, b);
      count += !*flag;
      *flag = *flag || covers;
    }
  }
  return count;
}

/* Sets the values of one combination. False if its numbers are not of different columns, rising. */
static bool set_combination(const vc_covering *c, int64_t place, uint8_t *row) {
  memset(row, UNSET, (size_t)c->column_count);
  for (int k = 0, later = c->column_count; k < c->strength; k++, place /= value_total(c)) {
    int number = (int)(place % value_total(c));
    if (number >= c->firsts[later])
      return false;
    while (number < c->firsts[later])
      later--;
    row[later] = (uint8_t)(number - c->firsts[later]);
  }
  return true;
}

static void choose_best_value(const vc_covering *c, vc_random *random, uint8_t *row, int column) {
  int count = c->value_counts[column];
  int start = (int)vc_random_below(random, count);
  int best = 0;
  for (int k = 0, most = -1; k < count; k++) {
    row[column] = (uint8_t)((start + k) % count);
    int gain = meet_others(c, row, column, false);
    best = gain > most ? row[column] : best;
    most = gain > most ? gain : most;
  }
  row[column] = (uint8_t)best;
  meet_others(c, row, column, true);
}

/* A row starts from the first combination that is lacking, and each other column then takes the
 * value that covers the most. */
bool vc_next_row(vc_covering *c, vc_workspace *space, vc_random *random, uint8_t *row) {
  if (!c->is_covered) {
    for (int column = 0; column < c->column_count; column++)
      c->firsts[column + 1] = c->firsts[column] + c->value_counts[column];
    c->is_covered =
        memset(vc_take(space, combination_total(c), 1), 0, (size_t)combination_total(c));
  }
  while (c->next < combination_total(c) &&
         (c->is_covered[c->next] || !set_combination(c, c->next, row)))
    c->next++;
  if (c->next == combination_total(c))
    return false;
  c->is_covered[c->next] = true;
  int start = (int)vc_random_below(random, c->column_count);
  for (int k = 0; k < c->column_count; k++)
    if (row[(start + k) % c->column_count] == UNSET)
      choose_best_value(c, random, row, (start + k) % c->column_count);
  return true;
}
