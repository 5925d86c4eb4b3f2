/* Writing for programs. */
#ifndef VC_BASE_JSON_H
#define VC_BASE_JSON_H

#include <stdbool.h>

#include <jansson.h>

/* A string from text of any origin: if it is not UTF-8, each byte beyond ASCII becomes '?'. */
json_t *vc_json_text(const char *text);

/* Appends `item`. If either is NULL, or memory is short, both are freed and the result is NULL, so
 * that a whole document needs one check. */
json_t *vc_json_append(json_t *array, json_t *item);
/* These add or replace the members of `more`, or one member, with the same care. */
json_t *vc_json_join(json_t *object, json_t *more);
json_t *vc_json_set(json_t *object, const char *key, json_t *value);

/* Prints and frees a document. False if it is NULL. */
bool vc_print_json(FILE *stream, json_t *document);

/* Why Jansson could not read some text. */
const char *vc_json_mistake(const json_error_t *mistake);

#endif
