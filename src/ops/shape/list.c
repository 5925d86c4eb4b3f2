#include "ops/library.h"

const vc_op *const vc_shape_ops[] = {NULL};
