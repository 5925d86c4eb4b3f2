/* Fitting guessed domains to a function. A guess is no use if the plain call mostly rejects it, or
 * gives values that are not finite, or that a nudge would scatter. The values are then moved
 * towards the user's example, each input's no further than it must be. Only the seed decides the
 * outcome. */
#ifndef VC_VERIFY_EXECUTE_FITTING_H
#define VC_VERIFY_EXECUTE_FITTING_H

#include "verify/execute/executor.h"

/* Sets the closeness of the sample's guessed inputs. */
void vc_fit_guesses(vc_executor *executor, vc_sample *sample);

#endif
