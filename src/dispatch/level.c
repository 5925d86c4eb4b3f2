#include "dispatch/level.h"

#include "tensor/context.h"

void vc_level_push(vc_ctx *c, vc_level *level, vc_level_fn *handle) {
  *level = (vc_level){handle, ++c->last_level_serial, c->level};
  c->level = level;
}

void vc_level_pop(vc_ctx *c) {
  vc_retire_level(c, c->level->serial);
  c->level = c->level->outer;
}
