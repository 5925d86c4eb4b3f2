/* String literals as Python spells them. */
#ifndef VC_BASE_QUOTED_H
#define VC_BASE_QUOTED_H

#include <stdio.h>

#include <vmapcheck/api.h>

/* Just past the literal at `text`, prefix and quotes included; `text` itself if none begins there,
 * and NULL if it is not closed. */
const char *vc_literal_end(const char *text);

/* Writes the value of the literal, which is shorter than its spelling, and gives the end of that.
 * An escape that Python does not know is kept, backslash and all. NULL for a malformed \x, \u or
 * \U, and for the character 0. */
char *vc_decode_literal(const char *start, const char *end, char *out);

/* In single quotes, on one line. */
void vc_write_literal(FILE *stream, const char *text);

#endif
