/* Tests that make files. */
#ifndef VC_TESTS_FOLDER_H
#define VC_TESTS_FOLDER_H

#include "support/testing.h"

/* A test that runs in an empty working directory, which is removed afterwards. */
#define folder_test(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
int enter_folder(void **state);
int leave_folder(void **state);

void put_file(const char *path, const void *bytes, size_t count);
/* Writes a configuration that takes the first so many cases of a subject in each dtype, which are
 * those of `positions`. Gives its path. */
const char *first_cases(const char *subject, int count);
/* Gives the number of bytes, and puts a zero after them. They must fit. */
size_t get_file(const char *path, char *buffer, size_t capacity);

#endif
