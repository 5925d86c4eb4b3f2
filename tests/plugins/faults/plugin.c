#include "faults.h"

static const vc_op *const ops[] = {
#define CAUGHT_AS(name, kind) &name##_pair[0], &name##_pair[1],
#include "list.inc"
    &flawed_negate_op, NULL};

VC_PLUGIN(.ops = ops);
