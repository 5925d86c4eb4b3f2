/* Parsing a schema that a test takes to be valid, and opening the files of PyTorch's. */
#ifndef VC_TESTS_SCHEMA_PARSING_H
#define VC_TESTS_SCHEMA_PARSING_H

#include <stdio.h>

#include "dispatch/schema/schema.h"
#include "support/arena.h"

static inline vc_schema parse(void **state, const char *text) {
  vc_schema schema;
  vc_error error;
  if (!vc_schema_parse(text, *state, &schema, &error))
    fail_msg("%s\n%s", text, error.message);
  return schema;
}

/* These files are not in the repository. */
#define SHARED_SCHEMAS VC_SOURCE_DIR "/../shared/data/schemas/"

static inline FILE *open_or_skip(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) {
    print_message("skipped, as there is no %s\n", path);
    skip();
  }
  return file;
}

#endif
