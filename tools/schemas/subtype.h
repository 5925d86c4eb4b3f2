/* PyTorch's subtyping. Alias annotations and list lengths play no part in it. */
#ifndef VC_TOOLS_SCHEMAS_SUBTYPE_H
#define VC_TOOLS_SCHEMAS_SUBTYPE_H

#include "dispatch/schema/schema.h"

/* Finds whether every value of `narrow` is one of `wide`. False if memory is short. */
bool vc_type_fits(const vc_type *narrow, const vc_type *wide, vc_arena *scratch, bool *fits);

#endif
