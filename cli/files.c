#include "cli/files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/operands.h"

static void free_list(void *list) { vc_file_list_free(list); }

static vc_file_list *listed(void) {
  static vc_file_list *list;
  return list ? list : (list = vc_lasting_object(sizeof *list, free_list));
}

void vc_list_input(const char *role, const char *path) {
  vc_error error;
  vc_require(vc_add_input_file(listed(), role, path, &error), &error);
}

void vc_list_output(const char *role, const char *path, vc_file_kind kind) {
  vc_error error;
  vc_require(vc_add_output_file(listed(), role, path, kind, &error), &error);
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
      vc_list_output(role, vc_lasting_text("%s/%s", folder, entry->d_name), VC_OTHER_FILE);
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
