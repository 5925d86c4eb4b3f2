#include "verify/report/saved.h"

#include "base/json.h"

void vc_show_saved(const vc_terminal *terminal, const vc_saved *files, int count) {
  for (int i = 0; i < count; i++) {
    vc_show(terminal, VC_PLAIN, "%s: %s", files[i].path, vc_spell_type(files[i].array).text);
    vc_end_line(terminal);
  }
}

static json_t *file_json(vc_saved file) {
  json_t *shape = json_array();
  for (int axis = 0; axis < file.array->rank; axis++)
    shape = vc_json_append(shape, json_integer(file.array->shape[axis]));
  return json_pack("{so ss so}", "path", vc_json_text(file.path), "dtype",
                   vc_dtype_name(file.array->dtype), "shape", shape);
}

json_t *vc_saved_json(const vc_saved *files, int count, int64_t fallback_uses) {
  json_t *results = json_array();
  for (int i = 0; i < count; i++)
    results = vc_json_append(results, file_json(files[i]));
  return json_pack("{so sI}", "results", results, "fallback_uses", (json_int_t)fallback_uses);
}
