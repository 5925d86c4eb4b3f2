/* vc_trace: a user's function under a tracer. */
#include "tensor/context.h"
#include "trace/tracer.h"
#include "vmap/function.h"

vc_program *vc_trace(vc_ctx *c, vc_function function, vc_tensor *const *examples) {
  if (!vc_require_function(c, "trace", function, examples, true))
    return NULL;
  vc_tracer tracer;
  vc_tracer_begin(c, &tracer, NULL, NULL);
  vc_tensor **in = vc_tensor_slots(c, function.input_count);
  vc_tensor **out = vc_tensor_slots(c, function.output_count);
  for (int i = 0; i < function.input_count && !vc_failed(c); i++)
    if (vc_require_live(c, examples[i], "trace: an example"))
      in[i] = vc_add_parameter(&tracer, &(vc_variable){.dtype = vc_dtype_of(examples[i]),
                                                       .shape = vc_shape(examples[i])});
  if (!vc_failed(c))
    function.run(c, in, out, function.user);
  return vc_tracer_end(&tracer, (vc_tensors){out, function.output_count});
}
