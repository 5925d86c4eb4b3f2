/* Parsing a schema that a test takes to be valid. */
#ifndef VC_TESTS_SCHEMA_PARSING_H
#define VC_TESTS_SCHEMA_PARSING_H

#include "schema/schema.h"
#include "support/arena.h"

static inline vc_schema parse(void **state, const char *text) {
  vc_schema schema;
  vc_error error;
  if (!vc_schema_parse(text, *state, &schema, &error))
    fail_msg("%s\n%s", text, error.message);
  return schema;
}

#endif
