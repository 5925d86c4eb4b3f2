#include "ops/library.h"

const vc_op *const vc_indexing_ops[] = {NULL};
