/* Writing XML and HTML, so that no name or message can become markup. */
#ifndef VC_VERIFY_REPORT_MARKUP_H
#define VC_VERIFY_REPORT_MARKUP_H

#include "base/terminal.h"

/* What is shown on this becomes the text of an element, or of an attribute in double quotes. */
static inline vc_terminal vc_markup_terminal(FILE *stream) {
  return (vc_terminal){.stream = stream, .markup = true};
}

/* The format is markup, and each %s is text. Beside that it takes only %d, and %.0f to %.9f. */
void vc_markup(FILE *stream, const char *format, ...) VC_PRINTF(2, 3);

#endif
