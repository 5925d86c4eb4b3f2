/* Saying in an error which call it came from. */
#include <string.h>

#include "base/dtype.h"
#include "dispatch/call.h"
#include "tensor/context.h"

void vc_put_attribute(vc_writer *writer, const vc_parameter *parameter, vc_value value) {
  vc_put_text(writer, parameter->name);
  vc_put_text(writer, "=");
  if (parameter->type == VC_PARAMETER_DTYPE && value.kind == VC_VALUE_INT && value.integer >= 0 &&
      value.integer < VC_DTYPE_COUNT)
    vc_put_text(writer, vc_dtype_name((vc_dtype)value.integer));
  else
    vc_put_value(writer, value);
}

static void put_tensors(vc_writer *writer, const char *name, const vc_value *value) {
  bool is_list = value->kind == VC_VALUE_TENSORS;
  vc_tensors tensors = vc_tensors_in(value);
  vc_put_text(writer, name);
  vc_put_text(writer, is_list ? ": (" : ": ");
  for (int i = 0; i < tensors.count; i++) {
    const vc_tensor *tensor = tensors.items[i];
    vc_put_text(writer, i ? ", " : "");
    vc_put_text(writer, tensor ? vc_spell_type(&tensor->array).text : "None");
  }
  vc_put_text(writer, is_list ? ")" : "");
}

static void put_call(vc_writer *writer, const vc_call *call) {
  const vc_signature *signature = &call->entry->signature;
  vc_put_text(writer, signature->name);
  if (!call->args)
    return;
  vc_put_text(writer, "(");
  for (int i = 0; i < signature->argument_count; i++) {
    const vc_value *value = &call->args[i];
    vc_put_text(writer, i ? ", " : "");
    if (value->kind == VC_VALUE_TENSOR || value->kind == VC_VALUE_TENSORS)
      put_tensors(writer, signature->arguments[i].name, value);
    else
      vc_put_attribute(writer, &signature->arguments[i], *value);
  }
  vc_put_text(writer, ")");
}

void vc_extend_error(vc_ctx *c, const char *format, ...) {
  vc_writer message = {c->error.message, sizeof c->error.message, strlen(c->error.message)};
  va_list values;
  va_start(values, format);
  vc_put_list(&message, format, values);
  va_end(values);
}

void vc_blame(const vc_call *call, const char *role) {
  vc_ctx *c = call->c;
  char described[VC_MESSAGE_SIZE / 2];
  vc_writer writer = VC_WRITER(described);
  put_call(&writer, call);
  if (c->error_names_op) {
    vc_extend_error(c, ", in %s %s", role, described);
    return;
  }
  vc_error cause = c->error;
  vc_writer message = VC_WRITER(c->error.message);
  vc_put_text(&message, described);
  vc_put_text(&message, ": ");
  vc_put_text(&message, cause.message);
  c->error_names_op = true;
}
