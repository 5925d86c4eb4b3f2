#include "base/json.h"

#include <assert.h>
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

json_t *vc_json_set(json_t *object, const char *key, json_t *value) {
  if (json_object_set_new(object, key, value) == 0)
    return object;
  json_decref(object);
  return NULL;
}

const char *vc_json_mistake(const json_error_t *mistake) {
  static_assert(JSON_PARSER_MAX_DEPTH == 2048, "the message names the limit");
  return json_error_code(mistake) == json_error_stack_overflow ? "values nest more than 2048 deep"
                                                               : mistake->text;
}

bool vc_print_json(FILE *stream, json_t *document) {
  if (!document)
    return false;
  json_dumpf(document, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  fputc('\n', stream);
  json_decref(document);
  return true;
}
