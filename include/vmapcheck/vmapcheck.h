/* The runtime's whole API. To check another tensor library, see subject.h. */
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
#include "tensor.h"
#include "trace.h"
#include "value.h"
#include "vmap.h"

#endif
