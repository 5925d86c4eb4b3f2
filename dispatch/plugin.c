/* Loading a plugin from a shared library. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "dispatch/registry.h"
#include "tensor/context.h"

/* dlopen maps segments without checking that the file holds them, and then dies of SIGBUS. */
static bool is_cut_off(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  struct stat status;
  ElfW(Ehdr) header;
  ElfW(Phdr) segment;
  bool is_elf = fstat(fileno(file), &status) == 0 && fread(&header, sizeof header, 1, file) == 1 &&
                memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                header.e_phentsize == sizeof segment &&
                fseek(file, (long)header.e_phoff, SEEK_SET) == 0;
  bool cut_off = false;
  for (int i = 0; is_elf && !cut_off && i < header.e_phnum; i++)
    cut_off = fread(&segment, sizeof segment, 1, file) != 1 ||
              segment.p_offset + segment.p_filesz > (uint64_t)status.st_size;
  fclose(file);
  return cut_off;
}

/* By its full path, or dlopen would look for a bare file name in the system's directories. */
static void *open_library(vc_ctx *c, const char *path) {
  if (is_cut_off(path)) {
    vc_fail(c, VC_ERROR_ARGUMENT, "the file is cut off; build it again");
    return NULL;
  }
  char *full_path = realpath(path, NULL);
  if (!full_path) {
    vc_fail(c, VC_ERROR_RESOURCE, "%s", strerror(errno));
    return NULL;
  }
  void *handle = dlopen(full_path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    const char *cause = dlerror();
    size_t length = strlen(full_path);
    if (strncmp(cause, full_path, length) == 0 && strncmp(cause + length, ": ", 2) == 0)
      cause += length + 2;
    vc_fail(c, VC_ERROR_ARGUMENT, "it does not load as a shared library: %s", cause);
  }
  free(full_path);
  return handle;
}

/* True if the registry has taken the handle over. */
static bool adopt_library(vc_ctx *c, void *handle) {
  for (const vc_library *loaded = c->registry->libraries; loaded; loaded = loaded->next)
    if (loaded->handle == handle)
      return false;
  const vc_plugin *plugin = dlsym(handle, "vmapcheck_plugin");
  vc_library *library = vc_allocated(c, vc_arena_alloc(&c->registry->memory, sizeof *library));
  if (!plugin)
    vc_fail(c, VC_ERROR_ARGUMENT, "it is no vmapcheck plugin: it has no table; see VC_PLUGIN");
  vc_register(c, plugin);
  if (!library || vc_failed(c))
    return false;
  *library = (vc_library){handle, c->registry->libraries};
  c->registry->libraries = library;
  return true;
}

void vc_load_plugin(vc_ctx *c, const char *path) {
  if (vc_failed(c) || !path) {
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin's path is NULL");
    return;
  }
  void *handle = open_library(c, path);
  if (handle && !adopt_library(c, handle))
    dlclose(handle);
  if (vc_failed(c)) {
    vc_error cause = vc_take_error(c);
    vc_fail(c, cause.kind, "cannot load the plugin %s: %s", path, cause.message);
  }
}
