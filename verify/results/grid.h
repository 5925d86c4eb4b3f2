/* Cases counted by their choice of in-dims. Those under nested vmaps are left out. */
#ifndef VC_VERIFY_RESULTS_GRID_H
#define VC_VERIFY_RESULTS_GRID_H

#include "verify/case/case.h"

/* A bundle of inputs counts as one. */
enum { VC_GRID_INPUTS = VC_MAX_BUNDLES, VC_MOST_CELLS = 4096 };

/* Where an input stands in a case. */
enum {
  VC_PLACE_ABSENT,
  VC_PLACE_UNBATCHED,
  VC_PLACE_BATCHED, /* plus the in-dim */
  VC_PLACE_COUNT = 16,
};

typedef struct {
  uint8_t places[VC_GRID_INPUTS];
  int64_t passed;
  int64_t failed;
} vc_cell;

/* The empty string stands for no input. */
typedef struct {
  char of[VC_GRID_INPUTS][32];
} vc_input_names;

/* With no cells, it is empty. */
typedef struct {
  vc_input_names names;
  int cell_count;
  vc_cell cells[VC_MOST_CELLS]; /* in the order of their places */
} vc_grid;

void vc_name_inputs(vc_input_names *names, const vc_sample *sample);
void vc_count_in_grid(vc_grid *grid, const vc_case *tried, bool failed);

/* Adds the cells of another sample, whose inputs are matched by name. */
void vc_add_to_grid(vc_grid *grid, const vc_input_names *names, const vc_cell *cells, int count);

#endif
