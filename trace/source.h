/* The text of a .vc file, made ready for a scanner, and places in it. */
#ifndef VC_TRACE_SOURCE_H
#define VC_TRACE_SOURCE_H

#include "base/text_file.h"

/* Its comments have been overwritten with white space, and every line ends in LF. A CR is left
 * only as filler, which takes no column. */
typedef struct {
  vc_text_file file;
  const char *end;
  const char *counted; /* the place last asked about, from which lines are counted on */
  int line;            /* of that place */
} vc_source;

/* Copies `text` or, if that is NULL, reads the file at `path`. `file` is to be freed either way. */
bool vc_source_open(vc_source *source, const char *path, const char *text, vc_error *error);

/* From 1. It takes time in proportion to the distance from the place last asked about. */
int vc_source_line(vc_source *source, const char *place);

/* Turns a cause into "FILE:LINE:COLUMN: cause", then the line, and a caret under the place. */
void vc_source_locate(vc_source *source, const char *place, vc_error *error);

#endif
