/* The arguments of an op that had one value in every case that compared any. A rule that ignores
 * such an argument passes. They are found from notes, which survive being stored and merged: each
 * sample has "NAME=VALUE" for an argument that it kept, and "NAME" for any other. */
#ifndef VC_VERIFY_RESULTS_CONSTANTS_H
#define VC_VERIFY_RESULTS_CONSTANTS_H

#include "base/text.h"
#include "verify/case/sample.h"

/* Of the first 64 attributes, those in which a variation differs from its sample. */
vc_set vc_varied_attributes(const vc_sample *sample, const vc_sample *variation);

/* A new array. */
json_t *vc_notes_on_arguments(const vc_sample *sample, vc_set varied);

/* Writes each as NAME=VALUE, from the notes of all the op's samples. */
void vc_put_constants(vc_writer *writer, const json_t *notes);

#endif
