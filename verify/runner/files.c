#include "verify/runner/files.h"

#include <elf.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/growing_file.h"
#include "base/output_file.h"
#include "verify/results/stored/reader.h"

#define REFUSE(...) vc_error_set(error, VC_ERROR_ARGUMENT, __VA_ARGS__)

enum { MOST_LINKS = 40 }; /* as in Linux */

/* A file that exists is known by its inode, and any other by its folder's inode and its name. */
typedef struct {
  dev_t device;
  ino_t inode;
  char name[NAME_MAX + 1]; /* empty if the file exists */
} identity;

struct vc_listed_file {
  const char *role;
  bool is_output;
  identity identity;
  const vc_listed_file *next;
};

static char *last_part(char *path) {
  char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Unlike realpath, this goes on to a file that does not exist yet. */
static void follow_links(const char *path, char target[PATH_MAX]) {
  snprintf(target, PATH_MAX, "%s", path);
  for (int links = 0; links < MOST_LINKS; links++) {
    char link[PATH_MAX] = "";
    if (readlink(target, link, sizeof link - 1) < 0)
      return;
    char *start = link[0] == '/' ? target : last_part(target);
    snprintf(start, (size_t)(target + PATH_MAX - start), "%s", link);
  }
}

/* False for what is not an ordinary file, and cannot become one. */
static bool identify(const char *path, identity *found) {
  struct stat status;
  *found = (identity){0};
  if (stat(path, &status) != 0) {
    char target[PATH_MAX];
    follow_links(path, target);
    char *name = last_part(target);
    snprintf(found->name, sizeof found->name, "%.*s", NAME_MAX, name);
    *name = '\0';
    if (!found->name[0] || stat(name == target ? "." : target, &status) != 0)
      return false;
  } else if (!S_ISREG(status.st_mode)) {
    return false;
  }
  found->device = status.st_dev;
  found->inode = status.st_ino;
  return true;
}

static bool are_same(const identity *a, const identity *b) {
  return a->device == b->device && a->inode == b->inode && strcmp(a->name, b->name) == 0;
}

bool vc_are_one_file(const char *first, const char *second) {
  identity a, b;
  return identify(first, &a) && identify(second, &b) && are_same(&a, &b);
}

static bool begins_as_program(vc_text_file *file) {
  const char *line = vc_next_line(file);
  while (line && *line == '#')
    line = vc_next_line(file);
  return line && (fnmatch("func[ \t]*", line, 0) == 0 || fnmatch("test[ \t]*{*", line, 0) == 0 ||
                  fnmatch("version [0-9]*", line, 0) == 0);
}

static vc_file_kind kind_of(const char *path) {
  char target[PATH_MAX], magic[SELFMAG];
  follow_links(path, target);
  FILE *stream = fopen(path, "rbe");
  bool has_magic = stream && fread(magic, sizeof magic, 1, stream) == 1;
  if (stream)
    fclose(stream);
  if (has_magic && memcmp(magic, ELFMAG, sizeof magic) == 0)
    return VC_PLUGIN_FILE;
  if (fnmatch("*.vc", target, 0) == 0)
    return VC_PROGRAM_FILE;
  /* An array may be large, and need not be read to know that it is no text. */
  if (!has_magic || memcmp(magic, "\x93NUM", sizeof magic) == 0)
    return VC_OTHER_FILE;
  vc_text_file file;
  vc_file_kind kind = !vc_text_file_read(&file, path, &(vc_error){0}) ? VC_OTHER_FILE
                      : vc_find_results(file.text)                    ? VC_RESULTS_FILE
                      : begins_as_program(&file)                      ? VC_PROGRAM_FILE
                                                                      : VC_OTHER_FILE;
  vc_text_file_free(&file);
  return kind;
}

/* Who names the stream itself, as /dev/stdout does, asks for the two to be mixed. */
static bool is_apart_from_streams(const char *role, const char *path, vc_error *error) {
  bool names_stream = fnmatch("/dev/std*", path, 0) == 0 || fnmatch("/dev/fd/*", path, 0) == 0 ||
                      fnmatch("/proc/*/fd/*", path, 0) == 0;
  struct stat status;
  int stream = !names_stream && stat(path, &status) == 0 ? vc_output_open_on(&status) : -1;
  return stream < 0 || REFUSE("%s and standard %s go to the same file, %s", role,
                              stream == STDOUT_FILENO ? "output" : "error", path);
}

static bool add(vc_file_list *list, vc_listed_file file, const char *path, vc_error *error) {
  for (const vc_listed_file *rival = list->latest; rival; rival = rival->next)
    if ((file.is_output || rival->is_output) && are_same(&rival->identity, &file.identity))
      return REFUSE("%s and %s name the same file, %s", file.role, rival->role, path);
  vc_listed_file *kept = vc_arena_alloc(&list->memory, sizeof *kept);
  if (!kept)
    return vc_error_out_of_memory(error);
  file.next = list->latest;
  *kept = file;
  list->latest = kept;
  return true;
}

bool vc_add_input_file(vc_file_list *list, const char *role, const char *path, vc_error *error) {
  vc_listed_file file = {.role = role};
  path = path && strcmp(path, "-") == 0 ? "/dev/stdin" : path;
  return !path || !identify(path, &file.identity) || add(list, file, path, error);
}

static bool add_output(vc_file_list *list, const char *role, const char *path, vc_file_kind kind,
                       vc_error *error) {
  vc_listed_file file = {.role = role, .is_output = true};
  if (!identify(path, &file.identity))
    return true;
  if (!add(list, file, path, error))
    return false;
  if (file.identity.name[0]) /* it does not exist, and so has no contents to lose */
    return true;
  static const char *const descriptions[] = {[VC_PROGRAM_FILE] = "is a program",
                                             [VC_PLUGIN_FILE] =
                                                 "is a plugin, or other machine code",
                                             [VC_RESULTS_FILE] = "has the results of a run"};
  if (!is_apart_from_streams(role, path, error))
    return false;
  vc_file_kind found = kind_of(path);
  return found == VC_OTHER_FILE || found == kind ||
         REFUSE("%s would replace %s, which %s", role, path, descriptions[found]);
}

bool vc_add_output_file(vc_file_list *list, const char *role, const char *path, vc_file_kind kind,
                        vc_error *error) {
  if (!path || strcmp(path, "-") == 0)
    return true;
  return add_output(list, role, path, kind, error) &&
         (kind != VC_RESULTS_FILE ||
          add_output(list, "the unfinished results", vc_partial_path_of(path).text, kind, error));
}

void vc_file_list_free(vc_file_list *list) {
  vc_arena_free(&list->memory);
  list->latest = NULL;
}
