#include "ops/library.h"

const vc_op *const vc_reduction_ops[] = {NULL};
