/* Writing a file so that its readers see the old contents or all of the new ones, never a part. */
#ifndef VC_BASE_OUTPUT_FILE_H
#define VC_BASE_OUTPUT_FILE_H

#include <limits.h>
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

/* Where writing to a path leads. */
typedef struct {
  bool is_direct;      /* it cannot be replaced */
  int output;          /* as vc_output_open_on gives it */
  mode_t mode;         /* 0 if there is no file yet */
  char path[PATH_MAX]; /* to replace, with symbolic links followed */
} vc_destination;

/* Gives 0, or the errno that writing would meet. */
int vc_find_destination(const char *path, vc_destination *found);
/* The descriptor of standard output or standard error, if that goes to the file; otherwise -1. */
int vc_output_open_on(const struct stat *file);
/* Says "PATH: cannot write: cause", and returns false. */
bool vc_cannot_write(const char *path, const char *cause, vc_error *error);

#endif
