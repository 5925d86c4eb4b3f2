/* Holding a call's arguments against the schema. */
#include "dispatch/level.h"
#include "tensor/context.h"

/* True if the value is, or has been made, of the parameter's type. */
static bool coerce(const vc_parameter *parameter, vc_value *value) {
  vc_parameter_type type = parameter->type;
  if (value->kind == VC_VALUE_NONE)
    return parameter->optional;
  if (value->kind == parameter->kind)
    return true;
  if (type == VC_PARAMETER_REAL && value->kind == VC_VALUE_INT) {
    *value = vc_real((double)value->integer);
    return true;
  }
  return type == VC_PARAMETER_SCALAR &&
         (value->kind == VC_VALUE_INT || value->kind == VC_VALUE_BOOL);
}

static bool is_broken_list(const vc_value *value) {
  if (value->kind == VC_VALUE_INTS)
    return value->ints.count < 0 || (value->ints.count > 0 && !value->ints.items);
  return value->kind == VC_VALUE_TENSORS &&
         (value->tensors.count < 0 || (value->tensors.count > 0 && !value->tensors.items));
}

/* Gives the greatest level among the value's tensors. */
static uint64_t check_value(vc_ctx *c, const vc_parameter *parameter, vc_value *value) {
  if (!coerce(parameter, value) || is_broken_list(value)) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` must be of type %s%s%s", parameter->name,
            vc_type_name_of(parameter), parameter->is_list ? "[]" : "",
            value->kind == VC_VALUE_NONE ? ", not None" : "");
    return 0;
  }
  if (parameter->type == VC_PARAMETER_DTYPE && value->kind == VC_VALUE_INT)
    vc_require_runtime_dtype(c, value->integer);
  uint64_t level = 0;
  vc_tensors tensors = vc_tensors_in(value);
  for (int i = 0; i < tensors.count; i++) {
    const vc_tensor *tensor = tensors.items[i];
    if (tensor || !parameter->item_optional)
      vc_require_live(c, tensor, parameter->name);
    if (tensor && tensor->level > level)
      level = tensor->level;
  }
  return level;
}

vc_level *vc_bind(vc_ctx *c, const vc_signature *signature, const vc_value *args, int count,
                  vc_value *bound) {
  if (count > signature->argument_count)
    vc_fail(c, VC_ERROR_ARGUMENT, "it takes %d arguments, not %d", signature->argument_count,
            count);
  uint64_t serial = 0;
  for (int i = 0; i < signature->argument_count; i++) {
    const vc_parameter *parameter = &signature->arguments[i];
    if (i < count) {
      bound[i] = args[i];
      uint64_t level = check_value(c, parameter, &bound[i]);
      serial = level > serial ? level : serial;
    } else if (parameter->has_default) {
      bound[i] = parameter->default_value;
    } else {
      vc_fail(c, VC_ERROR_ARGUMENT, "`%s` is missing", parameter->name);
    }
  }
  return vc_level_for(c, serial);
}
