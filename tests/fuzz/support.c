#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vmapcheck/context.h>

#include "base/json.h"
#include "fuzz/fuzz.h"

char *split_off_part(char *text) {
  static const char divider[] = "\n---\n";
  char *found = strstr(text, divider);
  if (!found)
    return text + strlen(text);
  *found = '\0';
  return found + strlen(divider);
}

const char *file_holding(const char *bytes, size_t size) {
  static int file;
  static char path[32];
  if (!*path) {
    file = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  }
  REQUIRE(pwrite(file, bytes, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
  return path;
}

static vc_ctx *context;

/* What the context has leaked shows only once that is gone. */
static void destroy_context(void) { vc_ctx_destroy(context); }

vc_ctx *shared_context(void) {
  if (!context) {
    context = vc_ctx_create();
    REQUIRE(context && atexit(destroy_context) == 0);
  }
  REQUIRE(!vc_failed(context));
  return context;
}

FILE *start_capture(capture *output) {
  output->stream = open_memstream(&output->text, &output->size);
  REQUIRE(output->stream);
  return output->stream;
}

char *end_capture(capture *output) {
  REQUIRE(fclose(output->stream) == 0);
  return output->text;
}

void violated(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fputs("VIOLATED ", stderr);
  vfprintf(stderr, format, values);
  fputs("\n", stderr);
  va_end(values);
  abort();
}

void require_same_text(const char *first, const char *second) {
  if (strcmp(first, second) != 0)
    violated("these differ:\n%s\n%s", first, second);
}

bool accepted(bool succeeded, const vc_error *error) {
  if (!succeeded && (error->kind == VC_OK || !*error->message ||
                     (error->kind == VC_ERROR_RESOURCE && strstr(error->message, "out of memory"))))
    violated("an error of kind %d says '%s'", error->kind, error->message);
  return succeeded;
}

void require_printable(capture *output) {
  char *text = end_capture(output);
  for (size_t i = 0; i < output->size; i++)
    if ((unsigned char)text[i] < ' ' && text[i] != '\n' && text[i] != '\t')
      violated("byte %zu is a control character:\n%s", i, text);
  json_t *only_from_utf8 = json_string(text);
  if (!only_from_utf8)
    violated("this is not UTF-8:\n%s", text);
  json_decref(only_from_utf8);
  free(text);
}

char *require_json(json_t *document) {
  capture output;
  REQUIRE(vc_print_json(start_capture(&output), document));
  return end_capture(&output);
}
