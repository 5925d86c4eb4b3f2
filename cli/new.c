/* Writes a plugin project from the files in template/, which the build embeds. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/output_file.h"
#include "cli/command.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_NAME = 64 };

static const char build_text[] = {
#include "cli/template/CMakeLists.txt.inc"
    0};
static const char plugin_text[] = {
#include "cli/template/plugin.c.inc"
    0};
static const char readme_text[] = {
#include "cli/template/README.md.inc"
    0};
static const char ignore_text[] = {
#include "cli/template/gitignore.inc"
    0};

static const struct {
  const char *name;
  const char *text;
} files[] = {
    {"CMakeLists.txt", build_text},
    {"plugin.c", plugin_text},
    {"README.md", readme_text},
    {".gitignore", ignore_text},
};

/* A template, and what goes into its blanks. */
typedef struct {
  const char *text;
  const char *name, *op_namespace, *home;
} filling;

/* The name is the folder's last part. */
static char *name_of(const char *folder) {
  size_t end = strlen(folder);
  while (end > 0 && folder[end - 1] == '/')
    end--;
  char *name = basename(vc_lasting_text("%.*s", (int)end, folder));
  size_t length = strspn(name, LETTERS "0123456789_-");
  if (strspn(name, LETTERS) == 0 || name[length] || length > LONGEST_NAME)
    vc_cannot_run("a plugin's name is a letter, then letters, digits, _ and -, at most %d in all; "
                  "'%s' is not",
                  LONGEST_NAME, name);
  if (strcmp(name, "vc") == 0)
    vc_cannot_run("vc is the namespace of the built-in ops; choose another name");
  return name;
}

static const char *namespace_of(const char *folder) {
  char *name = name_of(folder);
  for (char *dash = name; (dash = strchr(dash, '-'));)
    *dash = '_';
  return name;
}

/* Where CMake will find this command's package: the prefix of PREFIX/bin/vmapcheck, or else the
 * build folder. It is only a hint, so it may be empty. It is escaped for CMake. */
static const char *find_home(void) {
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0)
    return "";
  const char *end = strrchr(self, '/');
  if (end - self >= 4 && strncmp(end - 4, "/bin", 4) == 0)
    end -= 4;
  vc_writer home = vc_writer_over(vc_lasting(2, PATH_MAX), 2 * PATH_MAX);
  for (const char *at = self; at < end; at++)
    vc_put(&home, "%s%c", strchr("\\\"$", *at) ? "\\" : "", *at);
  return home.start;
}

static void fill_in(FILE *stream, void *user) {
  const filling *f = user;
  const char *const blanks[][2] = {
      {"@NAME@", f->name}, {"@NAMESPACE@", f->op_namespace}, {"@HOME@", f->home}};
  for (const char *at = f->text; *at;) {
    int i = 0;
    while (i < VC_LENGTH(blanks) && strncmp(at, blanks[i][0], strlen(blanks[i][0])) != 0)
      i++;
    if (i < VC_LENGTH(blanks)) {
      fputs(blanks[i][1], stream);
      at += strlen(blanks[i][0]);
    } else {
      fputc(*at++, stream);
    }
  }
}

static const char *path_of(const char *folder, int file) {
  return vc_lasting_text("%s/%s", folder, files[file].name);
}

static void remove_project(const char *folder) {
  for (int i = 0; i < VC_LENGTH(files); i++)
    unlink(path_of(folder, i));
  rmdir(folder);
}

static vc_exit run(vc_invocation *invocation) {
  vc_parse_options(invocation, NULL, 0);
  if (invocation->argument_count != 1)
    vc_cannot_run("new takes one name; see `vmapcheck new --help`");
  const char *folder = invocation->arguments[0];
  filling filled = {NULL, name_of(folder), namespace_of(folder), find_home()};
  if (mkdir(folder, 0777) != 0) {
    if (errno == EEXIST)
      vc_cannot_run("%s exists already, and is left as it is", folder);
    vc_cannot_run("cannot make %s: %s", folder, strerror(errno));
  }
  for (int i = 0; i < VC_LENGTH(files); i++) {
    vc_error error;
    filled.text = files[i].text;
    if (!vc_write_file(path_of(folder, i), fill_in, &filled, &error)) {
      remove_project(folder);
      vc_cannot_run("%s", error.message);
    }
  }
  printf("Wrote the plugin project %s. To build and verify it, run this in its folder:\n\n"
         "  cmake -S . -B build && cmake --build build && ctest --test-dir build\n",
         folder);
  return VC_EXIT_OK;
}

const vc_command vc_new_command = {
    .name = "new",
    .operands = "NAME",
    .summary = "write a plugin project, in a new folder of that name",
    .examples = "  vmapcheck new my_ops\n"
                "  vmapcheck new plugins/signal-ops   # its ops are signal_ops::*\n",
    .run = run,
};
