#include "report/json.h"

#include <stdlib.h>
#include <string.h>

json_t *vc_json_text(const char *text) {
  json_t *string = json_string(text);
  char *ascii = string ? NULL : strdup(text);
  if (!ascii)
    return string;
  for (char *at = ascii; *at; at++)
    if ((unsigned char)*at >= 0x80)
      *at = '?';
  string = json_string(ascii);
  free(ascii);
  return string;
}

json_t *vc_json_append(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0)
    return array;
  json_decref(array);
  return NULL;
}

json_t *vc_json_join(json_t *object, json_t *more) {
  bool joined = json_object_update(object, more) == 0;
  json_decref(more);
  if (!joined)
    json_decref(object);
  return joined ? object : NULL;
}

bool vc_print_json(FILE *stream, json_t *document) {
  if (!document)
    return false;
  json_dumpf(document, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  fputc('\n', stream);
  json_decref(document);
  return true;
}
