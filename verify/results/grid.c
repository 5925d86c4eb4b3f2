#include "verify/results/grid.h"

#include <stdio.h>
#include <string.h>

_Static_assert(VC_PLACE_BATCHED + VC_MAX_RANK <= VC_PLACE_COUNT, "every in-dim has a place");

static void add_cell(vc_grid *grid, vc_cell cell) {
  int low = 0;
  for (int high = grid->cell_count; low < high;) {
    int middle = low + (high - low) / 2;
    if (grid->cells[middle].places < cell.places)
      low = middle + 1;
    else
      high = middle;
  }
  vc_cell *home = &grid->cells[low];
  if (low < grid->cell_count && home->places == cell.places) {
    home->passed += cell.passed;
    home->failed += cell.failed;
  } else if (grid->cell_count < VC_MOST_CELLS) {
    memmove(home + 1, home, (size_t)(grid->cell_count++ - low) * sizeof *home);
    *home = cell;
  }
}

void vc_name_inputs(vc_input_names *names, const vc_sample *sample) {
  *names = (vc_input_names){0};
  for (int i = 0; i < sample->input_count && i < VC_GRID_INPUTS; i++)
    snprintf(names->of[i], sizeof names->of[i], "%s", sample->inputs[i].name);
}

void vc_count_in_grid(vc_grid *grid, const vc_case *tried, bool failed) {
  const vc_batch *batch = &tried->batch;
  if (batch->level_count != 1 || batch->is_probe)
    return;
  vc_cell cell = {.passed = !failed, .failed = failed};
  for (int i = 0; i < batch->sample->input_count && i < VC_GRID_INPUTS; i++) {
    uint32_t place = vc_is_batched_at(batch, 0, i) ? VC_PLACE_BATCHED + vc_in_dim(tried, 0, i)
                                                   : VC_PLACE_UNBATCHED;
    cell.places |= place << (i * VC_PLACE_BITS);
  }
  add_cell(grid, cell);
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
        cell.places |= (uint32_t)vc_place_of(&cells[k], i) << (homes[i] * VC_PLACE_BITS);
    add_cell(grid, cell);
  }
}
