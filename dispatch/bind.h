/* Holding a call's arguments against the schema. */
#ifndef VC_DISPATCH_BIND_H
#define VC_DISPATCH_BIND_H

#include "dispatch/level.h"

/* Fills `bound` with a value of the right type for every parameter, and gives the level that the
 * call goes to: see vc_level_for. */
vc_level *vc_bind(vc_ctx *c, const vc_signature *signature, const vc_value *args, int count,
                  vc_value *bound);

#endif
