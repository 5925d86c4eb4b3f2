/* A program as text. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text_stream.h"
#include "dispatch/call.h"
#include "dispatch/schema/domain_text.h"
#include "tensor/context.h"
#include "trace/text.h"

typedef struct {
  const vc_program *program;
  const int *numbers; /* by variable, for those that have no name */
  FILE *stream;
} printer;

static void put(printer *out, const char *text) { fputs_unlocked(text, out->stream); }

static void put_value(printer *out, vc_value value) { put(out, vc_spell_value(value).text); }

static void put_separator(printer *out, int64_t position) { put(out, position > 0 ? ", " : ""); }

static void put_variable(printer *out, int variable) {
  const char *name = out->program->variables[variable].name;
  put(out, "%");
  if (name)
    put(out, name);
  else
    put_value(out, vc_int(out->numbers[variable]));
}

static void put_type(printer *out, int variable) {
  const vc_variable *typed = &out->program->variables[variable];
  put(out, vc_dtype_name(typed->dtype));
  put_value(out, vc_int_list(typed->shape));
}

static void put_declaration(printer *out, int variable) {
  put_variable(out, variable);
  put(out, ": ");
  put_type(out, variable);
}

static void put_float(printer *out, const void *element, vc_dtype dtype) {
  double real = vc_load_real(element, dtype);
  uint64_t bits = dtype == VC_F32 ? (uint32_t)vc_load_int(element, VC_I32)
                                  : (uint64_t)vc_load_int(element, VC_I64);
  char text[32];
  vc_writer writer = VC_WRITER(text);
  if (isnan(real) && bits != (dtype == VC_F32 ? 0x7FC00000 : UINT64_C(0x7FF8000000000000)))
    vc_put(&writer, "nan(0x%" PRIX64 ")", bits);
  else
    vc_put_float(&writer, real, dtype);
  put(out, text);
}

static void put_elements(printer *out, const vc_array *array, int axis, int64_t offset) {
  if (axis < array->rank) {
    put(out, "[");
    for (int64_t i = 0; i < array->shape[axis] && !ferror(out->stream); i++) {
      put_separator(out, i);
      put_elements(out, array, axis + 1, offset + i * array->strides[axis]);
    }
    put(out, "]");
  } else if (vc_dtype_is_discrete(array->dtype)) {
    int64_t integer = vc_load_int(vc_array_offset(array, offset), array->dtype);
    put_value(out, array->dtype == VC_BOOL ? vc_bool(integer) : vc_int(integer));
  } else {
    put_float(out, vc_array_offset(array, offset), array->dtype);
  }
}

static bool all_equal_first(const vc_array *array, int axis, int64_t offset) {
  if (axis == array->rank)
    return memcmp(array->data, vc_array_offset(array, offset),
                  (size_t)vc_dtype_table[array->dtype].size) == 0;
  int64_t extent = array->strides[axis] == 0 ? 1 : array->shape[axis];
  for (int64_t i = 0; i < extent; i++)
    if (!all_equal_first(array, axis + 1, offset + i * array->strides[axis]))
      return false;
  return true;
}

static void put_constant(printer *out, const vc_array *array) {
  int64_t count = vc_array_count(array);
  put(out, "const ");
  if (count == 0)
    put(out, "[]");
  else
    put_elements(out, array, count > 1 && all_equal_first(array, 0, 0) ? array->rank : 0, 0);
}

/* All of it in ASCII, so that no editor or encoding can change it. */
static void put_quoted(printer *out, const char *text) {
  put(out, "'");
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    fprintf(out->stream,
            *at < ' ' || *at > '~' ? "\\%03o"
            : strchr("\\'", *at)   ? "\\%c"
                                   : "%c",
            *at);
  put(out, "'");
}

/* Takes any operands from `*operands` on. */
static void put_argument(printer *out, const vc_parameter *parameter, const vc_value *value,
                         const int **operands) {
  bool is_list = value->kind == VC_VALUE_TENSORS || value->kind == VC_VALUE_INTS;
  put(out, is_list ? "[" : "");
  if (value->kind == VC_VALUE_TENSOR || value->kind == VC_VALUE_TENSORS) {
    vc_tensors tensors = vc_tensors_in(value);
    for (int i = 0; i < tensors.count; i++) {
      put_separator(out, i);
      if (tensors.items[i])
        put_variable(out, *(*operands)++);
      else
        put(out, "None");
    }
  } else if (value->kind == VC_VALUE_INTS) {
    for (int i = 0; i < value->ints.count; i++) {
      put_separator(out, i);
      put_value(out, vc_int(value->ints.items[i]));
    }
  } else if (value->kind == VC_VALUE_TEXT) {
    put_quoted(out, value->text);
  } else if (value->kind == VC_VALUE_INT && parameter->type == VC_PARAMETER_DTYPE) {
    put(out, vc_dtype_name((vc_dtype)value->integer));
  } else {
    put_value(out, *value);
  }
  put(out, is_list ? "]" : "");
}

static bool is_default(const vc_parameter *parameter, const vc_value *value) {
  const vc_value *usual = &parameter->default_value;
  if (!parameter->has_default || value->kind != usual->kind)
    return false;
  if (value->kind == VC_VALUE_INTS)
    return vc_ints_equal(value->ints, usual->ints);
  if (value->kind == VC_VALUE_TEXT)
    return strcmp(value->text, usual->text) == 0;
  /* Reals are compared by their bits, since -0.0 is not the default 0.0. */
  return value->kind == VC_VALUE_NONE || value->integer == usual->integer;
}

static void put_op_name(printer *out, const char *name) {
  const char *rest = vc_is_built_in(name) ? name + strlen(VC_OWN_NAMESPACE) : name;
  bool is_keyword =
      strcmp(rest, "const") == 0 || strcmp(rest, "loop") == 0 || strcmp(rest, "return") == 0;
  put(out, strchr(name, ':') ? "" : "::");
  put(out, is_keyword ? name : rest);
}

static void put_loop(printer *out, const vc_loop_axis *axis, int operand_count) {
  fprintf(out->stream, "loop(size=%" PRId64 ", in_dims=[", axis->size);
  for (int i = 0; i < operand_count; i++) {
    int dim = axis->in_dims[i];
    put_separator(out, i);
    put_value(out, dim == VC_UNBATCHED ? vc_none() : vc_int(dim));
  }
  put(out, "]) ");
}

static void put_call(printer *out, const vc_instruction *instruction) {
  for (int k = 0; k < instruction->loops.depth; k++)
    put_loop(out, &instruction->loops.axes[k], instruction->operand_count);
  const vc_signature *signature = &instruction->entry->signature;
  put_op_name(out, signature->name);
  put(out, "(");
  const int *operands = instruction->operands;
  bool by_position = true;
  for (int i = 0, shown = 0; i < signature->argument_count; i++) {
    const vc_parameter *parameter = &signature->arguments[i];
    if (is_default(parameter, &instruction->args[i]))
      continue;
    by_position = by_position && shown == i && parameter->type == VC_PARAMETER_TENSOR;
    put_separator(out, shown++);
    if (!by_position)
      fprintf(out->stream, "%s=", parameter->name);
    put_argument(out, parameter, &instruction->args[i], &operands);
  }
  put(out, ")");
}

static void put_instruction(printer *out, const vc_instruction *instruction) {
  put(out, "  ");
  for (int i = 0; i < instruction->result_count; i++) {
    put_separator(out, i);
    put_declaration(out, instruction->first_result + i);
  }
  put(out, instruction->result_count > 0 ? " = " : "");
  if (instruction->constant)
    put_constant(out, &instruction->constant->array);
  else
    put_call(out, instruction);
  put(out, "\n");
}

/* A traced function may be called anything, but its text has to parse. */
static void put_function_name(printer *out, const char *name) {
  int length = !*name || vc_is_digit(*name);
  put(out, length ? "_" : "");
  for (; *name && length < VC_LONGEST_NAME; name++, length++)
    fputc(vc_is_word_character(*name) ? *name : '_', out->stream);
}

static void put_header(printer *out) {
  const vc_program *program = out->program;
  put(out, "func ");
  put_function_name(out, program->name);
  put(out, "(");
  for (int i = 0; i < program->parameter_count; i++) {
    put_separator(out, i);
    put_declaration(out, i);
    put(out, vc_spell_domain(&program->variables[i].domain).text);
  }
  put(out, program->result_count == 1 ? ") -> " : ") -> (");
  for (int i = 0; i < program->result_count; i++) {
    put_separator(out, i);
    put_type(out, program->results[i]);
  }
  put(out, program->result_count == 1 ? " {\n" : ") {\n");
}

static void put_function(printer *out) {
  const vc_program *program = out->program;
  put_header(out);
  for (int i = 0; i < program->instruction_count; i++)
    put_instruction(out, &program->instructions[i]);
  put(out, "  return");
  for (int i = 0; i < program->result_count; i++) {
    put(out, i ? ", " : " ");
    put_variable(out, program->results[i]);
  }
  put(out, "\n}\n");
}

static bool require_printable(vc_ctx *c, const vc_program *program) {
  if (!program)
    vc_fail(c, VC_ERROR_ARGUMENT, "the program is NULL");
  for (int i = 0; program && i < program->instruction_count; i++) {
    const vc_tensor *constant = program->instructions[i].constant;
    if (constant && !constant->storage)
      vc_fail(c, VC_ERROR_ARGUMENT,
              "%s cannot be printed: its constant %s has no values of its own, since it belongs to "
              "a vmap or trace around it; pass that tensor as an input",
              program->name, vc_spell_type(&constant->array).text);
  }
  return program && !vc_failed(c);
}

bool vc_print_program(vc_ctx *c, const vc_program *program, FILE *stream) {
  if (!require_printable(c, program))
    return false;
  int *numbers = vc_allocated(c, calloc((size_t)program->variable_count + 1, sizeof *numbers));
  if (!numbers)
    return false;
  for (int i = 0; i < program->variable_count; i++)
    numbers[i + 1] = numbers[i] + !program->variables[i].name;
  put_function(&(printer){program, numbers, stream});
  free(numbers);
  return true;
}

const char *vc_program_text(vc_ctx *c, const vc_program *program) {
  vc_text_stream page;
  bool printed = vc_text_stream_open(&page) && vc_print_program(c, program, page.stream);
  char *text = vc_text_stream_close(&page);
  char *kept = printed && text ? vc_scratch(c, (int64_t)page.length + 1, 1) : NULL;
  if (kept)
    memcpy(kept, text, page.length + 1);
  else
    vc_fail_out_of_memory(c);
  free(text);
  return kept ? kept : "";
}
