/* vmap: the program for a whole batch, traced from vc_vmap of the program for one lane. */
#include "tensor/context.h"
#include "trace/passes/list.h"

enum { IN_DIMS, OUT_DIMS, BATCH_SIZE, FALLBACK };

/* One dim for each of `count` things, which messages call `noun`; NULL after an error. */
static const int *dims_in(vc_ctx *c, const vc_literal *value, const char *name, int count,
                          const char *noun) {
  bool is_list = value->kind == VC_LITERAL_LIST;
  if (is_list && value->count != count)
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` is a list of %d, but the function has %d %s%s", name,
            value->count, count, noun, vc_plural(count));
  int *dims = vc_failed(c) ? NULL : vc_scratch(c, count, sizeof *dims);
  const vc_literal *item = is_list ? value->items : value;
  for (int i = 0; dims && i < count; i++, item = is_list ? item->next : item)
    dims[i] = item->kind == VC_LITERAL_NONE ? VC_UNBATCHED : (int)item->integer;
  return dims;
}

/* Some words speak of the last axes, and so hold only if the batch axis stays ahead of those. */
static vc_domain batched_domain(vc_domain domain, int axes_after_batch) {
  unsigned of_last_axis = VC_DOMAIN_SORTED;
  if (domain.words & VC_DOMAIN_INDEX)
    of_last_axis |= VC_DOMAIN_DISTINCT;
  if (axes_after_batch < 1)
    domain.words &= ~of_last_axis;
  if (axes_after_batch < 2)
    domain.words &= ~(unsigned)VC_DOMAINS_OF_MATRICES;
  return domain;
}

static vc_tensor *add_batched_parameter(vc_tracer *tracer, vc_variable parameter, int index,
                                        int dim, int64_t size) {
  if (dim == VC_UNBATCHED)
    return vc_add_parameter(tracer, &parameter);
  int rank = parameter.shape.count;
  int position = dim < 0 ? dim + rank + 1 : dim;
  if (position < 0 || position > rank)
    return vc_fail(tracer->c, VC_ERROR_ARGUMENT,
                   "in-dim %d is out of range for input %d, whose lanes are %s%s", dim, index,
                   vc_dtype_name(parameter.dtype), vc_spell_ints(parameter.shape).text);
  parameter.shape = vc_ints_insert(tracer->c, parameter.shape, position, size);
  parameter.domain = batched_domain(parameter.domain, rank - position);
  return vc_add_parameter(tracer, &parameter);
}

typedef struct {
  const vc_program *program;
  vc_tracer tracer;
} batching;

static void run_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  batching *b = user;
  vc_interpret(c, b->program, (vc_interpretation){.step = vc_execute, .tracer = &b->tracer}, in,
               out);
}

static vc_program *batch(vc_ctx *c, const vc_program *program, const vc_literal *const *options) {
  batching b = {.program = program};
  vc_function lane = {run_lane, program->parameter_count, program->result_count, &b};
  vc_vmap_options dims = {
      .in_dims = dims_in(c, options[IN_DIMS], "in_dims", lane.input_count, "parameter")};
  dims.out_dims = dims_in(c, options[OUT_DIMS], "out_dims", lane.output_count, "result");
  vc_tensor **in = vc_tensor_slots(c, lane.input_count);
  vc_tensor **out = vc_tensor_slots(c, lane.output_count);
  if (!dims.in_dims || !in || vc_failed(c))
    return NULL;
  if (!options[FALLBACK]->integer)
    vc_set_fallback(c, NULL, false);

  vc_tracer_begin(c, &b.tracer, program->name, program->file);
  for (int i = 0; i < lane.input_count; i++)
    in[i] = add_batched_parameter(&b.tracer, program->variables[i], i, dims.in_dims[i],
                                  options[BATCH_SIZE]->integer);
  vc_vmap(c, lane, dims, in, out);
  return vc_tracer_end(&b.tracer, (vc_tensors){out, lane.output_count});
}

const vc_pass vc_vmap_pass = {
    .name = "vmap",
    .summary = "batch the program, by the ops' rules",
    .run = batch,
    .options = {[IN_DIMS] = {"in_dims", VC_PASS_DIMS, "0"},
                [OUT_DIMS] = {"out_dims", VC_PASS_DIMS, "0"},
                [BATCH_SIZE] = {"batch_size", VC_PASS_COUNT, NULL},
                [FALLBACK] = {"fallback", VC_PASS_FLAG, "True"}},
};
