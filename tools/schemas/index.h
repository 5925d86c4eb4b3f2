/* The lines of old and of new schemas, by the name of their op. */
#ifndef VC_TOOLS_SCHEMAS_INDEX_H
#define VC_TOOLS_SCHEMAS_INDEX_H

#include "base/symbols.h"
#include "dispatch/schema/schema.h"

/* A break lists every new schema of its name, so a report grows with the square of this. */
enum { VC_MOST_OVERLOADS = 512 };

typedef enum { VC_OLD_SCHEMAS, VC_NEW_SCHEMAS, VC_SCHEMA_SIDES } vc_schema_side;

typedef struct vc_overload vc_overload;
struct vc_overload {
  const char *line;
  const vc_overload *previous;
};

typedef struct {
  const vc_overload *last[VC_SCHEMA_SIDES];
  int count[VC_SCHEMA_SIDES];
} vc_overloads;

/* All zeros is an empty index. */
typedef struct {
  vc_symbols names; /* each means a place in `ops` */
  vc_overloads **ops;
  int capacity;
  vc_arena arena;
} vc_schema_index;

/* Adds a line, of which `named` has at least the name, and gives all those of its op. They last as
 * long as the index, and so must the line. NULL after an error. */
const vc_overloads *vc_index_schema(vc_schema_index *index, vc_schema_side side, const char *line,
                                    const vc_schema *named, vc_error *error);
void vc_schema_index_free(vc_schema_index *index);

#endif
