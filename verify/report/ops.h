/* The results of `ops`, as text, as a Markdown page and as JSON. */
#ifndef VC_VERIFY_REPORT_OPS_H
#define VC_VERIFY_REPORT_OPS_H

#include <jansson.h>

#include "base/terminal.h"

/* What an op's descriptor says of it, in words. */
typedef struct {
  const char *name;
  const char *schema;
  vc_dtypes dtypes;
  const char *batching;
  const char *derivative;
} vc_op_facts;

void vc_show_ops(const vc_terminal *terminal, const vc_op_facts *ops, int count);
void vc_show_op_reference(const vc_terminal *terminal, const vc_op_facts *ops, int count);
json_t *vc_ops_json(const vc_op_facts *ops, int count);

#endif
