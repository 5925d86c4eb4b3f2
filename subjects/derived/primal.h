/* The function that a derivative's subject differentiates, and the inputs that it adds. */
#ifndef VC_SUBJECTS_DERIVED_PRIMAL_H
#define VC_SUBJECTS_DERIVED_PRIMAL_H

#include <vmapcheck/autodiff.h>

#include "subjects/derived/derivation.h"

/* How a sample was extended, which is its `user`. Its inputs are the origin's, then any cotangents,
 * then any tangents. */
typedef struct {
  const void *user; /* the origin's */
  int input_count;
  int output_count;
  int first_tangent;
  vc_ints floats; /* among the inputs */
  vc_ints float_outputs;
  /* The plan varies the origin's shapes and attributes, so an added input is repeated or cut to
   * fit. */
  bool is_elastic;
} vc_extension;

/* False, with the reason as the error's message, if the sample has no derivative to check. */
bool vc_add_derivative_inputs(const vc_derived_layer *layer, vc_sample *sample, vc_error *error);

/* The origin as a function to differentiate. This points into itself, so it must not be moved. */
typedef struct {
  vc_function function; /* on one lane of the origin's inputs */
  const vc_extension *form;
  vc_op_request request;
  vc_subject_call call;
  vc_sample sample;
} vc_primal;

void vc_primal_init(vc_primal *primal, const vc_op_request *derivative);

/* Sets `out` to the origin's results, or fails if they are not as many as the sample's. */
void vc_give_outputs(vc_ctx *c, const vc_primal *primal, vc_tensors results, vc_tensor **out);

/* The tangent of a symmetric matrix is made symmetric. */
vc_tensor *vc_tangent_in_domain(vc_ctx *c, const vc_input *primal, vc_tensor *tangent);

/* In the next two, `in` has all the inputs of the derivative's sample, the added ones too. */

/* The tangent of one of the floating inputs. */
vc_tensor *vc_tangent_for(vc_ctx *c, const vc_primal *primal, vc_tensor *const *in,
                          int float_index);
/* One for each output, NULL for those that are no floats; in scratch memory. */
vc_tensor **vc_cotangents_for(vc_ctx *c, const vc_primal *primal, vc_tensor *const *in,
                              vc_tensor *const *outputs);

vc_evaluation vc_call_vjp;

/* Where there are too many to try each, these few are: the first, the middle one and the last. */
enum { VC_FEW = 3 };

/* The outputs of any function, in scratch memory; NULL after an error. */
vc_tensor **vc_outputs_of(vc_ctx *c, vc_function function, vc_tensor *const *in);

/* Makes room for what a plain call has to say of its outputs; NULL after an error. */
vc_output *vc_output_notes(const vc_op_request *request, int count);

#endif
