/* What an argument's default means, given the argument's type. */
#ifndef VC_TOOLS_SCHEMAS_DEFAULTS_H
#define VC_TOOLS_SCHEMAS_DEFAULTS_H

#include "dispatch/schema/schema.h"

/* Whether the defaults of two arguments, which both have one, are the same value. */
bool vc_defaults_equal(const vc_schema_entry *a, const vc_schema_entry *b);

#endif
