#include "verify/case/op_name.h"

bool vc_is_program_name(const char *name) {
  const char *colon = strrchr(name, ':'), *dot = strrchr(name, '.');
  return colon ? colon == name || colon[-1] != ':' : dot && strcmp(dot, ".vc") == 0;
}

const char *vc_without_namespace(const char *name) {
  const char *separator = strstr(name, "::");
  return separator && !vc_is_program_name(name) ? separator + 2 : name;
}

vc_substring vc_without_variant(const char *name) {
  const char *dot = vc_is_program_name(name) ? NULL : strchr(vc_without_namespace(name), '.');
  return (vc_substring){name, (int)(dot ? (size_t)(dot - name) : strlen(name))};
}

const char *vc_variant_name(const char *name) {
  const char *end = name + vc_without_variant(name).length;
  return *end ? end + 1 : end;
}

static const char *after_derivative(const char *name) {
  static const char *const words[] = {"vjp of ",    "jvp of ",     "vmap of ",         "jacrev of ",
                                      "jacfwd of ", "hessian of ", "autograd.grad of "};
  for (int i = 0; i < VC_LENGTH(words);) {
    bool is_next = strncmp(name, words[i], strlen(words[i])) == 0;
    name += is_next ? strlen(words[i]) : 0;
    i = is_next ? 0 : i + 1;
  }
  return name;
}

vc_name_parts vc_parts_of_name(const char *name) {
  const char *op = after_derivative(name), *end = strchr(name, '\0');
  const char *call = strstr(op, " on examples[");
  call = call ? call : strstr(op, " on call ");
  call = call ? call : end;
  return (vc_name_parts){
      {name, (int)(op - name)}, {op, (int)(call - op)}, {call, (int)(end - call)}};
}
