/* Tensors in .npy files. The format itself is tested in base/. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/folder.h"

static void put_npy(const char *header, const char *data, size_t data_size) {
  char file[256] = "\x93NUMPY\x01\x00\x76";
  snprintf(file + 10, sizeof file - 10, "%-117s\n", header);
  memcpy(file + 128, data, data_size);
  put_file("x.npy", file, 128 + data_size);
}

static void every_dtype_and_layout_survives_a_round_trip(void **state) {
  vc_ctx *c = vc_ctx_create();
  for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++) {
    vc_tensor *x = random_tensor(c, dtype, VC_INTS(3, 5), 1);
    vc_tensor *layouts[] = {x,
                            vc_transpose(c, x, 0, 1),
                            vc_slice(c, x, 1, 1, 5, 2),
                            vc_expand(c, x, VC_INTS(2, 3, 5)),
                            vc_slice(c, x, 0, 0, 0, 1),
                            random_tensor(c, dtype, VC_NO_INTS, 2),
                            NULL};
    for (int i = 0; layouts[i]; i++) {
      vc_save_npy(c, "x.npy", layouts[i]);
      assert_close(c, vc_load_npy(c, "x.npy"), layouts[i], 0);
    }
  }
  vc_ctx_destroy(c);
}

static void big_endian_fortran_data_is_fit_for_ops(void **state) {
  vc_ctx *c = vc_ctx_create();
  put_npy("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 2), }",
          "\0\0\0\1\0\0\0\2\0\0\0\3\0\0\1\0", 16);
  assert_tensor(c, vc_neg(c, vc_load_npy(c, "x.npy")), VC_I32, VC_INTS(2, 2),
                VALUES(-1, -3, -2, -256));
  vc_ctx_destroy(c);
}

static void a_file_that_cannot_be_a_tensor_is_named(void **state) {
  static const char *const headers[] = {
      "{'descr': '<u2', 'fortran_order': False, 'shape': (2,), }",
      "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", /* cut off */
      "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }",
  };
  vc_ctx *c = vc_ctx_create();
  for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
    put_npy(headers[i], "\0\0\0\0", 4);
    vc_load_npy(c, "x.npy");
    assert_contains(vc_take_error(c).message, "x.npy");
  }
  vc_load_npy(c, "absent.npy");
  assert_error(c, VC_ERROR_RESOURCE, "absent.npy");
  vc_load_npy(c, NULL);
  assert_error(c, VC_ERROR_ARGUMENT, "NULL");
  vc_ctx_destroy(c);
}

static void nothing_is_saved_after_an_error(void **state) {
  vc_ctx *c = vc_ctx_create();
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_save_npy(c, "absent/x.npy", x);
  vc_save_npy(c, "x.npy", x);
  assert_error(c, VC_ERROR_RESOURCE, "absent/x.npy");
  assert_int_not_equal(access("x.npy", F_OK), 0);
  vc_ctx_destroy(c);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(every_dtype_and_layout_survives_a_round_trip),
      folder_test(big_endian_fortran_data_is_fit_for_ops),
      folder_test(a_file_that_cannot_be_a_tensor_is_named),
      folder_test(nothing_is_saved_after_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
