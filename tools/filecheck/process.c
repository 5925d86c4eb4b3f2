#include "tools/filecheck/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scanner.h"
#include "base/text.h"

/* The higher, the better; 0 for any other name. */
static long preference_for(const char *name) {
  static const char versioned[] = "FileCheck-";
  if (strcmp(name, "FileCheck") == 0)
    return LONG_MAX;
  if (strcmp(name, "filecheck") == 0)
    return 1;
  if (strncmp(name, versioned, sizeof versioned - 1) != 0)
    return 0;
  const char *digits = name + sizeof versioned - 1;
  char *end;
  long version = strtol(digits, &end, 10);
  return vc_is_digit(*digits) && !*end && version < INT_MAX ? version + 2 : 0;
}

static bool is_executable(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static void search_folder(const char *folder, long *best, char *found) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    long preference = preference_for(entry->d_name);
    if (preference <= *best)
      continue;
    char path[PATH_MAX];
    vc_writer writer = VC_WRITER(path);
    vc_put(&writer, "%s/%s", folder, entry->d_name);
    if (is_executable(path)) {
      *best = preference;
      memcpy(found, path, sizeof path);
    }
  }
  closedir(listing);
}

bool vc_find_filecheck(char found[PATH_MAX]) {
  const char *folders = getenv("PATH");
  long best = 0;
  for (const char *at = folders ? folders : "/usr/bin:/bin"; *at; at += *at == ':') {
    char folder[PATH_MAX];
    vc_writer writer = VC_WRITER(folder);
    int length = (int)strcspn(at, ":");
    vc_put(&writer, "%.*s", length, at);
    search_folder(folder, &best, found);
    at += length;
  }
  return best > 0;
}

/* Whether FileCheck would find exactly `text` in the file, in lines that it can tell apart. */
static bool can_be_reread(const char *path, const char *text) {
  struct stat status;
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  for (const char *at = text; (at = strchr(at, '\r')); at++)
    if (at[1] != '\n')
      return false;
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  while (*text && getc(file) == (unsigned char)*text)
    text++;
  fclose(file);
  return !*text;
}

/* A nameless file of the same lines, which a child inherits; or NULL. */
static FILE *plain_copy(const char *text) {
  FILE *copy = tmpfile();
  if (!copy)
    return NULL;
  for (; *text; text++)
    if (text[0] != '\r' || text[1] != '\n')
      putc(*text == '\r' ? '\n' : *text, copy);
  if (fflush(copy) == 0 && !ferror(copy) && fseek(copy, 0, SEEK_SET) == 0)
    return copy;
  fclose(copy);
  return NULL;
}

/* Gives 0 or an error number, as spawn_with_pipe does. */
static int spawn(vc_filecheck *check, const char *path, int input) {
  char *words[] = {(char *)check->binary, (char *)path, "--dump-input=fail", NULL};
  posix_spawn_file_actions_t actions;
  int cause = posix_spawn_file_actions_init(&actions);
  if (cause)
    return cause;
  cause = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (!cause)
    cause = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!cause)
    cause = posix_spawnp(&check->pid, check->binary, &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

static int spawn_with_pipe(vc_filecheck *check, const char *path) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return errno;
  check->input = fdopen(ends[1], "w");
  int cause = check->input ? spawn(check, path, ends[0]) : errno;
  close(ends[0]);
  if (!check->input)
    close(ends[1]);
  else if (cause)
    fclose(check->input);
  return cause;
}

bool vc_filecheck_start(vc_filecheck *check, const char *binary, const char *path, const char *text,
                        vc_error *error) {
  *check = (vc_filecheck){.binary = binary};
  char check_file[PATH_MAX];
  vc_writer writer = VC_WRITER(check_file);
  FILE *copy = NULL;
  if (can_be_reread(path, text)) {
    /* LLVM takes @NAME for a file of further arguments. */
    vc_put(&writer, "%s%s", *path == '-' || *path == '@' ? "./" : "", path);
  } else if ((copy = plain_copy(text))) {
    vc_put(&writer, "/dev/fd/%d", fileno(copy));
  } else {
    return vc_error_set(error, VC_ERROR_RESOURCE, "cannot make a copy of %s for FileCheck: %s",
                        path, strerror(errno));
  }
  /* If our parent left this ignored, the child's verdict would be lost. */
  signal(SIGCHLD, SIG_DFL);
  int cause = spawn_with_pipe(check, check_file);
  if (copy)
    fclose(copy);
  if (cause)
    return vc_error_set(error, VC_ERROR_RESOURCE, "cannot run %s: %s", binary, strerror(cause));
  /* It may stop reading at any time, and its exit status says why. */
  check->on_broken_pipe = signal(SIGPIPE, SIG_IGN);
  return true;
}

bool vc_filecheck_finish(vc_filecheck *check, bool *matched, vc_error *error) {
  fclose(check->input);
  signal(SIGPIPE, check->on_broken_pipe);
  int ending = 0;
  while (waitpid(check->pid, &ending, 0) < 0)
    if (errno != EINTR)
      return vc_error_set(error, VC_ERROR_RESOURCE, "cannot wait for %s: %s", check->binary,
                          strerror(errno));
  if (WIFSIGNALED(ending))
    return vc_error_set(error, VC_ERROR_RESOURCE, "%s was killed: %s", check->binary,
                        strsignal(WTERMSIG(ending)));
  *matched = WEXITSTATUS(ending) == 0;
  return true;
}
