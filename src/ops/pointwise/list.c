#include "ops/library.h"

const vc_op *const vc_pointwise_ops[] = {NULL};
