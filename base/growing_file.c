#include "base/growing_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool cannot_write_partial(const vc_growing_file *file, vc_error *error) {
  return vc_cannot_write(file->partial_path.text, strerror(errno), error);
}

bool vc_growing_file_open(vc_growing_file *file, const char *path, vc_error *error) {
  file->stream = NULL;
  int problem = vc_find_destination(path, &file->destination);
  if (vc_is_partial_name(path))
    return vc_cannot_write(
        path, "a name that ends in " VC_PARTIAL_SUFFIX " marks a file as unfinished", error);
  if (!*path || strcmp(path, "-") == 0 || file->destination.is_direct)
    return vc_cannot_write(path, "it must be an ordinary file, to be renamed when complete", error);
  if (problem)
    return vc_cannot_write(path, strerror(problem), error);
  file->partial_path = vc_partial_path_of(path);
  /* It is written in place, so a link that was left under its name would empty another file. */
  struct stat old;
  if (lstat(file->partial_path.text, &old) == 0 && (!S_ISREG(old.st_mode) || old.st_nlink > 1))
    unlink(file->partial_path.text);
  /* It is emptied only once it is locked. */
  file->stream = fopen(file->partial_path.text, "ae");
  if (!file->stream)
    return cannot_write_partial(file, error);
  int descriptor = fileno(file->stream);
  /* Some file systems have no locks, and some no permissions. */
  if (lockf(descriptor, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
    return vc_cannot_write(file->partial_path.text, "another run is writing it", error);
  if (file->destination.mode)
    (void)fchmod(descriptor, file->destination.mode & ACCESSPERMS);
  return ftruncate(descriptor, 0) == 0 || cannot_write_partial(file, error);
}

bool vc_growing_file_flush(vc_growing_file *file, vc_error *error) {
  return (fflush(file->stream) == 0 && !ferror(file->stream)) || cannot_write_partial(file, error);
}

bool vc_growing_file_complete(vc_growing_file *file, vc_error *error) {
  if (!vc_growing_file_flush(file, error))
    return false;
  /* A network file system may report a full disk no earlier than this. */
  if (fsync(fileno(file->stream)) != 0 && errno != EINVAL)
    return cannot_write_partial(file, error);
  return rename(file->partial_path.text, file->destination.path) == 0 ||
         vc_cannot_write(file->destination.path, strerror(errno), error);
}

void vc_growing_file_close(vc_growing_file *file) {
  if (file->stream)
    fclose(file->stream);
  file->stream = NULL;
}
