/* The parts of a subject's name. Python names what it derives from a function after it, as in
 * `vjp of vmap of mylib::op.out on examples[1]`. */
#ifndef VC_VERIFY_CASE_OP_NAME_H
#define VC_VERIFY_CASE_OP_NAME_H

#include "base/scanner.h"

/* Such as model.vc:predict. */
bool vc_is_program_name(const char *name);

/* `add.Scalar`, of `vc::add.Scalar`. */
const char *vc_without_namespace(const char *name);
/* `vc::add`, of the same. */
vc_substring vc_without_variant(const char *name);
/* `Scalar`, or "" if there is none. */
const char *vc_variant_name(const char *name);

/* That name's three parts: `vjp of vmap of `, `mylib::op.out` and ` on examples[1]`. The first and
 * the last may be empty. */
typedef struct {
  vc_substring derivative, op, call;
} vc_name_parts;

vc_name_parts vc_parts_of_name(const char *name);

#endif
