#include "ops/library.h"

const vc_op *const vc_normalization_ops[] = {NULL};
