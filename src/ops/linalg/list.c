#include "ops/library.h"

const vc_op *const vc_linalg_ops[] = {NULL};
