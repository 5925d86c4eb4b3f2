#include "verify/results/stored/tables.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/scanner.h"
#include "base/text_stream.h"

/* A trait is spelled by its place in the legend: a letter, after a '+' for each whole alphabet. */
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
enum { LETTER_COUNT = sizeof letters - 1 };

/* An input is absent, is unbatched, or is batched at that position. */
static const char places[VC_PLACE_COUNT + 1] = "_-0123456789abcd";
static_assert(VC_PLACE_ABSENT == 0 && VC_PLACE_UNBATCHED == 1 && VC_PLACE_BATCHED == 2, "in order");

static int compare_tallies(const void *a, const void *b) {
  const uint64_t *first = ((const vc_tally *)a)->traits.words;
  const uint64_t *second = ((const vc_tally *)b)->traits.words;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    if (first[i] != second[i])
      return first[i] < second[i] ? -1 : 1;
  return 0;
}

static void put_changes(FILE *stream, const vc_traits *before, const vc_traits *after,
                        const vc_legend *legend) {
  for (int i = 0; i < legend->count; i++) {
    if (vc_has_trait(before, legend->bits[i]) == vc_has_trait(after, legend->bits[i]))
      continue;
    for (int alphabets = i / LETTER_COUNT; alphabets > 0; alphabets--)
      fputc('+', stream);
    fputc(letters[i % LETTER_COUNT], stream);
  }
}

/* Each row has only the traits in which it differs from the last, and sorting makes those few. */
char *vc_spell_tallies(const vc_sample_result *result, const vc_legend *legend) {
  size_t count = (size_t)result->tally_count;
  vc_tally *sorted = calloc(count + 1, sizeof *sorted);
  vc_text_stream spelled = {0};
  FILE *stream = sorted ? vc_text_stream_open(&spelled) : NULL;
  if (stream) {
    memcpy(sorted + 1, vc_tallies_of(result), count * sizeof *sorted);
    qsort(sorted + 1, count, sizeof *sorted, compare_tallies);
    for (size_t i = 1; i <= count; i++) {
      fputs(i > 1 ? " " : "", stream);
      put_changes(stream, &sorted[i - 1].traits, &sorted[i].traits, legend);
      fprintf(stream, "%" PRId64, sorted[i].count);
    }
  }
  free(sorted);
  return vc_text_stream_close(&spelled);
}

char *vc_spell_cells(const vc_sample_result *result) {
  vc_text_stream spelled = {0};
  FILE *stream = vc_text_stream_open(&spelled);
  for (int i = 0; stream && i < result->cell_count; i++) {
    const vc_cell *cell = &vc_cells_of(result)[i];
    int count = VC_GRID_INPUTS;
    while (count > 0 && cell->places[count - 1] == VC_PLACE_ABSENT)
      count--;
    fputs(i > 0 ? " " : "", stream);
    for (int input = 0; input < count; input++)
      fputc(places[cell->places[input]], stream);
    fprintf(stream, ":%" PRId64, cell->passed);
    if (cell->failed)
      fprintf(stream, "/%" PRId64, cell->failed);
  }
  return vc_text_stream_close(&spelled);
}

int vc_row_count(const char *table) {
  int count = *table != '\0';
  for (; *table; table++)
    count += *table == ' ';
  return count;
}

typedef struct {
  const char *at;
  int64_t cases; /* in the rows so far */
} cursor;

static bool take(cursor *c, char character) {
  bool is_next = *c->at == character;
  c->at += is_next;
  return is_next;
}

static bool take_count(cursor *c, int64_t *count) {
  const char *start = c->at;
  for (*count = 0; vc_is_digit(*c->at) && *count <= VC_MOST_CASES_IN_UNIT; c->at++)
    *count = 10 * *count + (*c->at - '0');
  c->cases += *count;
  return c->at > start && c->cases <= VC_MOST_CASES_IN_UNIT;
}

static bool end_row(cursor *c) { return !*c->at || (take(c, ' ') && *c->at); }

static bool take_change(cursor *c, const vc_legend *legend, vc_traits *traits) {
  ptrdiff_t place = 0;
  while (place < legend->count && take(c, '+'))
    place += LETTER_COUNT;
  const char *letter = memchr(letters, *c->at, LETTER_COUNT);
  if (!letter || place + (letter - letters) >= legend->count)
    return false;
  c->at++;
  int bit = legend->bits[place + (letter - letters)];
  if (bit >= 0)
    traits->words[bit / 64] ^= vc_only(bit % 64);
  return true;
}

bool vc_parse_tallies(const char *table, const vc_legend *legend, vc_dtype dtype,
                      vc_tally *tallies) {
  vc_traits traits = {{0}};
  vc_add_trait(&traits, VC_TRAIT_DTYPE + (int)dtype, true);
  for (cursor c = {table, 0}; *c.at; tallies++) {
    while (!vc_is_digit(*c.at))
      if (!take_change(&c, legend, &traits))
        return false;
    tallies->traits = traits;
    if (!take_count(&c, &tallies->count) || !end_row(&c))
      return false;
  }
  return true;
}

bool vc_parse_cells(const char *table, vc_cell *cells) {
  for (cursor c = {table, 0}; *c.at; cells++) {
    *cells = (vc_cell){0};
    for (int input = 0; !take(&c, ':'); input++) {
      const char *place = memchr(places, *c.at++, VC_PLACE_COUNT);
      if (!place || input == VC_GRID_INPUTS)
        return false;
      cells->places[input] = (uint8_t)(place - places);
    }
    if (!take_count(&c, &cells->passed) || (take(&c, '/') && !take_count(&c, &cells->failed)) ||
        !end_row(&c))
      return false;
  }
  return true;
}
