/* A file is a magic string, a version, the header's length, the header and the elements. */
#include "base/npy.h"

#include <endian.h>
#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/common.h"
#include "base/error.h"
#include "base/output_file.h"

static const char magic[] = "\x93NUMPY";

enum {
  MAGIC_BYTES = sizeof magic - 1,
  VERSION_1_PREFIX_BYTES = MAGIC_BYTES + 2 + 2,
  LONGEST_HEADER = 1 << 20,
  HEADER_ALIGNMENT = 64,
  CHUNK_BYTES = 16 * 1024,
};

/* The errors of reading are given the path by vc_npy_read. */

static bool cannot_read(vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "cannot read: %s", strerror(errno));
}

static bool out_of_memory(size_t bytes, vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "out of memory for %zu bytes", bytes);
}

static bool has_all(FILE *stream, const char *part, size_t found, size_t wanted, vc_error *error) {
  if (ferror(stream))
    return cannot_read(error);
  return found >= wanted || vc_error_set(error, VC_ERROR_DATA,
                                         "the file is cut off: it has %zu of the %zu bytes of %s",
                                         found, wanted, part);
}

static bool read_exactly(FILE *stream, const char *part, void *bytes, size_t count,
                         vc_error *error) {
  return has_all(stream, part, fread(bytes, 1, count, stream), count, error);
}

static bool read_header_length(FILE *stream, size_t *length, vc_error *error) {
  unsigned char start[MAGIC_BYTES + 2] = {0};
  size_t found = fread(start, 1, sizeof start, stream);
  if (memcmp(start, magic, found < MAGIC_BYTES ? found : MAGIC_BYTES) != 0)
    return vc_error_set(
        error, VC_ERROR_DATA, "not a .npy file%s",
        memcmp(start, "PK", 2) == 0 ? " but a zip archive, such as .npz; unzip it first" : "");
  if (!has_all(stream, "its magic string and version", found, sizeof start, error))
    return false;
  int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
  if (major < 1 || major > 3 || minor != 0)
    return vc_error_set(error, VC_ERROR_DATA,
                        "format version %d.%d is not supported; 1.0, 2.0 and 3.0 are", major,
                        minor);
  uint32_t little_endian = 0;
  if (!read_exactly(stream, "its header's length", &little_endian, major == 1 ? 2 : 4, error))
    return false;
  *length = le32toh(little_endian);
  return *length <= LONGEST_HEADER ||
         vc_error_set(error, VC_ERROR_DATA, "the header claims %zu bytes; the limit is %d", *length,
                      LONGEST_HEADER);
}

static bool read_header(FILE *stream, vc_array *array, bool *is_swapped, vc_error *error) {
  size_t length = 0;
  if (!read_header_length(stream, &length, error))
    return false;
  char *text = calloc(length + 1, 1);
  bool was_read =
      text ? read_exactly(stream, "its header", text, length, error) : out_of_memory(length, error);
  if (was_read && !vc_npy_parse_header(text, array, is_swapped, error))
    was_read = vc_error_set(error, error->kind == VC_ERROR_RESOURCE ? error->kind : VC_ERROR_DATA,
                            "in the header, %s", error->message);
  free(text);
  return was_read;
}

/* A pipe's length shows only by reading it, into `*piped`. Pages cost nothing until they are
 * written, and of a claim that cannot be met only enough is read to tell a pipe that is cut off. */
static bool has_elements(FILE *stream, size_t bytes, char **piped, vc_error *error) {
  struct stat file;
  if (fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode))
    return has_all(stream, "its elements", (size_t)vc_larger(file.st_size - ftello(stream), 0),
                   bytes, error);
  size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  size_t room = bytes <= memory ? bytes : CHUNK_BYTES;
  if (!(*piped = malloc(room + 1)))
    return out_of_memory(bytes, error);
  size_t found = fread(*piped, 1, room, stream);
  if (found == room && room < bytes)
    return vc_error_set(error, VC_ERROR_RESOURCE,
                        "the header claims %zu bytes; the limit is this machine's memory, %zu MiB",
                        bytes, memory >> 20);
  return has_all(stream, "its elements", found, bytes, error);
}

static void reverse_each(unsigned char *bytes, size_t count, size_t width) {
  for (size_t start = 0; start < count; start += width)
    for (size_t low = start, high = start + width - 1; low < high; low++, high--) {
      unsigned char byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
}

/* The caller frees `*piped` either way. */
static bool read_array(FILE *stream, vc_npy_allocator *allocate, void *user, vc_array *array,
                       char **piped, vc_error *error) {
  bool is_swapped = false;
  if (!read_header(stream, array, &is_swapped, error))
    return false;
  size_t count = (size_t)vc_array_count(array) * vc_dtype_size(array->dtype);
  if (!has_elements(stream, count, piped, error))
    return false;
  unsigned char *bytes = array->data = allocate(count, user);
  if (!bytes)
    return out_of_memory(count, error);
  if (*piped)
    memcpy(bytes, *piped, count);
  else if (!read_exactly(stream, "its elements", bytes, count, error))
    return false;
  if (is_swapped)
    reverse_each(bytes, count, vc_dtype_size(vc_dtype_table[array->dtype].part));
  for (size_t i = 0; array->dtype == VC_BOOL && i < count; i++)
    bytes[i] = bytes[i] != 0; /* NumPy takes any byte but zero as true */
  return true;
}

bool vc_npy_read(const char *path, vc_npy_allocator *allocate, void *user, vc_array *array,
                 vc_error *error) {
  FILE *stream = fopen(path, "rbe");
  char *piped = NULL;
  bool whole =
      stream ? read_array(stream, allocate, user, array, &piped, error) : cannot_read(error);
  free(piped);
  if (stream)
    fclose(stream);
  return whole || vc_error_set(error, error->kind, "%s: %s", path, error->message);
}

/* Writes in row-major order. Any other layout is halved until it fits in the buffer. */
static void write_elements(FILE *stream, vc_array array, void *buffer) {
  vc_array packed;
  size_t bytes = (size_t)vc_array_init(&packed, buffer, array.dtype, vc_array_shape(&array)) *
                 vc_dtype_size(array.dtype);
  if (bytes == 0 || ferror(stream))
    return;
  if (vc_array_is_row_major(&array)) {
    fwrite(array.data, 1, bytes, stream);
  } else if (bytes <= CHUNK_BYTES) {
    vc_array_copy(&packed, &array);
    fwrite(buffer, 1, bytes, stream);
  } else {
    while (array.shape[0] == 1)
      vc_array_remove_axis(&array, 0);
    vc_array rest = array;
    array.shape[0] /= 2;
    rest.shape[0] -= array.shape[0];
    rest.data = vc_array_offset(&array, array.shape[0] * array.strides[0]);
    write_elements(stream, array, buffer);
    write_elements(stream, rest, buffer);
  }
}

static void write_array(FILE *stream, void *user) {
  const vc_array *array = user;
  vc_phrase header = vc_npy_spell_header(array->dtype, vc_array_shape(array));
  /* Spaces and a newline pad the header, so that the elements are aligned. */
  int64_t unpadded = VERSION_1_PREFIX_BYTES + (int64_t)strlen(header.text) + 1;
  int length =
      (int)vc_divide_up(unpadded, HEADER_ALIGNMENT) * HEADER_ALIGNMENT - VERSION_1_PREFIX_BYTES;
  fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xFF, length >> 8, length - 1,
          header.text);
  alignas(max_align_t) char buffer[CHUNK_BYTES];
  write_elements(stream, *array, buffer);
}

bool vc_npy_write(const char *path, const vc_array *array, vc_error *error) {
  if (array->dtype == VC_BF16)
    return vc_error_set(error, VC_ERROR_ARGUMENT, "%s: NumPy has no dtype bf16", path);
  return vc_write_file(path, write_array, (void *)array, error);
}
