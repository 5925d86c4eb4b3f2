/* Running the code that a page of the docs shows. */
#ifndef VC_TESTS_PAGE_H
#define VC_TESTS_PAGE_H

#include <stdio.h>
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

enum { PAGE_BYTES = 16384 };

typedef struct {
  char text[PAGE_BYTES];
} snippet;

/* The `index`th block that opens with `fence`. */
static inline snippet block_of(const char *path, const char *fence, int index) {
  char page[PAGE_BYTES];
  get_file(path, page, sizeof page);
  const char *start = page;
  for (int i = 0; i <= index; i++) {
    start = strstr(start, fence);
    assert_non_null(start);
    start += strlen(fence);
  }
  snippet found;
  snprintf(found.text, sizeof found.text, "%.*s", (int)(strstr(start, "```") - start), start);
  return found;
}

static inline void compile_library(const char *source, const char *library) {
  put_file("snippet.c", source, strlen(source));
  assert_status(run_program("/usr/bin/env", "cc", "-Wall", "-Werror", "-shared", "-fPIC", "-I",
                            (VC_SOURCE_DIR "/include"), "snippet.c", "-o", library),
                0);
}

#endif
