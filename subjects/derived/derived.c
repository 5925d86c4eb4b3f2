#include "subjects/derived/derived.h"

#include "base/common.h"
#include "base/dtype.h"
#include "subjects/derived/primal.h"

enum { LIGHT_IN_DIMS = 8 };

/* The suite itself has it prepared. */
static const vc_derivation unchanged = {0};

static const vc_derivation *const derivations[VC_SUITE_COUNT][2] = {
    [VC_SUITE_MAKE_FX_EXHAUSTIVE] = {&vc_traced},
    [VC_SUITE_DECOMPOSITION] = {&vc_decomposed},
    [VC_SUITE_GRAD] = {&vc_grad_by_differences},
    [VC_SUITE_VJP] = {&vc_vjp_by_differences},
    [VC_SUITE_JVP] = {&vc_jvp_by_differences},
    [VC_SUITE_VJPVJP] = {&vc_its_unbatched_vjp, &vc_vjp_by_differences},
    [VC_SUITE_JVPVJP] = {&vc_its_unbatched_vjp, &vc_jvp_by_differences},
    [VC_SUITE_VMAPVJP] = {&vc_its_vjp},
    [VC_SUITE_VJPVMAP] = {&vc_vjp_of_its_vmap},
    [VC_SUITE_VMAPJVP] = {&vc_its_paired_jvp},
    [VC_SUITE_VMAPJVPALL] = {&vc_its_jvp},
    [VC_SUITE_VMAP_AUTOGRAD_GRAD] = {&vc_its_pullback},
    [VC_SUITE_VMAPVJP_HAS_BATCH_RULE] = {&vc_its_vjp},
    [VC_SUITE_VMAPJVPALL_HAS_BATCH_RULE] = {&vc_its_jvp},
    [VC_SUITE_JVPVMAP] = {&vc_jvp_of_its_vmap},
    [VC_SUITE_JVPVJPVMAP] = {&vc_whole_vjp_of_its_vmap, &vc_whole_jvp_of_its_vmap},
    [VC_SUITE_VMAPJACREV] = {&vc_its_jacrev},
    [VC_SUITE_VMAPJACFWD] = {&vc_its_jacfwd},
    [VC_SUITE_VMAPHESSIAN] = {&vc_its_vjp, &vc_its_jacfwd},
    [VC_SUITE_VMAP_PREPARED] = {&unchanged},
};

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  const vc_derived_layer *layer = self;
  const vc_derivation *derivation = layer->derivation;
  const vc_subject *origin = &layer->origin->subject;
  /* f64 shows more, so f32 is for the first sample and for those that have no other dtype. */
  bool prefers_f64 = derivation->added && (index > 0 || derivation->in_f64);
  if (prefers_f64 && dtype == VC_F32 && vc_dtype_in(VC_F64, origin->dtypes) &&
      origin->describe(origin->self, index, VC_F64, sample, error))
    return false;
  if (!origin->describe(origin->self, index, dtype, sample, error))
    return false;
  int own_count = sample->input_count;
  if (derivation->added && !vc_add_derivative_inputs(layer, sample, error))
    return false;
  sample->most_in_dims = derivation->is_light ? LIGHT_IN_DIMS : 0;
  sample->is_exact = sample->is_exact && !derivation->added;
  for (int i = 0; i < sample->input_count; i++)
    if (derivation->batched == VC_BATCH_NOTHING ||
        (derivation->batched == VC_BATCH_ADDED_ONLY && i < own_count))
      sample->inputs[i].never_batched = true;
  return true;
}

static const char *derive(vc_derived_layer *layer, const vc_op_subject *origin,
                          const vc_derivation *derivation) {
  *layer = (vc_derived_layer){*origin, origin, derivation};
  vc_op_subject *base = &layer->base;
  base->subject.self = layer;
  base->subject.describe = describe;
  base->lane = derivation->lane ? derivation->lane : origin->lane;
  base->evaluate = derivation->evaluate ? derivation->evaluate : origin->evaluate;
  if (derivation->added) {
    base->subject.dtypes &= VC_FLOATS;
    base->is_derivative = true;
  }
  return derivation->objection ? derivation->objection(origin) : NULL;
}

void vc_derive_subject(vc_task *task, const vc_op_subject *origin, vc_derived_subject *room) {
  const vc_derivation *const *steps = derivations[task->suite - vc_suites];
  if (origin->entry && origin->entry->foreign && (steps[0] || origin->host->prepares))
    task->inapplicable = steps[0] ? "it belongs to another library"
                                  : "it belongs to another library, so it cannot be prepared";
  for (int i = 0; i < VC_LENGTH(room->layers) && steps[i] && !task->inapplicable; i++) {
    task->inapplicable = derive(&room->layers[i], origin, steps[i]);
    room->layers[i].base.prepares = task->suite->prepares;
    room->layers[i].base.reads_values = task->suite->reads_values;
    origin = &room->layers[i].base;
  }
  task->subject = &origin->subject;
}
