/* Debian compiles Jansson's archive for programs, so its reader can reach `stdin` only within the
 * module that it is linked into. The linker's --wrap gives it this copy. */
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern FILE *__real_stdin;
__attribute__((visibility("hidden"))) FILE *__wrap_stdin;

__attribute__((constructor)) static void copy_standard_input(void) { __wrap_stdin = __real_stdin; }
/* NOLINTEND(bugprone-reserved-identifier) */
