#include "subjects/mutant/subject.h"

#include "tensor/context.h"

/* In a list of results, the last is the hardest to catch. */
static bool is_aimed_at_result(const vc_mutant *mutant, const vc_call *call, int result) {
  bool is_list = call->entry->signature.results[0].is_list;
  return mutant->fault->site == VC_AT_CALL ||
         result == (is_list ? call->result_count - 1 : mutant->index);
}

static vc_tensor *spoil_argument(vc_ctx *c, vc_tensor *logical, int argument, const void *user) {
  const vc_mutant *mutant = user;
  const vc_level *level = c->rule_call->level;
  vc_batched tensor = vc_unwrap_batched(level, logical);
  bool is_aimed = mutant->fault->site == VC_AT_CALL || argument == mutant->index;
  if (!mutant->fault->spoil_argument || !is_aimed || !vc_is_batched(tensor) || vc_failed(c))
    return logical;
  return vc_wrap_batched(c, level, mutant->fault->spoil_argument(c, tensor));
}

/* The real rule is reached by calling the op again on logical arguments. They pass through infer,
 * so whatever the fault has done to them, the rule is given nothing that it may assume away. */
static void run_with_fault(vc_ctx *c, const vc_mutant *mutant, const vc_call *call,
                           vc_batched *out) {
  const vc_fault *fault = mutant->fault;
  vc_value *args = vc_map_tensors(call, call->logical_args, spoil_argument, mutant);
  if (args && fault->edit)
    fault->edit(call, args, mutant->index);
  vc_tensors results = vc_reapply(c, call, args);
  if (results.count != call->result_count)
    vc_fail(c, VC_ERROR_BAD_RULE, "the mutant has another number of results");
  for (int i = 0; i < call->result_count && !vc_failed(c); i++) {
    out[i] = vc_unwrap_batched(call->level, results.items[i]);
    if (fault->spoil_result && is_aimed_at_result(mutant, call, i) && vc_is_batched(out[i]))
      out[i] = fault->spoil_result(c, out[i]);
  }
  if (fault->afterwards && !vc_failed(c))
    fault->afterwards(call, mutant->index);
}

/* Outer levels get the real rule meanwhile, so that a fault cannot undo itself. */
static void mutated_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  const vc_mutant *mutant = c->probe->user;
  call->entry->op.rule = mutant->real_rule;
  run_with_fault(c, mutant, call, out);
  call->entry->op.rule = mutated_rule;
}

/* A rule has no state of its own, so the context's probe leads mutated_rule to the mutant. */
static vc_tensors evaluate(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_mutant *mutant = (const vc_mutant *)request->subject;
  vc_rule_probe *outer = c->probe;
  vc_rule_probe probe = {.user = (void *)mutant};
  c->probe = &probe;
  mutant->base.entry->op.rule = mutated_rule;
  vc_tensors results = vc_evaluate_directly(c, request, in);
  mutant->base.entry->op.rule = mutant->real_rule;
  c->probe = outer;
  return results;
}

static void put_target(vc_writer *name, const vc_signature *signature, vc_site site, int index) {
  const vc_parameter *arguments = signature->arguments;
  if (site == VC_AT_ARGUMENT)
    vc_put(name, "(%s)", arguments[index].name);
  else if (site == VC_AT_PAIR)
    vc_put(name, "(%s,%s)", arguments[index].name,
           arguments[vc_paired_argument(signature, index)].name);
  else if (site == VC_AT_RESULT && signature->results[index].name[0])
    vc_put(name, "(%s)", signature->results[index].name);
  else if (site == VC_AT_RESULT && signature->result_count > 1)
    vc_put(name, "(%d)", index);
}

/* A mutant that is not caught goes through all its cases, so it gets only those that could help. */
static unsigned needless_dimensions(const vc_fault *fault) {
  if (fault->shown_by)
    return ~(VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS) | VC_DIMENSION_BIT(fault->shown_by));
  return VC_DIMENSION_BIT(VC_DIMENSION_LARGE) | VC_DIMENSION_BIT(VC_DIMENSION_LEAKS);
}

void vc_mutant_init(vc_mutant *mutant, const vc_op_subject *op, const vc_fault *fault, int index) {
  *mutant = (vc_mutant){*op, op->entry->op.rule, fault, index, "", {0}};
  mutant->base.subject.dimensions_left_out |= needless_dimensions(fault);
  mutant->base.subject.self = mutant;
  mutant->base.evaluate = evaluate;
  vc_writer name = VC_WRITER(mutant->name);
  vc_put(&name, "%s", fault->name);
  put_target(&name, &op->entry->signature, fault->site, index);
}

static int site_count(const vc_signature *signature, vc_site site) {
  if (site == VC_AT_CALL)
    return 1;
  return site == VC_AT_RESULT ? signature->result_count : signature->argument_count;
}

int vc_make_mutants(const vc_op_subject *op, vc_mutant *mutants) {
  const vc_entry *entry = op->entry;
  int count = 0;
  for (int f = 0; f < vc_fault_count && entry->op.rule; f++) {
    const vc_fault *fault = &vc_faults[f];
    for (int index = 0; index < site_count(&entry->signature, fault->site); index++) {
      if (fault->suits && !fault->suits(entry, index))
        continue;
      if (mutants)
        vc_mutant_init(&mutants[count], op, fault, index);
      count++;
    }
  }
  return count;
}
