#include "base/npy.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/common.h"
#include "support/folder.h"

#define HEADER(descr, fortran_order, shape)                                                        \
  "{'descr': '" descr "', 'fortran_order': " #fortran_order ", 'shape': " shape ", }\n"

enum { ROOM = 256 * 1024 };

typedef struct {
  char bytes[256];
  size_t count;
} file_image;

static file_image image_of(int version, const char *header, const char *elements, size_t count) {
  file_image image = {"\x93NUMPY", version == 1 ? 10 : 12};
  image.bytes[6] = (char)version;
  image.bytes[8] = (char)strlen(header);
  char *end = mempcpy(stpcpy(image.bytes + image.count, header), elements, count);
  image.count = (size_t)(end - image.bytes);
  return image;
}

static void *give_room(size_t bytes, void *user) {
  static alignas(16) char room[ROOM];
  assert_true(bytes <= ROOM);
  return room;
}

static void *refuse(size_t bytes, void *calls) {
  ++*(int *)calls;
  return NULL;
}

/* The elements last until the next call. */
static vc_array load(const char *path) {
  vc_array array = {0};
  vc_error error;
  if (!vc_npy_read(path, give_room, NULL, &array, &error))
    fail_msg("%s", error.message);
  return array;
}

static vc_array load_image(file_image image) {
  put_file("a.npy", image.bytes, image.count);
  return load("a.npy");
}

static void assert_refused_without_allocating(const char *path, const char *cause) {
  vc_array array;
  vc_error error;
  int calls = 0;
  assert_false(vc_npy_read(path, refuse, &calls, &array, &error));
  assert_contains(error.message, path);
  assert_contains(error.message, cause);
  assert_int_equal(calls, 0);
}

/* Gives the descriptor to close. */
static int pipe_image(file_image image, char path[32]) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], image.bytes, image.count), image.count);
  close(ends[1]);
  snprintf(path, 32, "/dev/fd/%d", ends[0]);
  return ends[0];
}

static void assert_image_refused(file_image image, const char *cause) {
  put_file("a.npy", image.bytes, image.count);
  assert_refused_without_allocating("a.npy", cause);
  char path[32];
  int descriptor = pipe_image(image, path);
  assert_refused_without_allocating(path, cause);
  close(descriptor);
}

static void every_version_and_byte_order_is_read(void **state) {
  for (int version = 1; version <= 3; version++) {
    vc_array little = load_image(image_of(version, HEADER("<i2", False, "(2,)"), "\1\2\3\4", 4));
    assert_int_equal(little.dtype, VC_I16);
    assert_int_equal(vc_read_int(&little, 1), 0x0403);
    vc_array big = load_image(image_of(version, HEADER(">i2", False, "(2,)"), "\1\2\3\4", 4));
    assert_int_equal(vc_read_int(&big, 1), 0x0304);
  }
}

static void the_parts_of_a_complex_number_are_swapped_separately(void **state) {
  vc_array array = load_image(image_of(1, HEADER(">c8", False, "()"), "\x3F\x80\0\0\xC0\0\0\0", 8));
  assert_int_equal(array.rank, 0);
  assert_memory_equal(array.data, ((float[]){1, -2}), 8);
}

static void fortran_order_keeps_its_layout(void **state) {
  vc_array array = load_image(image_of(1, HEADER("|i1", True, "(2, 3)"), "\0\3\1\4\2\5", 6));
  assert_memory_equal(array.strides, ((int64_t[]){1, 2}), 2 * sizeof(int64_t));
  for (int i = 0; i < 6; i++)
    assert_int_equal(vc_read_int(&array, i), i);
}

static void bools_become_zero_or_one(void **state) {
  vc_array array = load_image(image_of(1, HEADER("|b1", False, "(3,)"), "\0\2\xFF", 3));
  assert_memory_equal(array.data, "\0\1\1", 3);
}

static void a_header_may_be_spelled_in_other_ways(void **state) {
  const char *header = "{\"shape\":(1L,2L),\"fortran_order\":False,\"descr\":\"u1\"}";
  vc_array array = load_image(image_of(1, header, "\7\xFF", 2));
  assert_true(vc_ints_equal(vc_array_shape(&array), VC_INTS(1, 2)));
  assert_int_equal(vc_read_int(&array, 1), 255);
}

static void a_pipe_is_read(void **state) {
  char path[32];
  int descriptor = pipe_image(image_of(1, HEADER("|i1", False, "(3,)"), "abc", 3), path);
  assert_memory_equal(load(path).data, "abc", 3);
  close(descriptor);
}

static void a_file_cut_anywhere_is_refused(void **state) {
  file_image image = image_of(2, HEADER("<f4", False, "(2,)"), "12345678", 8);
  while (image.count-- > 0)
    assert_image_refused(image, "the file is cut off");
}

static void a_bad_header_is_refused_with_the_cause(void **state) {
  static const char *const cases[][2] = {
      {HEADER("<f8", False, "(1000000, 1000000)"), "has 0 of the 8000000000000 bytes"},
      {HEADER("<f8", False, "(4294967296, 4294967296)"), "[4294967296, 4294967296] overflows"},
      {HEADER("<f8", False, "(99999999999999999999,)"), "does not fit in 64 bits"},
      {HEADER("<f8", False, "(-1,)"), "has a negative extent"},
      {HEADER("<f8", False, "(1,1,1,1,1,1,1,1,1,1,1,1,1)"), "more than 12 axes"},
      {HEADER("<f8", False, "(2 3)"), "expected ',' or ')', found '3'"},
      {HEADER("<f8", 0, "()"), "expected True or False"},
      {HEADER("<f8", , "()"), "expected True or False, found ','"},
      {HEADER("<f8", Truth, "()"), "expected True or False, found 'Truth'"},
      {HEADER("<f8", False, "(2.0,)"), "expected an integer"},
      {HEADER("<f8", False, "[2]"), "expected '(', found '['"},
      {HEADER("|O", False, "()"), "the dtype '|O' is not supported"},
      {HEADER("", False, "()"), "the dtype '' is not supported"},
      {"{'descr': [('a', '<i4')]}", "structured dtypes are not supported"},
      {"{'descr': '<f4', 'fortran_order': False}", "the key 'shape' is missing"},
      {"{'dtype': '<f4'}", "unknown key 'dtype'"},
      {"{'descr", "the string has no closing quote"},
      {"", "expected '{'"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++)
    assert_image_refused(image_of(1, cases[i][0], "", 0), cases[i][1]);
}

static void other_files_are_refused(void **state) {
  assert_image_refused((file_image){"1,2,3\n", 6}, "not a .npy file");
  assert_image_refused((file_image){"PK\3\4\0\0", 6}, "such as .npz");
  assert_image_refused(image_of(4, "", "", 0), "format version 4.0 is not supported");
  assert_image_refused((file_image){"\x93NUMPY\2\0\xFF\xFF\xFF\xFF", 12}, "claims 4294967295");
  assert_refused_without_allocating("absent.npy", "No such file");
  assert_refused_without_allocating(".", "Is a directory");
}

static void a_failed_allocation_is_an_error(void **state) {
  load_image(image_of(1, HEADER("|i1", False, "(3,)"), "abc", 3));
  vc_array array;
  vc_error error;
  assert_false(vc_npy_read("a.npy", refuse, &(int){0}, &array, &error));
  assert_int_equal(error.kind, VC_ERROR_RESOURCE);
  assert_string_equal(error.message, "a.npy: out of memory for 3 bytes");
}

static void the_bytes_written_are_numpys(void **state) {
  vc_array array;
  vc_array_init(&array, "abc", VC_I8, VC_INTS(3));
  vc_error error;
  assert_true(vc_npy_write("a.npy", &array, &error));
  char expected[256] = "\x93NUMPY\1\0\x76\0";
  snprintf(expected + 10, sizeof expected - 10, "%-117s\nabc",
           "{'descr': '|i1', 'fortran_order': False, 'shape': (3,), }");
  char actual[256];
  assert_int_equal(get_file("a.npy", actual, sizeof actual), 131);
  assert_memory_equal(actual, expected, 131);
}

static void assert_comes_back(const vc_array *array) {
  vc_error error;
  assert_true(vc_npy_write("a.npy", array, &error));
  vc_array loaded = load("a.npy");
  assert_int_equal(loaded.dtype, array->dtype);
  assert_true(vc_ints_equal(vc_array_shape(&loaded), vc_array_shape(array)));
  for (int64_t i = 0; i < vc_array_count(array); i++)
    assert_memory_equal(vc_array_at(&loaded, i), vc_array_at(array, i),
                        vc_dtype_size(loaded.dtype));
}

static void every_dtype_of_numpy_comes_back(void **state) {
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_C128; dtype++) {
    double room[6];
    vc_array array;
    vc_array_init(&array, room, dtype, VC_INTS(3));
    for (int i = 0; i < 3; i++)
      vc_write_int(&array, i, i - 1);
    if (dtype != VC_BF16) {
      assert_comes_back(&array);
      continue;
    }
    vc_error error;
    assert_false(vc_npy_write("a.npy", &array, &error));
    assert_string_equal(error.message, "a.npy: NumPy has no dtype bf16");
  }
}

static void any_layout_comes_back(void **state) {
  static int32_t numbers[15000];
  for (int i = 0; i < VC_LENGTH(numbers); i++)
    numbers[i] = i;
  const vc_array arrays[] = {
      {numbers + 5, VC_I32, 0, {0}, {0}},
      {NULL, VC_I32, 2, {3, 0}, {1, 7}},
      {numbers + 14999, VC_I32, 1, {15000}, {-1}},
      {numbers, VC_I32, 2, {5000, 3}, {1, 5000}},
      {numbers, VC_I32, 3, {2, 3, 5000}, {0, 1, 3}},
  };
  for (int i = 0; i < VC_LENGTH(arrays); i++)
    assert_comes_back(&arrays[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(every_version_and_byte_order_is_read),
      folder_test(the_parts_of_a_complex_number_are_swapped_separately),
      folder_test(fortran_order_keeps_its_layout),
      folder_test(bools_become_zero_or_one),
      folder_test(a_header_may_be_spelled_in_other_ways),
      folder_test(a_pipe_is_read),
      folder_test(a_file_cut_anywhere_is_refused),
      folder_test(a_bad_header_is_refused_with_the_cause),
      folder_test(other_files_are_refused),
      folder_test(a_failed_allocation_is_an_error),
      folder_test(the_bytes_written_are_numpys),
      folder_test(every_dtype_of_numpy_comes_back),
      folder_test(any_layout_comes_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
