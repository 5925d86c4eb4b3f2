/* The members of the JSON objects in a results file. */
#ifndef VC_VERIFY_RESULTS_STORED_FIELDS_H
#define VC_VERIFY_RESULTS_STORED_FIELDS_H

#include <vmapcheck/array.h>

#include "base/arena.h"
#include "base/json.h"
#include "base/text_file.h"
#include "verify/case/verdict.h"

/* A string from which the very bytes can be had again, UTF-8 or not; NULL for NULL. */
json_t *vc_exact_text(const char *text);
/* The same, but NULL for the empty string too, so that json_pack's `o*` leaves it out. */
json_t *vc_text_if_any(const char *text);

/* The first mistake is kept, and what is read after it is harmless, so one check at the end will
 * do. */
typedef struct {
  const vc_text_file *file;
  vc_error *error;
  vc_arena *memory; /* for what is kept */
  bool failed;
} vc_reading;

/* Blames the file's current line. Both return false. */
bool vc_refuse(vc_reading *reading, const char *format, ...) VC_PRINTF(2, 3);
bool vc_lack_memory(vc_reading *reading);

/* Zeroed, and NULL if memory is short. */
void *vc_keep_room(vc_reading *reading, size_t count, size_t item_size);

/* A member that is absent counts as 0, false, empty or NULL. One of another type is a mistake. */
json_t *vc_member(vc_reading *reading, const json_t *object, const char *key, json_type type);
bool vc_flag_at(vc_reading *reading, const json_t *object, const char *key);
int64_t vc_count_at(vc_reading *reading, const json_t *object, const char *key, int64_t most);
double vc_amount_at(vc_reading *reading, const json_t *object, const char *key);
/* An array of at most `most` strings. */
json_t *vc_strings_at(vc_reading *reading, const json_t *object, const char *key, size_t most);

/* These must be there. After a mistake they give `least` and "". */
int64_t vc_number_at(vc_reading *reading, const json_t *object, const char *key, int64_t least,
                     int64_t most);
const char *vc_word_at(vc_reading *reading, const json_t *object, const char *key);

/* The reverse of vc_exact_text. The first cuts what does not fit, and gives "" for NULL. */
void vc_copy_text(const json_t *string, char *buffer, size_t capacity);
const char *vc_keep_text(vc_reading *reading, const json_t *string);
#define VC_READ_TEXT(reading, object, key, buffer)                                                 \
  vc_copy_text(vc_member(reading, object, key, JSON_STRING), buffer, sizeof(buffer))

/* A set as the list of its names, or NULL if memory is short. */
json_t *vc_dtypes_json(vc_dtypes dtypes);
json_t *vc_dimensions_json(unsigned dimensions);
json_t *vc_kinds_json(vc_kinds kinds);
/* The same for the numbers of its bits. */
json_t *vc_sources_json(uint64_t sources);
/* The reverses. Names that are not known are passed over. */
vc_kinds vc_kinds_at(vc_reading *reading, const json_t *object, const char *key);
uint64_t vc_sources_at(vc_reading *reading, const json_t *object, const char *key);
unsigned vc_dimensions_at(vc_reading *reading, const json_t *object, const char *key);

#endif
