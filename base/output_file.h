/* Writing a file so that its readers see the old contents or all of the new ones, never a part. */
#ifndef VC_BASE_OUTPUT_FILE_H
#define VC_BASE_OUTPUT_FILE_H

#include <stdio.h>
#include <sys/stat.h>

#include <vmapcheck/api.h>

/* Writes the contents. It need not check the stream for errors, and should stop at the first. */
typedef void vc_contents_fn(FILE *stream, void *user);

/* Writes under a temporary name beside `path`, then renames. A file that is replaced keeps its
 * permissions and the symbolic links to it. What cannot be replaced, such as a pipe, a device or
 * /dev/stdout, is written directly. */
bool vc_write_file(const char *path, vc_contents_fn *write_contents, void *user, vc_error *error);

/* Whether that is likely to succeed, for asking before long work. It changes nothing. */
bool vc_can_write_file(const char *path, vc_error *error);

/* The descriptor of standard output or standard error, if that goes to the file; otherwise -1. */
int vc_output_open_on(const struct stat *file);
/* Says "PATH: cannot write: cause", and returns false. */
bool vc_cannot_write(const char *path, const char *cause, vc_error *error);

#endif
