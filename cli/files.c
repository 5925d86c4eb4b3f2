#include "cli/files.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/growing_file.h"
#include "base/output_file.h"
#include "cli/operands.h"
#include "verify/results/stored/reader.h"

enum { MOST_LINKS = 40 }; /* as in Linux */

/* A file that exists is known by its inode, and any other by its folder's inode and its name. */
typedef struct {
  dev_t device;
  ino_t inode;
  char name[NAME_MAX + 1]; /* empty if the file exists */
} identity;

typedef struct listed_file {
  const char *role;
  bool is_output;
  identity identity;
  struct listed_file *next;
} listed_file;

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
static void require_apart_from_streams(const char *role, const char *path) {
  bool names_stream = fnmatch("/dev/std*", path, 0) == 0 || fnmatch("/dev/fd/*", path, 0) == 0 ||
                      fnmatch("/proc/*/fd/*", path, 0) == 0;
  struct stat status;
  int stream = !names_stream && stat(path, &status) == 0 ? vc_output_open_on(&status) : -1;
  if (stream >= 0)
    vc_cannot_run("%s and standard %s go to the same file, %s", role,
                  stream == STDOUT_FILENO ? "output" : "error", path);
}

/* Gives whether the file exists, and has contents to lose. */
static bool add(const char *role, const char *path, bool is_output) {
  static listed_file *listed;
  listed_file *file = vc_lasting(1, sizeof *file);
  *file = (listed_file){role, is_output, .next = listed};
  if (!path || !identify(path, &file->identity))
    return false;
  for (const listed_file *rival = listed; rival; rival = rival->next)
    if ((is_output || rival->is_output) && are_same(&rival->identity, &file->identity))
      vc_cannot_run("%s and %s name the same file, %s", role, rival->role, path);
  listed = file;
  return !file->identity.name[0];
}

void vc_list_input(const char *role, const char *path) {
  add(role, path && strcmp(path, "-") == 0 ? "/dev/stdin" : path, false);
}

static void list_one_output(const char *role, const char *path, vc_file_kind kind) {
  if (!add(role, path, true))
    return;
  require_apart_from_streams(role, path);
  static const char *const descriptions[] = {[VC_PROGRAM_FILE] = "is a program",
                                             [VC_PLUGIN_FILE] =
                                                 "is a plugin, or other machine code",
                                             [VC_RESULTS_FILE] = "has the results of a run"};
  vc_file_kind found = kind_of(path);
  if (found != VC_OTHER_FILE && found != kind)
    vc_cannot_run("%s would replace %s, which %s", role, path, descriptions[found]);
}

void vc_list_output(const char *role, const char *path, vc_file_kind kind) {
  if (!path || strcmp(path, "-") == 0)
    return;
  list_one_output(role, path, kind);
  if (kind == VC_RESULTS_FILE)
    list_one_output("the unfinished results", vc_partial_path_of(path).text, kind);
}

void vc_list_plugins(const vc_words *plugins) {
  for (int i = 0; i < plugins->count; i++)
    vc_list_input("--plugin", plugins->items[i]);
}

void vc_list_programs(char *const *operands, int count) {
  for (int i = 0; i < count; i++)
    if (vc_names_program(operands[i]))
      vc_list_input("an operand", vc_file_of_operand(operands[i]));
}

void vc_list_folder(const char *role, const char *folder, const char *pattern) {
  DIR *entries = folder ? opendir(folder) : NULL;
  if (!entries)
    return;
  for (const struct dirent *entry; (entry = readdir(entries));)
    if (fnmatch(pattern, entry->d_name, 0) == 0)
      list_one_output(role, vc_lasting_text("%s/%s", folder, entry->d_name), VC_OTHER_FILE);
  closedir(entries);
}

void vc_make_folder(const char *folder) {
  struct stat status;
  if (folder && mkdir(folder, 0777) != 0 &&
      !(errno == EEXIST && stat(folder, &status) == 0 && S_ISDIR(status.st_mode)))
    vc_cannot_run("%s: cannot make the folder: %s", folder, strerror(errno));
}

static void free_file(void *file) { vc_text_file_free(file); }

vc_text_file *vc_read_input(const char *path) {
  vc_text_file *file = vc_lasting_object(sizeof *file, free_file);
  vc_error error;
  vc_require(vc_text_file_read(file, path, &error), &error);
  return file;
}
