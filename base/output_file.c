#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

/* The static functions here give 0 or an errno. */

typedef struct {
  vc_contents_fn *write;
  void *user;
} contents;

/* Closes `descriptor`, which may be the -1 of a call that has just failed. */
static int write_and_close(int descriptor, contents source) {
  if (descriptor < 0)
    return errno;
  FILE *stream = fdopen(descriptor, "w");
  if (!stream) {
    close(descriptor);
    return ENOMEM;
  }
  errno = 0;
  source.write(stream, source.user);
  int problem = 0;
  if (ferror(stream))
    problem = errno ? errno : EIO;
  if (fclose(stream) != 0 && problem == 0)
    problem = errno;
  return problem;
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

/* `old` is NULL if there is no file yet. */
static int replace(const char *path, const struct stat *old, contents source) {
  char temporary[PATH_MAX];
  int descriptor = create_beside(path, temporary);
  if (descriptor < 0)
    return errno;
  if (old) /* Some file systems have no permissions, so this may fail. */
    (void)fchmod(descriptor, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  int problem = write_and_close(descriptor, source);
  if (problem == 0 && rename(temporary, path) != 0)
    problem = errno;
  if (problem != 0)
    unlink(temporary);
  return problem;
}

int vc_output_open_on(const struct stat *file) {
  struct stat output;
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fstat(descriptor, &output) == 0 && output.st_dev == file->st_dev &&
        output.st_ino == file->st_ino)
      return descriptor;
  return -1;
}

static int write_file(const char *path, contents source) {
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT ? replace(path, NULL, source) : errno;

  /* With output redirected, /dev/stdout is a regular file that must go on from where it is. */
  int output = vc_output_open_on(&old);
  if (output >= 0)
    return write_and_close(fcntl(output, F_DUPFD_CLOEXEC, 0), source);
  if (!S_ISREG(old.st_mode))
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), source);

  /* A rename would succeed over a file that is read-only. */
  char target[PATH_MAX];
  if (access(path, W_OK) != 0 || !realpath(path, target))
    return errno;
  return replace(target, &old, source);
}

static int try_creating_beside(const char *path) {
  char temporary[PATH_MAX];
  int descriptor = create_beside(path, temporary);
  if (descriptor < 0)
    return errno;
  close(descriptor);
  unlink(temporary);
  return 0;
}

static int foresee_problem(const char *path) {
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT && path[0] ? try_creating_beside(path) : errno;
  if (S_ISDIR(old.st_mode))
    return EISDIR;
  if (!S_ISREG(old.st_mode) || vc_output_open_on(&old) >= 0)
    return 0;
  char target[PATH_MAX];
  return access(path, W_OK) == 0 && realpath(path, target) ? try_creating_beside(target) : errno;
}

bool vc_cannot_write(const char *path, const char *cause, vc_error *error) {
  return vc_error_set(error, VC_ERROR_RESOURCE, "%s: cannot write: %s", path, cause);
}

static bool report(const char *path, int problem, vc_error *error) {
  return problem == 0 || vc_cannot_write(path, strerror(problem), error);
}

bool vc_write_file(const char *path, vc_contents_fn *write_contents, void *user, vc_error *error) {
  return report(path, write_file(path, (contents){write_contents, user}), error);
}

bool vc_can_write_file(const char *path, vc_error *error) {
  return report(path, foresee_problem(path), error);
}
