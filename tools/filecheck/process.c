#include "tools/filecheck/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

/* The higher, the better; 0 for any other name. */
static long preference_for(const char *name) {
  char digits[10], more;
  if (sscanf(name, "FileCheck-%9[0-9]%c", digits, &more) == 1)
    return strtol(digits, NULL, 10) + 2;
  return strcmp(name, "FileCheck") == 0 ? LONG_MAX : strcmp(name, "filecheck") == 0;
}

static bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool vc_find_filecheck(char found[PATH_MAX]) {
  const char *folders = getenv("PATH");
  long best = 0;
  for (const char *at = folders ? folders : "/usr/bin:/bin"; *at; at += *at == ':') {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%.*s", (int)strcspn(at, ":"), at);
    DIR *listing = length < PATH_MAX ? opendir(path) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
      snprintf(path + length, sizeof path - (size_t)length, "/%s", entry->d_name);
      if (preference_for(entry->d_name) > best && is_file(path) && access(path, X_OK) == 0) {
        best = preference_for(entry->d_name);
        memcpy(found, path, sizeof path);
      }
    }
    if (listing)
      closedir(listing);
    at += length;
  }
  return best > 0;
}

/* Whether FileCheck would find exactly `text` in the file, in lines that it can tell apart. */
static bool can_be_reread(const char *path, const char *text) {
  FILE *file = strcmp(path, "-") != 0 && is_file(path) ? fopen(path, "rb") : NULL;
  if (!file)
    return false;
  while (*text && getc(file) == (unsigned char)*text && (*text != '\r' || text[1] == '\n'))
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

/* Gives the pipe to the child's standard input, or else NULL, with errno set. */
static FILE *spawn(char *const *words, pid_t *child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return NULL;
  FILE *input = fdopen(ends[1], "w");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  bool is_ready = input && posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO) == 0 &&
                  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) == 0;
  int cause = is_ready ? posix_spawnp(child, words[0], &actions, NULL, words, environ) : ENOMEM;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (cause)
    (void)(input ? fclose(input) : close(ends[1]));
  errno = cause;
  return cause ? NULL : input;
}

static bool feed_and_wait(char *const *words, vc_contents_fn *feed, void *user, bool *matched,
                          vc_error *error) {
  /* If our parent left this ignored, the child's verdict would be lost. */
  signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  FILE *input = spawn(words, &child);
  if (!input)
    return vc_error_set(error, VC_ERROR_RESOURCE, "cannot run %s: %s", words[0], strerror(errno));
  /* It may stop reading at any time, and its exit status says why. */
  sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN);
  feed(input, user);
  fclose(input);
  signal(SIGPIPE, on_broken_pipe);
  int ending = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) < 0)
    return vc_error_set(error, VC_ERROR_RESOURCE, "cannot wait for %s: %s", words[0],
                        strerror(errno));
  *matched = ending == 0;
  return !WIFSIGNALED(ending) || vc_error_set(error, VC_ERROR_RESOURCE, "%s was killed: %s",
                                              words[0], strsignal(WTERMSIG(ending)));
}

bool vc_run_filecheck(const char *binary, const char *path, const char *text, vc_contents_fn *feed,
                      void *user, bool *matched, vc_error *error) {
  char checks[PATH_MAX + sizeof "./"];
  FILE *copy = NULL;
  if (can_be_reread(path, text)) /* LLVM takes @NAME for a file of further arguments. */
    snprintf(checks, sizeof checks, "%s%s", *path == '-' || *path == '@' ? "./" : "", path);
  else if ((copy = plain_copy(text)))
    snprintf(checks, sizeof checks, "/dev/fd/%d", fileno(copy));
  else
    return vc_error_set(error, VC_ERROR_RESOURCE, "cannot make a copy of %s for FileCheck: %s",
                        path, strerror(errno));
  bool has_verdict = feed_and_wait((char *[]){(char *)binary, checks, "--dump-input=fail", NULL},
                                   feed, user, matched, error);
  if (copy)
    fclose(copy);
  return has_verdict;
}
