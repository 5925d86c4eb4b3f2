#include "trace/tracer.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/context.h"

/* A copy that lasts as long as the program, or NULL. */
static void *save(vc_tracer *tracer, const void *items, int64_t count, size_t item_size) {
  size_t bytes = (size_t)count * item_size;
  if (vc_failed(tracer->c))
    return NULL;
  void *copy =
      vc_allocated(tracer->c, vc_arena_aligned(&tracer->program->memory, bytes, alignof(vc_value)));
  return copy && items && bytes > 0 ? memcpy(copy, items, bytes) : copy;
}

static const char *save_text(vc_tracer *tracer, const char *text) {
  return text ? save(tracer, text, (int64_t)strlen(text) + 1, 1) : NULL;
}

/* The array, with room for one more item; NULL, with the array as it was, after an error. */
static void *with_room(vc_ctx *c, void *items, int count, int *capacity, size_t item_size) {
  if (count == VC_MOST_VARIABLES)
    vc_fail(c, VC_ERROR_RESOURCE, "a program has at most %d variables and instructions", count);
  if (vc_failed(c) || count < *capacity)
    return vc_failed(c) ? NULL : items;
  int larger = count ? 2 * count : 16;
  void *grown = realloc(items, (size_t)larger * item_size);
  if (grown)
    *capacity = larger;
  else
    vc_fail_out_of_memory(c);
  return grown;
}

/* Makes a traced tensor of `declared`, a fresh handle that is only a dtype and a shape. */
static vc_tensor *add_variable(vc_tracer *tracer, vc_tensor *declared, int definer) {
  vc_program *program = tracer->program;
  vc_ints shape = vc_shape(declared);
  shape.items = save(tracer, shape.items, shape.count, sizeof(int64_t));
  vc_variable *variables = !shape.items
                               ? NULL
                               : with_room(tracer->c, program->variables, program->variable_count,
                                           &tracer->variable_capacity, sizeof *variables);
  if (!variables)
    return &tracer->c->poison;
  int number = program->variable_count++;
  program->variables = variables;
  variables[number] = (vc_variable){.dtype = vc_dtype_of(declared),
                                    .shape = shape,
                                    .definer = definer,
                                    .last_use = definer,
                                    .root = number};
  declared->level = tracer->level.serial;
  declared->position = number;
  return declared;
}

static bool add_instruction(vc_tracer *tracer, vc_instruction instruction) {
  vc_program *program = tracer->program;
  vc_instruction *instructions =
      with_room(tracer->c, program->instructions, program->instruction_count,
                &tracer->instruction_capacity, sizeof *instructions);
  if (!instructions)
    return false;
  instruction.first_result = program->variable_count;
  instruction.line = tracer->line;
  instruction.origin = tracer->origin;
  program->instructions = instructions;
  instructions[program->instruction_count++] = instruction;
  return true;
}

vc_tensor *vc_add_parameter(vc_tracer *tracer, const vc_variable *like) {
  vc_tensor *parameter = add_variable(tracer, vc_declare(tracer->c, like->dtype, like->shape), -1);
  if (vc_failed(tracer->c))
    return parameter;
  vc_variable *variable = &tracer->program->variables[tracer->program->parameter_count++];
  variable->name = save_text(tracer, like->name);
  variable->domain = like->domain;
  return parameter;
}

int64_t vc_writes_to(vc_ctx *c, const vc_tensor *tensor) {
  tensor = vc_innermost(tensor);
  if (tensor->storage)
    return tensor->storage->writes;
  for (const vc_level *level = c->level; level; level = level->outer) {
    if (level->serial == tensor->level) {
      const vc_variable *variables = ((const vc_tracer *)level)->program->variables;
      return variables[variables[tensor->position].root].writes;
    }
  }
  return 0;
}

/* The tensor's variable, which is a constant if it comes from outside; 0 after an error. */
static int variable_for(vc_tracer *tracer, vc_tensor *tensor) {
  vc_ctx *c = tracer->c;
  uint64_t serial = tracer->level.serial;
  if (vc_failed(c) || !vc_require_live(c, tensor, "a traced tensor"))
    return 0;
  if (tensor->level == serial)
    return tensor->position;
  if (tensor->captured.level == serial)
    return tensor->captured.variable;
  if (tensor->level > serial)
    vc_fail(c, VC_ERROR_ARGUMENT, "a tensor is used outside the vmap or trace that it belongs to");
  if (!add_instruction(tracer, (vc_instruction){.constant = tensor,
                                                .writes_before = vc_writes_to(c, tensor),
                                                .result_count = 1}))
    return 0;
  vc_retain(tensor);
  vc_tensor *declared = vc_declare(c, vc_dtype_of(tensor), vc_shape(tensor));
  tensor->captured.variable =
      add_variable(tracer, declared, tracer->program->instruction_count - 1)->position;
  tensor->captured.level = serial;
  return tensor->captured.variable;
}

vc_tensor *vc_tensor_of_variable(vc_tracer *tracer, int variable) {
  if (vc_failed(tracer->c))
    return &tracer->c->poison;
  const vc_variable *known = &tracer->program->variables[variable];
  vc_tensor *traced = vc_declare(tracer->c, known->dtype, known->shape);
  if (!vc_failed(tracer->c)) {
    traced->level = tracer->level.serial;
    traced->position = variable;
  }
  return traced;
}

vc_tensor *vc_capture(vc_tracer *tracer, vc_tensor *tensor) {
  return vc_tensor_of_variable(tracer, variable_for(tracer, tensor));
}

int vc_variable_of(const vc_tracer *tracer, const vc_tensor *tensor) {
  while (tensor && tensor->state == VC_HANDLE_LIVE && tensor->level > tracer->level.serial)
    tensor = tensor->inner;
  return tensor && tensor->level == tracer->level.serial ? tensor->position : -1;
}

void vc_name_variable(vc_tracer *tracer, const vc_tensor *tensor, const char *name) {
  int number = vc_variable_of(tracer, tensor);
  if (number >= 0 && !tracer->program->variables[number].name)
    tracer->program->variables[number].name = save_text(tracer, name);
}

/* The tensors in them are left only as marks, so a program keeps no handle that it does not own. */
static const vc_value *save_args(vc_tracer *tracer, const vc_looped *call) {
  vc_tensor *mark = &tracer->c->poison;
  int count = call->entry->signature.argument_count;
  vc_value *args = save(tracer, call->args, count, sizeof *args);
  for (vc_value *arg = args; args && arg < args + count; arg++) {
    if (arg->kind == VC_VALUE_INTS) {
      arg->ints.items = save(tracer, arg->ints.items, arg->ints.count, sizeof(int64_t));
    } else if (arg->kind == VC_VALUE_TEXT) {
      arg->text = save_text(tracer, arg->text);
    } else if (arg->kind == VC_VALUE_TENSOR) {
      arg->tensor = mark;
    } else if (arg->kind == VC_VALUE_TENSORS) {
      vc_tensor **items = save(tracer, NULL, arg->tensors.count, sizeof(vc_tensor *));
      for (int k = 0; items && k < arg->tensors.count; k++)
        items[k] = arg->tensors.items[k] ? mark : NULL;
      arg->tensors.items = items;
    }
  }
  return args;
}

static vc_loops save_loops(vc_tracer *tracer, const vc_looped *call) {
  vc_loop_axis *axes = save(tracer, call->loops.axes, call->loops.depth, sizeof *axes);
  for (int k = 0; axes && k < call->loops.depth; k++)
    axes[k].in_dims = save(tracer, axes[k].in_dims, call->operands.count, sizeof(int));
  return (vc_loops){axes, call->loops.depth};
}

static vc_variable *root_of(vc_tracer *tracer, vc_tensor *tensor) {
  int number = variable_for(tracer, tensor);
  vc_variable *variables = tracer->program->variables;
  return &variables[variables[number].root];
}

static void note_writes(vc_tracer *tracer, const vc_looped *call) {
  const vc_signature *signature = &call->entry->signature;
  for (int i = 0; i < signature->argument_count; i++) {
    vc_tensors tensors = vc_tensors_in(&call->args[i]);
    for (int k = 0; signature->arguments[i].written && k < tensors.count; k++) {
      vc_variable *root = tensors.items[k] ? root_of(tracer, tensors.items[k]) : NULL;
      if (root && root->definer >= 0 && tracer->program->instructions[root->definer].constant)
        vc_fail(tracer->c, VC_ERROR_UNBATCHABLE,
                "it cannot be traced: `%s` is a constant, which no program writes to; clone it",
                signature->arguments[i].name);
      else if (root)
        root->writes++;
    }
  }
}

/* A result that may view any tensor of a list pins them all, as a write to it would. */
static void note_alias(vc_tracer *tracer, const vc_value *viewed, vc_variable *result) {
  vc_tensors tensors = vc_tensors_in(viewed);
  for (int k = 0; k < tensors.count; k++) {
    if (!tensors.items[k])
      continue;
    vc_variable *root = root_of(tracer, tensors.items[k]);
    root->writes += tensors.count > 1;
    result->root = root->root;
  }
}

static void record(vc_level *level, const vc_looped *call, vc_tensor **out) {
  vc_tracer *tracer = (vc_tracer *)level;
  vc_program *program = tracer->program;
  int *operands = save(tracer, NULL, call->operands.count, sizeof *operands);
  for (int i = 0; operands && i < call->operands.count; i++)
    operands[i] = variable_for(tracer, call->operands.items[i]);
  vc_instruction instruction = {.entry = call->entry,
                                .args = save_args(tracer, call),
                                .operands = operands,
                                .operand_count = call->operands.count,
                                .result_count = call->lane_results.count,
                                .loops = save_loops(tracer, call)};
  if (!operands || !add_instruction(tracer, instruction))
    return;
  int number = program->instruction_count - 1;
  for (int i = 0; i < instruction.operand_count; i++)
    program->variables[operands[i]].last_use = number;
  note_writes(tracer, call);
  for (int i = 0; i < instruction.result_count && !vc_failed(tracer->c); i++) {
    out[i] = add_variable(tracer, vc_declare_looped_result(call, i), number);
    int viewed = vc_result_parameter(&call->entry->signature, i)->alias_of;
    if (viewed >= 0 && !vc_failed(tracer->c))
      note_alias(tracer, &call->args[viewed], &program->variables[out[i]->position]);
  }
}

static void record_call(vc_level *level, const vc_call *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  if (call->data_dependent)
    vc_fail(c, VC_ERROR_UNBATCHABLE,
            "it cannot be traced: the shape of its result depends on the values");
  vc_looped plain = vc_in_no_loops(call, call->args);
  record(level, &plain, out);
  if (vc_failed(c))
    vc_blame(call, "the trace of");
}

const vc_transform vc_tracing = {record_call, record};

void vc_tracer_begin(vc_ctx *c, vc_tracer *tracer, const char *name, const char *file) {
  *tracer = (vc_tracer){.c = c, .program = calloc(1, sizeof(vc_program)), .outer_stage = c->stage};
  vc_frame_begin(c, &tracer->frame);
  vc_level_push(c, &tracer->level, &vc_tracing);
  c->stage = &tracer->level;
  if (!vc_allocated(c, tracer->program))
    return;
  tracer->program->c = c;
  tracer->program->name = save_text(tracer, name ? name : "main");
  tracer->program->file = save_text(tracer, file);
}

static void set_results(vc_tracer *tracer, vc_tensors results) {
  vc_program *program = tracer->program;
  int *numbers = save(tracer, NULL, results.count, sizeof *numbers);
  for (int i = 0; numbers && i < results.count; i++) {
    if (results.items[i])
      numbers[i] = variable_for(tracer, results.items[i]);
    else
      vc_fail(tracer->c, VC_ERROR_ARGUMENT, "the traced function did not set output %d", i);
  }
  for (int i = 0; numbers && i < results.count && !vc_failed(tracer->c); i++)
    program->variables[numbers[i]].last_use = program->instruction_count;
  program->results = numbers;
  program->result_count = results.count;
}

vc_program *vc_tracer_end(vc_tracer *tracer, vc_tensors results) {
  vc_ctx *c = tracer->c;
  vc_frame_settle(c, &tracer->frame, VC_ERROR_ARGUMENT);
  vc_program *program = tracer->program;
  if (!vc_failed(c))
    set_results(tracer, results);
  for (int i = 0; !vc_failed(c) && i < program->parameter_count; i++)
    program->writes_parameter = program->writes_parameter || program->variables[i].writes > 0;
  c->stage = tracer->outer_stage;
  vc_level_pop(c);
  vc_frame_end(c, &tracer->frame);
  if (!vc_failed(c))
    return program;
  vc_program_free(program);
  return NULL;
}
