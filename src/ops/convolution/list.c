#include "ops/library.h"

const vc_op *const vc_convolution_ops[] = {NULL};
