#include "verify/plan/list.h"

#include "verify/case/size.h"
#include "verify/plan/scout.h"

typedef struct {
  vc_scout scout;
  vc_checker *checker;
  double made_size; /* by one lane of the unit's own sample */
  vc_plan_list list;
  vc_listed_scene **end;
  vc_listed_scene *current;
} lister;

/* On these axes a third lane adds little. */
static void narrow(vc_scene *scene, vc_axis axis) {
  bool has_lane_to_spare = axis == VC_AXIS_IDLE_LEVEL || scene->poison.kind != VC_POISON_NONE;
  for (int level = 0; level < scene->level_count; level++)
    if (has_lane_to_spare && scene->sizes[level] == 3 && scene->poison.lane < 2)
      scene->sizes[level] = 2;
}

/* Layouts and leaks return to the scenes that the list begins with, and need not draw them anew. */
static vc_listed_scene *earlier_scene(const lister *l, const vc_scene *scene, vc_axis axis) {
  if ((axis != VC_AXIS_LAYOUTS && axis != VC_AXIS_LEAKS) || scene->equal_lanes || scene->equal_rows)
    return NULL;
  for (vc_listed_scene *known = l->list.scenes; known && known->first->axis == VC_AXIS_POSITIONS;
       known = known->next)
    if (known->scene.batched[0] == scene->batched[0])
      return known;
  return NULL;
}

static vc_listed_scene *list_scene(lister *l, const vc_checker *walker) {
  static const double NARROW_ABOVE = 64 * VC_MIB;
  const vc_trial *trial = &walker->trial;
  vc_listed_scene *listed = earlier_scene(l, &trial->tried.scene, walker->axis);
  if (listed)
    return listed;
  /* Without the loop, the scout learns nothing of a variation's results. */
  double made_size = vc_needs_loop(trial) ? trial->watch->measures.made_size : l->made_size;
  vc_scene scene = trial->tried.scene;
  if (vc_scene_size(&scene, made_size) > NARROW_ABOVE)
    narrow(&scene, walker->axis);
  listed = *l->end = vc_take(&l->checker->space, 1, sizeof *listed);
  *listed = (vc_listed_scene){.scene = scene, .size = vc_scene_size(&scene, made_size)};
  l->end = &listed->next;
  return listed;
}

static bool list_case(vc_scout *scout) {
  lister *l = (lister *)scout;
  const vc_checker *walker = scout->walker;
  if (scout->in_new_scene)
    l->current = list_scene(l, walker);
  vc_listed_scene *scene = l->current;
  vc_case tried = {scene->scene, walker->trial.tried.arrangement};
  vc_listed_case *listed = vc_take(&l->checker->space, 1, sizeof *listed);
  *listed = (vc_listed_case){.scene = scene,
                             .arrangement = tried.arrangement,
                             .axis = walker->axis,
                             .traits = vc_scene_traits(&tried.scene, walker->trial.unit.dtype)};
  vc_add_arrangement_traits(&listed->traits, &tried);
  *(scene->last ? &scene->last->next : &scene->first) = listed;
  scene->last = listed;
  l->list.count++;
  return true;
}

/* The variations of a sample stay in the walker's space. The tensors that it has probed with need
 * not. */
vc_plan_list vc_list_plan(vc_checker *checker) {
  lister l = {.scout = {.visit = list_case, .wants_every_case = true},
              .checker = checker,
              .made_size = checker->trial.watch->measures.made_size};
  l.end = &l.list.scenes;
  vc_trial_free(&checker->trial);
  vc_scout_plan(&l.scout, checker);
  vc_trial *probe = &l.scout.walker->trial;
  vc_trial_free(probe);
  /* A walker reports nothing, so a plain call that has ended the walk is made again. */
  if (probe->exhausted)
    vc_probe(checker, probe->tried.scene.sample);
  vc_listed_case **next = l.list.cases =
      vc_take(&checker->space, l.list.count, sizeof(vc_listed_case *));
  for (const vc_listed_scene *scene = l.list.scenes; scene; scene = scene->next)
    for (vc_listed_case *listed = scene->first; listed; listed = listed->next)
      *next++ = listed;
  return l.list;
}
