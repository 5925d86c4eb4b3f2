/* What types and defaults mean to PyTorch, whatever their spelling. */
#ifndef VC_TOOLS_SCHEMAS_MEANING_H
#define VC_TOOLS_SCHEMAS_MEANING_H

#include "dispatch/schema/schema.h"

/* subtype.c: finds whether every value of `narrow` is one of `wide`. Alias annotations and list
 * lengths play no part in that. False if memory is short. */
bool vc_type_fits(const vc_type *narrow, const vc_type *wide, vc_arena *scratch, bool *fits);

/* defaults.c: whether the defaults of two arguments, which both have one, are the same value. */
bool vc_defaults_equal(const vc_schema_entry *a, const vc_schema_entry *b);

#endif
