/* Arrays, and the decoding of text. */
#include <iconv.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/npy.h"
#include "fuzz/fuzz.h"

typedef struct {
  size_t file_size;
  void *memory;
} elements;

static void *allocate(size_t bytes, void *user) {
  elements *held = user;
  REQUIRE(bytes <= held->file_size && !held->memory);
  return held->memory = malloc(bytes + (bytes == 0));
}

static void require_header_reads_back(const vc_array *array) {
  vc_phrase spelled = vc_npy_spell_header(array->dtype, vc_array_shape(array));
  vc_array header = {0};
  bool is_swapped = true;
  vc_error error;
  REQUIRE(vc_npy_parse_header(spelled.text, &header, &is_swapped, &error));
  REQUIRE(header.dtype == array->dtype && !is_swapped && vc_array_is_row_major(&header));
  REQUIRE(vc_ints_equal(vc_array_shape(&header), vc_array_shape(array)));
}

/* The copy visits every element by the array's strides. */
static void require_readable_elements(const vc_array *array) {
  vc_array copy;
  size_t count = (size_t)vc_array_init(&copy, NULL, array->dtype, vc_array_shape(array));
  unsigned char *bytes = copy.data = malloc(count * vc_dtype_size(array->dtype) + 1);
  vc_array_copy(&copy, array);
  for (size_t i = 0; array->dtype == VC_BOOL && i < count; i++)
    REQUIRE(bytes[i] <= 1);
  free(bytes);
}

void fuzz_npy(fuzz_input input) {
  elements held = {input.size, NULL};
  vc_array array;
  vc_error error = {0};
  const char *path = file_holding(input.bytes, input.size);
  if (accepted(vc_npy_read(path, allocate, &held, &array, &error), &error)) {
    require_header_reads_back(&array);
    require_readable_elements(&array);
  }
  free(held.memory);
}

/* Text that was decoded must be what the C library makes of the bytes, in either order. */
static bool decodes_to(fuzz_input input, const char *encoding, const char *text) {
  size_t room = 2 * input.size;
  char *decoded = calloc(room + 1, 1), *out = decoded, *in = (char *)input.bytes;
  iconv_t converter = iconv_open("UTF-8", encoding);
  bool same =
      decoded && iconv(converter, &in, &input.size, &out, &room) == 0 && strcmp(decoded, text) == 0;
  iconv_close(converter);
  free(decoded);
  return same;
}

static void require_trimmed_lines(vc_text_file *file) {
  int previous = 0;
  for (const char *line; (line = vc_next_line(file)); previous = file->line_number) {
    REQUIRE(*line && !strpbrk(line, "\r\n") && file->line_number > previous);
    REQUIRE(!vc_blank_length(line) && !vc_blank_length(line + strlen(line) - 1));
  }
}

void fuzz_text_file(fuzz_input input) {
  vc_text_file file;
  vc_error error = {0};
  if (accepted(vc_text_file_read(&file, file_holding(input.bytes, input.size), &error), &error)) {
    bool is_unchanged = strlen(file.text) == input.size && strcmp(file.text, input.text) == 0;
    REQUIRE(is_unchanged || decodes_to(input, "UTF-16LE", file.text) ||
            decodes_to(input, "UTF-16BE", file.text) || decodes_to(input, "UTF-32LE", file.text) ||
            decodes_to(input, "UTF-32BE", file.text));
    require_trimmed_lines(&file);
  }
  vc_text_file_free(&file);
}
