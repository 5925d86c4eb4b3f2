#include <string.h>

#include "base/common.h"
#include "base/print.h"
#include "cli/conclusion.h"
#include "cli/operands.h"
#include "cli/running.h"
#include "dispatch/names.h"
#include "subjects/derived/derived.h"
#include "tensor/context.h"
#include "tensor/handle.h"
#include "verify/case/case_id.h"

enum { SHOWN_CALLS = 8, SHOWN_ELEMENTS = 24 };

typedef struct {
  vc_terminal terminal;
  const vc_entry *op;
  int calls_left;
} tracer;

static void show_tensor(const tracer *t, const char *label, const char *name, vc_batched tensor) {
  char text[1024];
  vc_writer writer = VC_WRITER(text);
  vc_put(&writer, "%s: %s", name, vc_spell_type(&tensor.value->array).text);
  if (vc_is_batched(tensor))
    vc_put(&writer, ", batch at %d", tensor.position);
  else
    vc_put(&writer, ", unbatched");
  const vc_array *memory = &vc_innermost(tensor.value)->array;
  if (vc_rank(tensor.value) != memory->rank)
    vc_put(&writer, ", in an outer batch %s", vc_spell_type(memory).text);
  if (vc_innermost(tensor.value)->storage) {
    vc_put(&writer,
           ", strides %s = ", vc_spell_ints((vc_ints){memory->strides, memory->rank}).text);
    vc_put_elements(&writer, memory, SHOWN_ELEMENTS);
  }
  vc_show_row(&t->terminal, label, "%s\n", text);
}

static void show_argument(const tracer *t, const vc_call *call, int index) {
  const vc_parameter *parameter = &call->entry->signature.arguments[index];
  vc_tensors tensors = vc_tensors_in(&call->logical_args[index]);
  for (int k = 0; k < tensors.count; k++)
    if (tensors.items[k])
      show_tensor(t, "received", parameter->name, vc_unwrap_batched(call->level, tensors.items[k]));
  if (tensors.count > 0)
    return;
  char text[256];
  vc_writer writer = VC_WRITER(text);
  vc_put_attribute(&writer, parameter, call->args[index]);
  vc_show_row(&t->terminal, "received", "%s\n", text);
}

/* A program, or an op without a rule of its own, shows those that it is made of. */
static void trace_rule(const vc_call *call, const vc_batched *out, void *user) {
  tracer *t = user;
  if ((t->op && t->op->op.rule && call->entry != t->op) || t->calls_left == 0)
    return;
  vc_show(&t->terminal, VC_BOLD, "%s the %s of %s\n", out ? "out of" : "into",
          vc_rule_for(call) ? "rule" : "fallback", call->entry->signature.name);
  for (int i = 0; !out && i < vc_arg_count(call); i++)
    show_argument(t, call, i);
  for (int i = 0; out && i < vc_result_count(call); i++)
    show_tensor(t, "returned", vc_spell("out[%d]", i).text, out[i]);
  t->calls_left -= out != NULL;
  /* The rule may be about to crash. */
  fflush(t->terminal.stream);
}

static void fill_task(void *op, int index, vc_task *task) {
  vc_derive_subject(task, op, vc_lasting(1, sizeof(vc_derived_subject)));
}

static vc_exit replay(vc_op_subject *op, const char *id, const char *folder, bool json) {
  vc_make_folder(folder);
  tracer t = {vc_terminal_on(json ? stderr : stdout), op->entry, SHOWN_CALLS};
  vc_subjects subjects = {.count = 1, .fill_task = fill_task, .self = op};
  vc_runner *runner = vc_open_runner(&(vc_runner_options){0});
  vc_error error;
  op->host->probe = (vc_rule_probe){trace_rule, &t};
  int saved_output = json ? vc_divert_output() : -1;
  vc_require(vc_runner_replay(runner, &subjects, 0, id, folder, &error), &error);
  vc_restore_output(saved_output);
  op->host->probe = (vc_rule_probe){0};
  return vc_conclude(&(vc_conclusion){.json = json}, runner);
}

/* A name may select several, as `add` does `add.Scalar` too. */
static vc_op_subject *only_subject(const vc_selection *ops, const char *name) {
  if (ops->program_count > 1)
    vc_cannot_run("%s has several functions; name one, as in %s", name,
                  ops->subjects->subject.name);
  if (ops->program_count == 1)
    return ops->subjects;
  const vc_entry *foreign = vc_find_foreign_entry(ops->host.c->registry, name, strlen(name));
  const vc_entry *entry = foreign ? foreign : vc_find_entry(ops->host.c, name);
  for (int i = 0; i < ops->count; i++)
    if (ops->subjects[i].entry == entry)
      return &ops->subjects[i];
  vc_cannot_run("%s", ops->host.c->error.message);
}

static vc_exit run(vc_invocation *invocation) {
  vc_library_settings library = {.with_foreign = true};
  const char *folder = NULL;
  bool json = false;
  const vc_option options[] = {
      VC_LIBRARY_OPTIONS(&library),
      VC_PREPARED_OPTION(&library.prepared),
      VC_PINS_OPTION(&library.in_dims),
      {"save", "FOLDER", "write the inputs and both results there, as .npy files", .text = &folder},
      VC_JSON_OPTION(&json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count != 1)
    vc_cannot_run("replay takes one case id, as `verify` prints it");
  const char *id = invocation->arguments[0];
  char *name = vc_lasting_text("%.*s", (int)vc_case_id_name_length(id), id);
  vc_list_programs(&name, 1);
  vc_list_plugins(&library.plugins);
  vc_list_folder("--save", folder, "input_[0-9]*.npy");
  vc_list_folder("--save", folder, "loop_[0-9]*.npy");
  vc_list_folder("--save", folder, "vmap_[0-9]*.npy");
  return replay(only_subject(vc_select_ops(&library, &name, 1), name), id, folder, json);
}

const vc_command vc_replay_command = {
    .name = "replay",
    .operands = "ID",
    .summary = "run one case again in this process, and show what its rule received and returned",
    .examples = "  vmapcheck replay 'vc::cumsum/f32/s0/in=1/b=2/seed=1'\n"
                "  gdb --args vmapcheck replay --plugin ./demo.so 'demo::center/f32/s0/in=0/b=2'\n",
    .run = run,
};
