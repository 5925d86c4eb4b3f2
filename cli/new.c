/* Writes a plugin project from the files in template/, which the build embeds. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/output_file.h"
#include "base/text.h"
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

typedef struct {
  const char *folder;
  char name[LONGEST_NAME + 1];
  char op_namespace[LONGEST_NAME + 1];
  char home[2 * PATH_MAX]; /* escaped for CMake */
} project;

typedef struct {
  const project *project;
  const char *text;
} filling;

/* The name is the folder's last part. False, with the cause printed, if it is no valid one. */
static bool take_name(project *p) {
  size_t end = strlen(p->folder);
  while (end > 0 && p->folder[end - 1] == '/')
    end--;
  const char *slash = memrchr(p->folder, '/', end);
  const char *name = slash ? slash + 1 : p->folder;
  size_t length = (size_t)(p->folder + end - name);
  if (strspn(name, LETTERS) == 0 || strspn(name, LETTERS "0123456789_-") != length ||
      length > LONGEST_NAME) {
    vc_cannot_run("a plugin's name is a letter, then letters, digits, _ and -, at most %d in all; "
                  "'%.*s' is not",
                  LONGEST_NAME, (int)length, name);
    return false;
  }
  for (size_t i = 0; i < length; i++) {
    p->name[i] = name[i];
    p->op_namespace[i] = name[i] == '-' ? '_' : name[i];
  }
  if (strcmp(p->op_namespace, "vc") != 0)
    return true;
  vc_cannot_run("vc is the namespace of the built-in ops; choose another name");
  return false;
}

/* Where CMake will find this command's package: the prefix of PREFIX/bin/vmapcheck, or else the
 * build folder. It is only a hint, so it may stay empty. */
static void find_home(project *p) {
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0)
    return;
  const char *end = strrchr(self, '/');
  if (end - self >= 4 && strncmp(end - 4, "/bin", 4) == 0)
    end -= 4;
  vc_writer home = VC_WRITER(p->home);
  for (const char *at = self; at < end; at++)
    vc_put(&home, "%s%c", strchr("\\\"$", *at) ? "\\" : "", *at);
}

static void fill_in(FILE *stream, void *user) {
  const filling *f = user;
  const struct {
    const char *blank;
    const char *value;
  } blanks[] = {
      {"@NAME@", f->project->name},
      {"@NAMESPACE@", f->project->op_namespace},
      {"@HOME@", f->project->home},
  };
  for (const char *at = f->text; *at;) {
    int i = 0;
    while (i < VC_LENGTH(blanks) && strncmp(at, blanks[i].blank, strlen(blanks[i].blank)) != 0)
      i++;
    if (i < VC_LENGTH(blanks)) {
      fputs(blanks[i].value, stream);
      at += strlen(blanks[i].blank);
    } else {
      fputc(*at++, stream);
    }
  }
}

/* mkdir has accepted the folder, so it is shorter than PATH_MAX. */
typedef struct {
  char text[PATH_MAX + NAME_MAX];
} path;

static path path_of(const project *p, int file) {
  path result;
  snprintf(result.text, sizeof result.text, "%s/%s", p->folder, files[file].name);
  return result;
}

static void remove_project(const project *p) {
  for (int i = 0; i < VC_LENGTH(files); i++)
    unlink(path_of(p, i).text);
  rmdir(p->folder);
}

static vc_exit write_project(const project *p) {
  if (mkdir(p->folder, 0777) != 0)
    return errno == EEXIST ? vc_cannot_run("%s exists already, and is left as it is", p->folder)
                           : vc_cannot_run("cannot make %s: %s", p->folder, strerror(errno));
  for (int i = 0; i < VC_LENGTH(files); i++) {
    vc_error error;
    if (!vc_write_file(path_of(p, i).text, fill_in, &(filling){p, files[i].text}, &error)) {
      remove_project(p);
      return vc_cannot_run("%s", error.message);
    }
  }
  printf("Wrote the plugin project %s. To build and verify it, run this in its folder:\n\n"
         "  cmake -S . -B build && cmake --build build && ctest --test-dir build\n",
         p->folder);
  return VC_EXIT_OK;
}

static vc_exit run(vc_invocation *invocation) {
  if (!vc_parse_options(invocation, NULL, 0))
    return invocation->status;
  if (invocation->argument_count != 1)
    return vc_cannot_run("new takes one name; see `vmapcheck new --help`");
  project p = {.folder = invocation->arguments[0]};
  if (!take_name(&p))
    return VC_EXIT_CANNOT_RUN;
  find_home(&p);
  return write_project(&p);
}

const vc_command vc_new_command = {
    .name = "new",
    .operands = "NAME",
    .summary = "write a plugin project, in a new folder of that name",
    .examples = "  vmapcheck new my_ops\n"
                "  vmapcheck new plugins/signal-ops   # its ops are signal_ops::*\n",
    .run = run,
};
