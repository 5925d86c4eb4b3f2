#include "verify/results/grid.h"

#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"

_Static_assert(VC_PLACE_BATCHED + VC_MAX_RANK <= VC_PLACE_COUNT, "every in-dim has a place");

/* Takes out a cell in which nothing has failed, if there is one. */
static bool make_room(vc_grid *grid) {
  for (int i = grid->cell_count - 1; i >= 0; i--) {
    if (!grid->cells[i].failed) {
      memmove(&grid->cells[i], &grid->cells[i + 1],
              (size_t)(--grid->cell_count - i) * sizeof(vc_cell));
      return true;
    }
  }
  return false;
}

static void add_cell(vc_grid *grid, const vc_cell *cell) {
  int low = 0;
  for (int high = grid->cell_count; low < high;) {
    int middle = low + (high - low) / 2;
    if (memcmp(grid->cells[middle].places, cell->places, VC_GRID_INPUTS) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  vc_cell *home = &grid->cells[low];
  if (low < grid->cell_count && memcmp(home->places, cell->places, VC_GRID_INPUTS) == 0) {
    home->passed += cell->passed;
    home->failed += cell->failed;
  } else if (grid->cell_count < VC_MOST_CELLS) {
    memmove(home + 1, home, (size_t)(grid->cell_count++ - low) * sizeof *home);
    *home = *cell;
  } else if (cell->failed && make_room(grid)) {
    add_cell(grid, cell);
  }
}

/* A long name keeps its end, which is where the leaves of one tree differ. */
void vc_name_inputs(vc_input_names *names, const vc_sample *sample) {
  enum { LONGEST = sizeof names->of[0] - 1 };
  *names = (vc_input_names){0};
  for (int i = 0; i < sample->input_count; i++) {
    char *name = names->of[vc_bundle_of(sample, i)];
    if (name[0])
      continue;
    int others = 0;
    for (int k = i + 1; k < sample->input_count; k++)
      others += vc_bundle_of(sample, k) == vc_bundle_of(sample, i);
    vc_phrase whole = others ? vc_spell("%s +%d", sample->inputs[i].name, others)
                             : vc_spell("%s", sample->inputs[i].name);
    const char *end = whole.text + vc_larger((int64_t)strlen(whole.text) - LONGEST, 0);
    while (end > whole.text && *end && !vc_printable_length(end))
      end++;
    snprintf(name, LONGEST + 1, "%.*s", LONGEST, end);
  }
}

void vc_count_in_grid(vc_grid *grid, const vc_case *tried, bool failed) {
  const vc_batch *batch = &tried->batch;
  if (batch->level_count != 1 || batch->is_probe)
    return;
  vc_cell cell = {.passed = !failed, .failed = failed};
  for (int i = 0; i < vc_count_bundles(batch->sample); i++)
    cell.places[i] = vc_in_set(batch->batched[0], i)
                         ? VC_PLACE_BATCHED + tried->arrangement.bundles[i].positions[0]
                         : VC_PLACE_UNBATCHED;
  add_cell(grid, &cell);
}

/* The first input outside `taken` that has this name, or can be given it; otherwise -1. Names that
 * were cut short can be the same. */
static int input_named(vc_input_names *names, const char *name, vc_set taken) {
  for (int i = 0; i < VC_GRID_INPUTS && name[0]; i++) {
    if (!names->of[i][0])
      memcpy(names->of[i], name, sizeof names->of[i] - 1);
    if (!vc_in_set(taken, i) && strncmp(names->of[i], name, sizeof names->of[i] - 1) == 0)
      return i;
  }
  return -1;
}

void vc_add_to_grid(vc_grid *grid, const vc_input_names *names, const vc_cell *cells, int count) {
  int homes[VC_GRID_INPUTS];
  vc_set taken = 0;
  for (int i = 0; i < VC_GRID_INPUTS && count > 0; i++) {
    homes[i] = input_named(&grid->names, names->of[i], taken);
    taken |= homes[i] < 0 ? 0 : vc_only(homes[i]);
  }
  for (int k = 0; k < count; k++) {
    vc_cell cell = {.passed = cells[k].passed, .failed = cells[k].failed};
    for (int i = 0; i < VC_GRID_INPUTS; i++)
      if (homes[i] >= 0)
        cell.places[homes[i]] = cells[k].places[i];
    add_cell(grid, &cell);
  }
}
