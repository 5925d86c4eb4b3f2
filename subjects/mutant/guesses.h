/* Samples that an op lacks. Many a mutant survives only because it cannot differ from the real
 * rule, as one that fails at rank 0 cannot if the op takes no such tensor. So a survivor is tried
 * on variations of the op's samples, and is worth reporting if one of those kills it. */
#ifndef VC_SUBJECTS_MUTANT_GUESSES_H
#define VC_SUBJECTS_MUTANT_GUESSES_H

#include "subjects/mutant/subject.h"
#include "verify/case/workspace.h"

/* Writes them as an op's author would, shortest first. The op may well reject most of them. Their
 * texts last as long as `space`. */
vc_guesses vc_guess_samples(const vc_op_subject *op, vc_workspace *space);

/* Gives the mutant these samples in place of the op's. */
void vc_use_guesses(vc_mutant *mutant, vc_guesses guesses);

/* Whether the mutant takes away an optional tensor or a text that no sample gives. That is a gap
 * even if no guess hits on a value that the op takes. */
bool vc_resets_the_unsampled(const vc_mutant *mutant);

#endif
