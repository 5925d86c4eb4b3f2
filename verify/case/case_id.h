/* A case's id: text that rebuilds it exactly. docs/verify.md has the fields.
 *
 *   demo::center/f32/s0/in=0/b=2/seed=1 */
#ifndef VC_VERIFY_CASE_CASE_ID_H
#define VC_VERIFY_CASE_CASE_ID_H

#include "base/text.h"
#include "verify/case/case.h"
#include "verify/case/task.h"

/* Its value as a sample spells it. */
void vc_put_attribute_value(vc_writer *writer, const vc_attribute *attribute);

const char *vc_layout_name(vc_layout layout);
const char *vc_poison_name(vc_poison_kind kind);
const char *vc_masking_name(vc_masking masking);

/* `original` is the unit's sample. The id holds what the case has changed in it. */
void vc_put_case_id(vc_writer *writer, vc_unit unit, const vc_sample *original,
                    const vc_case *tried);

/* The length of the subject's name, with which an id begins. */
size_t vc_case_id_name_length(const char *id);

/* The suite that it names, or the default one. */
const vc_suite *vc_case_id_suite(const char *id);

/* `task` comes with its subject, and is given the id's suite, seed and switch. `original` is
 * set to the unit's sample, of which the case has a copy. */
bool vc_parse_case_id(const char *id, vc_workspace *space, vc_task *task, vc_unit *unit,
                      vc_sample *original, vc_case *parsed, vc_error *error);

#endif
