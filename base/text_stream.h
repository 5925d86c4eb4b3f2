/* A stream that gathers text in memory. Where glibc's open_memstream cannot grow, it drops text and
 * reports no error; this one never gives a part for the whole. */
#ifndef VC_BASE_TEXT_STREAM_H
#define VC_BASE_TEXT_STREAM_H

#include <stdio.h>

typedef struct {
  FILE *stream; /* NULL if memory is short */
  char *text;
  size_t length;
  size_t capacity;
} vc_text_stream;

/* Gives its `stream`. It must stay where it is until it is closed. */
FILE *vc_text_stream_open(vc_text_stream *gathered);
/* Gives the text, for the caller to free, or NULL if memory ran short at any point. */
char *vc_text_stream_close(vc_text_stream *gathered);

#endif
