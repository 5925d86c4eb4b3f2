/* The values of configurations and records, as Jansson reads them, with the place of each name. */
#ifndef VC_VERIFY_SELECT_JSON_H
#define VC_VERIFY_SELECT_JSON_H

#include "base/arena.h"
#include "verify/select/dialect.h"
#include "verify/select/key.h"

typedef enum {
  VC_NODE_NULL,
  VC_NODE_BOOL,
  VC_NODE_INTEGER,
  VC_NODE_REAL,
  VC_NODE_STRING,
  VC_NODE_LIST,
  VC_NODE_OBJECT,
} vc_node_kind;

/* It may point into the text that it was read from. */
typedef struct vc_node {
  vc_node_kind kind;
  int count;         /* of its items */
  vc_substring name; /* in an object; a zero byte follows it */
  vc_substring text; /* of a scalar */
  const char *place; /* where its name begins, or else the whole text */
  const struct vc_node *first;
  const struct vc_node *next;
} vc_node;

/* Reads one value, which must be all that is left. NULL on an error. */
const vc_node *vc_read_node(vc_scanner *scanner, vc_arena *arena);

/* Appends a value, as in verify/select/key.h. */
vc_key vc_key_then_node(vc_key key, const vc_node *node);

#endif
