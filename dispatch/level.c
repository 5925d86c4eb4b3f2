#include "dispatch/level.h"

#include "tensor/context.h"

void vc_level_push(vc_ctx *c, vc_level *level, const vc_transform *transform) {
  *level = (vc_level){transform, ++c->last_level_serial, c->level};
  c->level = level;
}

void vc_level_pop(vc_ctx *c) {
  vc_retire_level(c, c->level->serial);
  c->level = c->level->outer;
}

vc_level *vc_level_for(vc_ctx *c, uint64_t serial) {
  vc_level *level = serial ? c->level : NULL;
  while (level && level->serial != serial)
    level = level->outer;
  if (serial && !level)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "a tensor is used after the vmap or trace that it belongs to has ended");
  return c->stage && c->stage->serial > serial ? c->stage : level;
}
