#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

int vc_output_open_on(const struct stat *file) {
  struct stat output;
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fstat(descriptor, &output) == 0 && output.st_dev == file->st_dev &&
        output.st_ino == file->st_ino)
      return descriptor;
  return -1;
}

bool vc_cannot_write(const char *path, const char *cause, vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "%s: cannot write: %s", path, cause);
}

int vc_find_destination(const char *path, vc_destination *found) {
  *found = (vc_destination){.output = -1};
  struct stat old;
  if (stat(path, &old) != 0) {
    if (errno != ENOENT || !*path)
      return errno;
    return snprintf(found->path, PATH_MAX, "%s", path) < PATH_MAX ? 0 : ENAMETOOLONG;
  }
  found->mode = old.st_mode;
  /* With output redirected, /dev/stdout is a regular file that must go on from where it is. */
  found->output = vc_output_open_on(&old);
  found->is_direct = found->output >= 0 || !S_ISREG(old.st_mode);
  if (found->is_direct)
    return S_ISDIR(old.st_mode) ? EISDIR : 0;
  /* A rename would succeed over a file that is read-only. */
  return access(path, W_OK) == 0 && realpath(path, found->path) ? 0 : errno;
}

/* Gives 0 or an errno. `descriptor` may be the -1 of a call that has just failed. */
static int write_and_close(int descriptor, vc_contents_fn *write_contents, void *user) {
  if (descriptor < 0)
    return errno;
  FILE *stream = fdopen(descriptor, "w");
  if (!stream) {
    close(descriptor);
    return ENOMEM;
  }
  errno = 0;
  if (write_contents)
    write_contents(stream, user);
  int problem = !ferror(stream) ? 0 : errno ? errno : EIO;
  return fclose(stream) != 0 && problem == 0 ? errno : problem;
}

/* Unlike mkstemp, this lets the umask set the permissions. The name does not grow with the
 * target's, which may be as long as a name can be. */
static int create_beside(const char *path, char temporary[PATH_MAX]) {
  const char *slash = strrchr(path, '/');
  int folder_length = slash ? (int)(slash - path) + 1 : 0;
  for (unsigned attempt = 0;; attempt++) {
    if (snprintf(temporary, PATH_MAX, "%.*s.vmapcheck-%ld-%u.tmp", folder_length, path,
                 (long)getpid(), attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return -1;
    }
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EEXIST)
      return descriptor;
  }
}

/* Gives 0 or an errno. With no contents, it only tries out the temporary file. */
static int replace(const vc_destination *to, vc_contents_fn *write_contents, void *user) {
  char temporary[PATH_MAX];
  int descriptor = create_beside(to->path, temporary);
  if (descriptor < 0)
    return errno;
  if (to->mode) /* Some file systems have no permissions, so this may fail. */
    (void)fchmod(descriptor, to->mode & ACCESSPERMS);
  int problem = write_and_close(descriptor, write_contents, user);
  if (problem == 0 && write_contents && rename(temporary, to->path) != 0)
    problem = errno;
  if (problem != 0 || !write_contents)
    unlink(temporary);
  return problem;
}

bool vc_write_file(const char *path, vc_contents_fn *write_contents, void *user, vc_error *error) {
  vc_destination to;
  int problem = vc_find_destination(path, &to);
  if (problem == 0 && !to.is_direct)
    problem = replace(&to, write_contents, user);
  else if (problem == 0 && write_contents)
    problem = write_and_close(to.output >= 0 ? fcntl(to.output, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_WRONLY | O_CLOEXEC),
                              write_contents, user);
  return problem == 0 || vc_cannot_write(path, strerror(problem), error);
}

bool vc_can_write_file(const char *path, vc_error *error) {
  return vc_write_file(path, NULL, NULL, error);
}
