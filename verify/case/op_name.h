/* The parts of a subject's name. */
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

#endif
