#include "base/text_stream.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static ssize_t append(void *self, const char *bytes, size_t count) {
  vc_text_stream *gathered = self;
  size_t length = gathered->length + count;
  if (length >= gathered->capacity) {
    char *text = realloc(gathered->text, 2 * length + 1);
    if (!text)
      return 0;
    gathered->text = text;
    gathered->capacity = 2 * length + 1;
  }
  memcpy(gathered->text + gathered->length, bytes, count);
  gathered->text[length] = '\0';
  gathered->length = length;
  return (ssize_t)count;
}

FILE *vc_text_stream_open(vc_text_stream *gathered) {
  *gathered = (vc_text_stream){0};
  gathered->stream = fopencookie(gathered, "w", (cookie_io_functions_t){.write = append});
  return gathered->stream;
}

char *vc_text_stream_close(vc_text_stream *gathered) {
  if (!gathered->stream)
    return NULL;
  bool whole = !ferror(gathered->stream);
  if (fclose(gathered->stream) == 0 && whole)
    return gathered->text ? gathered->text : strdup("");
  free(gathered->text);
  return NULL;
}
