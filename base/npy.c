/* A file is a magic string, a version, the header's length, the header and the elements. */
#include "base/npy.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/common.h"
#include "base/error.h"
#include "base/npy_header.h"
#include "base/output_file.h"

static const char magic[] = "\x93NUMPY";

enum {
  MAGIC_BYTES = sizeof magic - 1,
  VERSION_1_PREFIX_BYTES = MAGIC_BYTES + 2 + 2,
  LONGEST_HEADER = 1 << 20,
  HEADER_ALIGNMENT = 64,
  CHUNK_BYTES = 16 * 1024,
};

typedef struct {
  const char *path;
  FILE *stream;
  vc_error *error;
} input;

static bool cannot_read(const input *in) {
  return vc_error_set(in->error, VC_ERROR_RESOURCE, "%s: cannot read: %s", in->path,
                      strerror(errno));
}

static bool cut_off(const input *in, const char *part, size_t found, size_t wanted) {
  return vc_error_set(in->error, VC_ERROR_DATA,
                      "%s: the file is cut off: it has %zu of the %zu bytes of %s", in->path, found,
                      wanted, part);
}

static bool ran_short(const input *in, const char *part, size_t found, size_t wanted) {
  if (ferror(in->stream))
    cannot_read(in);
  else
    cut_off(in, part, found, wanted);
  return false;
}

static bool read_exactly(const input *in, const char *part, void *bytes, size_t count) {
  size_t found = count ? fread(bytes, 1, count, in->stream) : 0;
  return found == count || ran_short(in, part, found, count);
}

static bool out_of_memory(const input *in, size_t bytes) {
  return vc_error_set(in->error, VC_ERROR_RESOURCE, "%s: out of memory for %zu bytes", in->path,
                      bytes);
}

static bool fits_the_machine(const input *in, size_t bytes) {
  size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  return bytes <= memory ||
         vc_error_set(
             in->error, VC_ERROR_RESOURCE,
             "%s: the header claims %zu bytes; the limit is this machine's memory, %zu MiB",
             in->path, bytes, memory >> 20);
}

/* Memory grows only as bytes arrive, so a false `count` costs nothing. The result ends in a zero
 * byte and is the caller's to free; NULL after an error. */
static char *read_growing(const input *in, const char *part, size_t count) {
  char *bytes = NULL;
  size_t found = 0;
  for (size_t capacity = CHUNK_BYTES;; capacity *= 2) {
    capacity = capacity < count ? capacity : count;
    char *grown = realloc(bytes, capacity + 1);
    if (!grown) {
      out_of_memory(in, count);
      break;
    }
    bytes = grown;
    found += fread(bytes + found, 1, capacity - found, in->stream);
    bytes[found] = '\0';
    if (found == count)
      return bytes;
    if (found < capacity) {
      ran_short(in, part, found, count);
      break;
    }
    if (!fits_the_machine(in, count))
      break;
  }
  free(bytes);
  return NULL;
}

static bool read_magic(const input *in) {
  char start[MAGIC_BYTES] = {0};
  size_t found = fread(start, 1, sizeof start, in->stream);
  if (memcmp(start, magic, found) == 0)
    return found == sizeof start || ran_short(in, "its magic string", found, sizeof start);
  bool is_zip = start[0] == 'P' && start[1] == 'K';
  vc_error_set(in->error, VC_ERROR_DATA, "%s: not a .npy file%s", in->path,
               is_zip ? " but a zip archive, such as .npz; unzip it first" : "");
  return false;
}

static bool read_header_length(const input *in, size_t *length) {
  unsigned char version[2] = {0};
  if (!read_exactly(in, "its version", version, sizeof version))
    return false;
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    return vc_error_set(in->error, VC_ERROR_DATA,
                        "%s: format version %d.%d is not supported; 1.0, 2.0 and 3.0 are", in->path,
                        version[0], version[1]);
  unsigned char little_endian[4] = {0};
  if (!read_exactly(in, "its header's length", little_endian, version[0] == 1 ? 2 : 4))
    return false;
  *length = 0;
  for (int i = VC_LENGTH(little_endian) - 1; i >= 0; i--)
    *length = *length << 8 | little_endian[i];
  return *length <= LONGEST_HEADER ||
         vc_error_set(in->error, VC_ERROR_DATA, "%s: the header claims %zu bytes; the limit is %d",
                      in->path, *length, LONGEST_HEADER);
}

static bool read_header(const input *in, vc_npy_header *header) {
  size_t length = 0;
  if (!read_magic(in) || !read_header_length(in, &length))
    return false;
  char *text = read_growing(in, "its header", length);
  if (!text)
    return false;
  bool parsed = vc_npy_parse_header(text, header, in->error);
  free(text);
  if (parsed)
    return true;
  vc_error_kind kind = in->error->kind == VC_ERROR_RESOURCE ? VC_ERROR_RESOURCE : VC_ERROR_DATA;
  return vc_error_set(in->error, kind, "%s: in the header, %s", in->path, in->error->message);
}

/* Asks for memory only once the elements are known to be there. */
static bool read_elements(const input *in, size_t bytes, vc_npy_allocator *allocate, void *user,
                          void **data) {
  static const char part[] = "its elements";
  struct stat file;
  char *piped = NULL;
  if (fstat(fileno(in->stream), &file) == 0 && S_ISREG(file.st_mode)) {
    size_t left = (size_t)vc_larger(file.st_size - ftello(in->stream), 0);
    if (left < bytes)
      return cut_off(in, part, left, bytes);
  } else if (!(piped = read_growing(in, part, bytes))) {
    return false;
  }

  *data = allocate(bytes, user);
  bool whole = *data || out_of_memory(in, bytes);
  if (*data && piped)
    memcpy(*data, piped, bytes);
  else if (*data)
    whole = read_exactly(in, part, *data, bytes);
  free(piped);
  return whole;
}

static void reverse_each(unsigned char *bytes, size_t count, size_t width) {
  for (size_t start = 0; start < count; start += width)
    for (size_t low = start, high = start + width - 1; low < high; low++, high--) {
      unsigned char byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
}

static void make_native(const vc_npy_header *header, unsigned char *bytes, size_t count) {
  if (header->swapped)
    reverse_each(bytes, count, vc_dtype_size(vc_dtype_table[header->dtype].part));
  if (header->dtype == VC_BOOL) /* NumPy takes any byte but zero as true */
    for (size_t i = 0; i < count; i++)
      bytes[i] = bytes[i] != 0;
}

static bool read_array(const input *in, vc_npy_allocator *allocate, void *user, vc_array *array) {
  vc_npy_header header = {0};
  if (!read_header(in, &header))
    return false;
  int64_t count = vc_array_init(array, NULL, header.dtype, (vc_ints){header.shape, header.rank});
  if (header.fortran_order)
    for (int axis = 0; axis < header.rank; axis++)
      array->strides[axis] = axis ? array->strides[axis - 1] * header.shape[axis - 1] : 1;
  size_t bytes = (size_t)count * vc_dtype_size(header.dtype);
  if (!read_elements(in, bytes, allocate, user, &array->data))
    return false;
  make_native(&header, array->data, bytes);
  return true;
}

bool vc_npy_read(const char *path, vc_npy_allocator *allocate, void *user, vc_array *array,
                 vc_error *error) {
  input in = {path, fopen(path, "rbe"), error};
  if (!in.stream)
    return cannot_read(&in);
  bool whole = read_array(&in, allocate, user, array);
  fclose(in.stream);
  return whole;
}

/* Writes in row-major order. Other layouts go through a buffer, as many slices at a time as fit. */
static void write_elements(FILE *stream, const vc_array *array, void *buffer) {
  int64_t size = vc_dtype_table[array->dtype].size;
  int64_t count = vc_array_count(array);
  if (count == 0)
    return;
  if (vc_array_is_row_major(array)) {
    fwrite(array->data, (size_t)size, (size_t)count, stream);
    return;
  }
  int64_t extent = array->shape[0];
  int64_t slices_that_fit = CHUNK_BYTES / (count / extent * size);
  for (int64_t first = 0; first < extent && !ferror(stream);
       first += vc_larger(slices_that_fit, 1)) {
    vc_array part = *array;
    part.data = vc_array_offset(array, first * array->strides[0]);
    if (slices_that_fit == 0) {
      vc_array_remove_axis(&part, 0);
      write_elements(stream, &part, buffer);
      continue;
    }
    part.shape[0] = vc_smaller(slices_that_fit, extent - first);
    vc_array packed;
    int64_t packed_count = vc_array_init(&packed, buffer, part.dtype, vc_array_shape(&part));
    vc_array_copy(&packed, &part);
    fwrite(buffer, (size_t)size, (size_t)packed_count, stream);
  }
}

typedef struct {
  const vc_array *array;
  char header[512]; /* ample for VC_MAX_RANK extents of 19 digits */
} output;

static void write_array(FILE *stream, void *user) {
  const output *out = user;
  /* Spaces and a newline pad the header, so that the elements are aligned. */
  int64_t unpadded = VERSION_1_PREFIX_BYTES + (int64_t)strlen(out->header) + 1;
  int length =
      (int)vc_divide_up(unpadded, HEADER_ALIGNMENT) * HEADER_ALIGNMENT - VERSION_1_PREFIX_BYTES;
  fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xFF, length >> 8, length - 1,
          out->header);
  alignas(max_align_t) char buffer[CHUNK_BYTES];
  write_elements(stream, out->array, buffer);
}

bool vc_npy_write(const char *path, const vc_array *array, vc_error *error) {
  output out = {.array = array};
  vc_writer header = VC_WRITER(out.header);
  if (!vc_npy_put_header(&header, array->dtype, vc_array_shape(array)))
    return vc_error_set(error, VC_ERROR_ARGUMENT, "%s: NumPy has no dtype %s", path,
                        vc_dtype_name(array->dtype));
  return vc_write_file(path, write_array, &out, error);
}
