#include "support/folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int enter_folder(void **state) {
  char *folder = strdup(VC_BINARY_DIR "/scratch-XXXXXX");
  *state = folder;
  return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  return remove(path);
}

int leave_folder(void **state) {
  bool removed = chdir("..") == 0 && nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0;
  free(*state);
  return removed ? 0 : -1;
}

void put_file(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "wb");
  assert_true(file && fwrite(bytes, 1, count, file) == count);
  assert_true(file && fclose(file) == 0);
}

size_t get_file(const char *path, char *buffer, size_t capacity) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  if (!file)
    return 0;
  size_t count = fread(buffer, 1, capacity, file);
  fclose(file);
  assert_true(count < capacity);
  buffer[count] = '\0';
  return count;
}

const char *first_cases(const char *subject, int count) {
  char text[256];
  int length = snprintf(text, sizeof text,
                        "{'%s': {'selection': {'default': "
                        "{'permutes': ['dtype'], 'maximum': %d, 'num_errorifs': 0}}}}",
                        subject, count);
  put_file("first.json", text, (size_t)length);
  return "first.json";
}
