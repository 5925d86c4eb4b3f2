#include "base/error.h"

#include "base/text.h"

bool vc_error_set(vc_error *error, vc_error_kind kind, const char *format, ...) {
  /* The values may point into the message that they replace. */
  vc_error result = {.kind = kind};
  vc_writer message = VC_WRITER(result.message);
  va_list values;
  va_start(values, format);
  vc_put_list(&message, format, values);
  va_end(values);
  *error = result;
  return false;
}

bool vc_error_out_of_memory(vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "out of memory");
}

const char *vc_error_kind_name(vc_error_kind kind) {
  static const char *const names[] = {
      [VC_OK] = "none",
      [VC_ERROR_ARGUMENT] = "argument",
      [VC_ERROR_DATA] = "data",
      [VC_ERROR_NO_RULE] = "no rule",
      [VC_ERROR_UNBATCHABLE] = "unbatchable",
      [VC_ERROR_RESOURCE] = "resource",
      [VC_ERROR_BAD_RULE] = "bad rule",
      [VC_ERROR_NO_DERIVATIVE] = "no derivative",
  };
  return names[kind];
}
