#include "cli/files.h"

#include <dirent.h>
#include <elf.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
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

typedef struct vc_listed_file {
  const char *role;
  identity identity;
  struct vc_listed_file *next;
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

static vc_file_kind kind_of_text(const char *path) {
  vc_text_file file;
  vc_error ignored;
  vc_file_kind kind = VC_OTHER_FILE;
  if (vc_text_file_read(&file, path, &ignored))
    kind = vc_find_results(file.text) ? VC_RESULTS_FILE
           : begins_as_program(&file) ? VC_PROGRAM_FILE
                                      : VC_OTHER_FILE;
  vc_text_file_free(&file);
  return kind;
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
  return !has_magic || memcmp(magic, "\x93NUM", sizeof magic) == 0 ? VC_OTHER_FILE
                                                                   : kind_of_text(path);
}

static void require_replaceable(vc_files *files, const char *role, const char *path,
                                vc_file_kind written) {
  static const char *const descriptions[] = {[VC_PROGRAM_FILE] = "is a program",
                                             [VC_PLUGIN_FILE] =
                                                 "is a plugin, or other machine code",
                                             [VC_RESULTS_FILE] = "has the results of a run"};
  vc_file_kind kind = kind_of(path);
  if (kind != VC_OTHER_FILE && kind != written)
    vc_error_set(&files->error, VC_ERROR_ARGUMENT, "%s would replace %s, which %s", role, path,
                 descriptions[kind]);
}

/* Who names the stream itself, as /dev/stdout does, asks for the two to be mixed. */
static void require_apart_from_streams(vc_files *files, const char *role, const char *path) {
  bool names_stream = fnmatch("/dev/std*", path, 0) == 0 || fnmatch("/dev/fd/*", path, 0) == 0 ||
                      fnmatch("/proc/*/fd/*", path, 0) == 0;
  struct stat status;
  int stream = !names_stream && stat(path, &status) == 0 ? vc_output_open_on(&status) : -1;
  if (stream >= 0)
    vc_error_set(&files->error, VC_ERROR_ARGUMENT, "%s and standard %s go to the same file, %s",
                 role, stream == STDOUT_FILENO ? "output" : "error", path);
}

static const listed_file *find(const listed_file *list, const identity *wanted) {
  while (list && !are_same(&list->identity, wanted))
    list = list->next;
  return list;
}

/* NULL if the file is passed over, or after a mistake. */
static const listed_file *add(vc_files *files, listed_file **list, const char *role,
                              const char *path) {
  identity found;
  if (!path || files->error.kind || !identify(path, &found))
    return NULL;
  const listed_file *rival = find(files->outputs, &found);
  if (!rival && list == &files->outputs)
    rival = find(files->inputs, &found);
  if (rival) {
    vc_error_set(&files->error, VC_ERROR_ARGUMENT, "%s and %s name the same file, %s", role,
                 rival->role, path);
    return NULL;
  }
  listed_file *file = vc_arena_alloc(&files->memory, sizeof *file);
  const char *kept_role = vc_arena_string(&files->memory, role, strlen(role));
  if (!file || !kept_role) {
    vc_error_out_of_memory(&files->error);
    return NULL;
  }
  *file = (listed_file){kept_role, found, *list};
  return *list = file;
}

void vc_list_input(vc_files *files, const char *role, const char *path) {
  add(files, &files->inputs, role, path && strcmp(path, "-") == 0 ? "/dev/stdin" : path);
}

static void list_one_output(vc_files *files, const char *role, const char *path,
                            vc_file_kind kind) {
  const listed_file *file = add(files, &files->outputs, role, path);
  if (!file || file->identity.name[0])
    return;
  require_apart_from_streams(files, role, path);
  if (!files->error.kind)
    require_replaceable(files, role, path, kind);
}

void vc_list_output(vc_files *files, const char *role, const char *path, vc_file_kind kind) {
  if (!path || strcmp(path, "-") == 0)
    return;
  list_one_output(files, role, path, kind);
  if (kind == VC_RESULTS_FILE)
    list_one_output(files, "the unfinished results", vc_partial_path_of(path).text, kind);
}

void vc_list_plugins(vc_files *files, const vc_words *plugins) {
  for (int i = 0; i < plugins->count; i++)
    vc_list_input(files, "--plugin", plugins->items[i]);
}

void vc_list_programs(vc_files *files, char *const *operands, int count) {
  for (int i = 0; i < count; i++)
    if (vc_names_program(operands[i]))
      vc_list_input(files, "an operand", vc_file_of_operand(operands[i]).text);
}

void vc_list_folder(vc_files *files, const char *role, const char *folder, const char *pattern) {
  DIR *entries = folder ? opendir(folder) : NULL;
  if (!entries)
    return;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    if (fnmatch(pattern, entry->d_name, 0) == 0)
      list_one_output(files, role, path, VC_OTHER_FILE);
  }
  closedir(entries);
}

bool vc_no_file_is_lost(vc_files *files) {
  vc_arena_free(&files->memory);
  return vc_succeeded(files->error.kind == VC_OK, &files->error);
}
