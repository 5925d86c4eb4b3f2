/* Text in quotes, in either syntax of literal.h. */
#ifndef VC_BASE_QUOTED_H
#define VC_BASE_QUOTED_H

#include <stdio.h>

#include "base/arena.h"
#include "base/scanner.h"
#include "base/text.h"

bool vc_quoted_is_next(vc_scanner *scanner);
/* Just past the quoted text that begins at `start`; NULL if it is not closed. */
const char *vc_quoted_end(const char *start, bool is_python);
/* Reads the quoted text that comes next. Its value is the arena's, and a zero byte follows it. */
bool vc_scan_quoted(vc_scanner *scanner, vc_arena *arena, vc_substring *value);

/* For a schema: in double quotes, and all in ASCII. */
void vc_put_quoted(vc_writer *writer, vc_substring text);
/* For Python: in single quotes, on one line. */
void vc_write_quoted(FILE *stream, const char *text);

#endif
