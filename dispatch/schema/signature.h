/* An op's signature as the runtime uses it: the part of the schema syntax whose values fit a
 * vc_value and whose results are tensors. */
#ifndef VC_DISPATCH_SCHEMA_SIGNATURE_H
#define VC_DISPATCH_SCHEMA_SIGNATURE_H

#include <vmapcheck/value.h>

#include "base/arena.h"
#include "base/scanner.h"

enum { VC_MAX_PARAMETERS = 32 };

typedef enum {
  VC_PARAMETER_TENSOR,
  VC_PARAMETER_BOOL,
  VC_PARAMETER_INT,
  VC_PARAMETER_EXTENT, /* SymInt */
  VC_PARAMETER_AXIS,
  VC_PARAMETER_DTYPE, /* ScalarType */
  VC_PARAMETER_REAL,  /* float */
  VC_PARAMETER_SCALAR,
  VC_PARAMETER_TEXT, /* str */
} vc_parameter_type;

/* An argument or a result. */
typedef struct {
  const char *name; /* "" for a result that has none */
  vc_parameter_type type;
  vc_value_kind kind; /* of its values; a Scalar takes integers and bools too */
  bool is_list;       /* of tensors, or of integers */
  int list_length;    /* the N of int[N], else 0 */
  bool optional;      /* takes None */
  bool item_optional; /* Tensor?[]: an item may be NULL */
  bool written;       /* marked (a!) */
  int alias_of;       /* for a result, the argument that it shares memory with; else -1 */
  bool has_default;
  vc_value default_value; /* of the parameter's own type: int[2] x=1 gives [1, 1] */
} vc_parameter;

typedef struct {
  const char *name; /* with its namespace and variant: "vc::max.dim" */
  const vc_parameter *arguments;
  int argument_count;
  const vc_parameter *results; /* one or more Tensor, or a single Tensor[] */
  int result_count;
} vc_signature;

#define VC_OWN_NAMESPACE "vc::"

/* As a schema spells it, without any suffix. */
const char *vc_type_name_of(const vc_parameter *parameter);

bool vc_is_built_in(const char *name);
bool vc_writes_an_argument(const vc_signature *signature);

/* The signature's memory is the arena's. An error gives the column and the cause. */
bool vc_signature_parse(const char *schema, vc_arena *arena, vc_signature *signature,
                        vc_error *error);

/* Reads one literal for a parameter that is no tensor: None, True, 3, -1.5e3, inf, nan, 'text',
 * [1, 2] or, for a ScalarType, f32. */
bool vc_scan_value(vc_scanner *scanner, const vc_parameter *parameter, vc_arena *arena,
                   vc_value *value);

#endif
