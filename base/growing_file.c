#include "base/growing_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.h"

bool vc_is_partial_name(const char *path) {
  const char *suffix = strrchr(path, '.');
  return suffix && strcmp(suffix, VC_PARTIAL_SUFFIX) == 0;
}

vc_path vc_partial_path_of(const char *path) {
  char target[PATH_MAX];
  vc_path partial;
  snprintf(partial.text, sizeof partial.text, "%s" VC_PARTIAL_SUFFIX,
           realpath(path, target) ? target : path);
  return partial;
}

/* Completing a file takes its partial one away, so at equal times that is still the later. */
bool vc_has_newer_partial(const char *path) {
  struct stat whole, partial;
  if (stat(path, &whole) != 0 || stat(vc_partial_path_of(path).text, &partial) != 0)
    return false;
  return partial.st_mtim.tv_sec != whole.st_mtim.tv_sec
             ? partial.st_mtim.tv_sec > whole.st_mtim.tv_sec
             : partial.st_mtim.tv_nsec >= whole.st_mtim.tv_nsec;
}

/* Why the path will not do, or NULL. The mode stays 0 if there is no file yet. */
static const char *find_target(vc_growing_file *file, const char *path, mode_t *mode) {
  static const char *const not_a_file = "it must be an ordinary file, to be renamed when complete";
  if (!*path || strcmp(path, "-") == 0)
    return not_a_file;
  if (vc_is_partial_name(path))
    return "a name that ends in " VC_PARTIAL_SUFFIX " marks a file as unfinished";
  struct stat old;
  if (stat(path, &old) != 0) {
    if (errno != ENOENT)
      return strerror(errno);
    return snprintf(file->path, PATH_MAX, "%s", path) < PATH_MAX ? NULL : strerror(ENAMETOOLONG);
  }
  if (!S_ISREG(old.st_mode) || vc_output_open_on(&old) >= 0)
    return not_a_file;
  *mode = old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  return access(path, W_OK) == 0 && realpath(path, file->path) ? NULL : strerror(errno);
}

bool vc_growing_file_open(vc_growing_file *file, const char *path, vc_error *error) {
  mode_t mode = 0;
  file->stream = NULL;
  const char *problem = find_target(file, path, &mode);
  if (problem)
    return vc_cannot_write(path, problem, error);
  file->partial_path = vc_partial_path_of(path);
  /* It is written in place, so a link that was left under its name would empty another file. */
  struct stat old;
  if (lstat(file->partial_path.text, &old) == 0 && (!S_ISREG(old.st_mode) || old.st_nlink > 1))
    unlink(file->partial_path.text);
  /* It is emptied only once it is locked. */
  file->stream = fopen(file->partial_path.text, "ae");
  if (!file->stream)
    return vc_cannot_write(file->partial_path.text, strerror(errno), error);
  int descriptor = fileno(file->stream);
  /* Some file systems have no locks, and some no permissions. */
  if (lockf(descriptor, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
    return vc_cannot_write(file->partial_path.text, "another run is writing it", error);
  if (mode)
    (void)fchmod(descriptor, mode);
  return ftruncate(descriptor, 0) == 0 ||
         vc_cannot_write(file->partial_path.text, strerror(errno), error);
}

bool vc_growing_file_flush(vc_growing_file *file, vc_error *error) {
  return (fflush(file->stream) == 0 && !ferror(file->stream)) ||
         vc_cannot_write(file->partial_path.text, strerror(errno), error);
}

bool vc_growing_file_complete(vc_growing_file *file, vc_error *error) {
  if (!vc_growing_file_flush(file, error))
    return false;
  /* A network file system may report a full disk no earlier than this. */
  if (fsync(fileno(file->stream)) != 0 && errno != EINVAL)
    return vc_cannot_write(file->partial_path.text, strerror(errno), error);
  return rename(file->partial_path.text, file->path) == 0 ||
         vc_cannot_write(file->path, strerror(errno), error);
}

void vc_growing_file_close(vc_growing_file *file) {
  if (file->stream)
    fclose(file->stream);
  file->stream = NULL;
}
