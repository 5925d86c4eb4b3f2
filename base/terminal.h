/* Writing for people. A terminal gets colour unless NO_COLOR is set; a pipe gets none. */
#ifndef VC_BASE_TERMINAL_H
#define VC_BASE_TERMINAL_H

#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

typedef struct {
  FILE *stream;
  bool interactive;
  bool colour;
  bool markup; /* the text goes into XML or HTML, so what is special there becomes an entity */
} vc_terminal;

vc_terminal vc_terminal_on(FILE *stream);

typedef enum { VC_PLAIN, VC_BOLD, VC_DIM, VC_RED, VC_GREEN, VC_YELLOW } vc_ink;

/* Control characters, and bytes that are not UTF-8, are shown as escapes, so that a plugin's text
 * cannot steer the terminal or forge a line. Only a line break that ends `format` is written as
 * one. */
void vc_show(const vc_terminal *terminal, vc_ink ink, const char *format, ...) VC_PRINTF(3, 4);
void vc_end_line(const vc_terminal *terminal);

/* Text of any length, such as a script. It keeps its line breaks and tabs, and is otherwise made
 * safe in the same way. A zero byte must follow it. */
void vc_show_block(const vc_terminal *terminal, const char *text, size_t length);

/* Begins an indented row of a two-column list. */
void vc_show_label(const vc_terminal *terminal, const char *label);
/* The same, and then plain text as for vc_show. */
void vc_show_row(const vc_terminal *terminal, const char *label, const char *format, ...)
    VC_PRINTF(3, 4);

/* `words` ends in NULL, and `last` follows them. */
void vc_show_command(const vc_terminal *terminal, const char *const *words, const char *last);

/* 1,234,567 */
vc_spelling vc_spell_count(int64_t count);

#endif
