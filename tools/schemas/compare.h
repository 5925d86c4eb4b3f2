/* Whether one schema can stand in for another, by the rules in docs/schemas.md. */
#ifndef VC_TOOLS_SCHEMAS_COMPARE_H
#define VC_TOOLS_SCHEMAS_COMPARE_H

#include "dispatch/schema/schema.h"

typedef struct vc_reason vc_reason;
struct vc_reason {
  const char *text; /* "argument 3 `dim` lost its default" */
  const vc_reason *next;
};

/* Gives every reason why `newer` breaks the callers of `older`, an op of the same name; NULL if it
 * is backward compatible. The reasons are the arena's. False if memory is short. */
bool vc_schema_compare(const vc_schema *older, const vc_schema *newer, vc_arena *arena,
                       const vc_reason **reasons);

/* The other two say what types and defaults mean to PyTorch, whatever their spelling. */

/* subtype.c: finds whether every value of `narrow` is one of `wide`. Alias annotations and list
 * lengths play no part in that. False if memory is short. */
bool vc_type_fits(const vc_type *narrow, const vc_type *wide, vc_arena *scratch, bool *fits);

/* defaults.c: whether the defaults of two arguments, which both have one, are the same value. */
bool vc_defaults_equal(const vc_schema_entry *a, const vc_schema_entry *b);

#endif
