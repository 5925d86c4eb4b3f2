/* Writing a schema's tree as one line, spaced as PyTorch spaces it. It parses to the same tree. */
#ifndef VC_DISPATCH_SCHEMA_PRINT_H
#define VC_DISPATCH_SCHEMA_PRINT_H

#include "base/text.h"
#include "dispatch/schema/schema.h"

void vc_put_schema_type(vc_writer *writer, const vc_type *type);
void vc_put_literal(vc_writer *writer, const vc_literal *literal);

/* The whole of a schema that was parsed from `source`. It is the arena's; NULL if memory is short.
 */
char *vc_schema_print(const vc_schema *schema, const char *source, vc_arena *arena);

#endif
