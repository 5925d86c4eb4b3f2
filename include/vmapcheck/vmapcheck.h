/* The whole API. */
#ifndef VMAPCHECK_VMAPCHECK_H
#define VMAPCHECK_VMAPCHECK_H

#include "array.h"
#include "autodiff.h"
#include "context.h"
#include "derivative.h"
#include "op.h"
#include "ops.h"
#include "plugin.h"
#include "prepared.h"
#include "rule.h"
#include "subject.h"
#include "tensor.h"
#include "trace.h"
#include "value.h"
#include "verify.h"
#include "vmap.h"

#endif
