/* A file that is written over a long time. It can be watched as PATH.partial, and takes the place
 * of PATH only once it is complete. */
#ifndef VC_BASE_GROWING_FILE_H
#define VC_BASE_GROWING_FILE_H

#include "base/output_file.h"

#define VC_PARTIAL_SUFFIX ".partial"

/* A path for use within one expression. It has room for a suffix. */
typedef struct {
  char text[PATH_MAX + sizeof VC_PARTIAL_SUFFIX];
} vc_path;

/* All zeros is a file that is closed. */
typedef struct {
  FILE *stream;
  vc_destination destination;
  vc_path partial_path;
} vc_growing_file;

bool vc_is_partial_name(const char *path);
/* It is beside the file that `path` leads to. */
vc_path vc_partial_path_of(const char *path);
/* Whether a later attempt to write the file was cut off, or is still going. */
bool vc_has_newer_partial(const char *path);

/* Refuses what cannot be replaced, and a path that another process is writing. The file is to be
 * closed either way. */
bool vc_growing_file_open(vc_growing_file *file, const char *path, vc_error *error);
/* Fails if anything put on the stream so far could not be written. */
bool vc_growing_file_flush(vc_growing_file *file, vc_error *error);
bool vc_growing_file_complete(vc_growing_file *file, vc_error *error);
/* One that was not completed stays under its partial name. */
void vc_growing_file_close(vc_growing_file *file);

#endif
