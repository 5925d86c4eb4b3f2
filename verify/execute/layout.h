/* Laying an input's lanes out in memory, between guards. */
#ifndef VC_VERIFY_EXECUTE_LAYOUT_H
#define VC_VERIFY_EXECUTE_LAYOUT_H

#include "verify/case/case.h"
#include "verify/execute/lanes.h"

typedef struct vc_placed {
  vc_placement placement;
  vc_array physical;
  vc_array by_lane; /* the same memory, with the input's batch axes in front, outer first */
  char *buffer;     /* all of it: guards, elements and gaps */
  const char *pristine;
  size_t bytes;
  struct vc_placed *next; /* for whoever keeps a list */
} vc_placed;

/* `sizes` has the number of lanes to lay out at each level. */
vc_placed *vc_place(vc_workspace *space, const vc_batch *batch, const int64_t *sizes, int input,
                    const vc_lanes *lanes, vc_placement placement);

/* Has an input lie in the memory of another that is as large, and sets its lanes to what it then
 * holds. With gaps between the elements of either, it stays where it is. */
void vc_move_onto(vc_placed *placed, const vc_placed *other, const vc_lanes *lanes);

typedef enum { VC_UNTOUCHED, VC_ELEMENTS_CHANGED, VC_SURROUNDINGS_CHANGED } vc_damage;

/* Says what has been written to, the surroundings first, and undoes it. */
vc_damage vc_restore(vc_placed *placed);

#endif
