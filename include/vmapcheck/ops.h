/* The built-in ops, with PyTorch's names and meaning. */
#ifndef VMAPCHECK_OPS_H
#define VMAPCHECK_OPS_H

#include "ops/convolution.h"
#include "ops/indexing.h"
#include "ops/linalg.h"
#include "ops/network.h"
#include "ops/normalization.h"
#include "ops/pointwise.h"
#include "ops/random.h"
#include "ops/reduction.h"
#include "ops/shape.h"

#endif
