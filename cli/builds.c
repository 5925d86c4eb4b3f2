#include "cli/builds.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/output.h"

/* Only what is loaded counts, so stripping a file or compiling it in another folder changes
 * nothing. The header and the notes are loaded, but they tell of the debugging information too. */
static uint64_t digest_of_image(char *image, size_t size) {
  const ElfW(Ehdr) header = *(ElfW(Ehdr) *)image;
  memset(image, 0, sizeof header);
  if (header.e_phoff + header.e_phnum * sizeof(ElfW(Phdr)) > size)
    return 0;
  const ElfW(Phdr) *segments = (ElfW(Phdr) *)(image + header.e_phoff);
  for (const ElfW(Phdr) *at = segments; at < segments + header.e_phnum; at++)
    if (at->p_type == PT_NOTE && at->p_offset + at->p_filesz <= size)
      memset(image + at->p_offset, 0, at->p_filesz);
  uint64_t digest = VC_EMPTY_HASH;
  for (const ElfW(Phdr) *at = segments; at < segments + header.e_phnum; at++)
    if (at->p_type == PT_LOAD && at->p_offset + at->p_filesz <= size)
      digest = vc_hash_bytes(digest, image + at->p_offset, at->p_filesz);
  return digest;
}

/* It reads the file, since loading has put addresses among the data in memory. */
static const vc_build *new_build(const char *name, const char *path, const vc_build *next) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  char *image =
      file >= 0 && fstat(file, &status) == 0
          ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0)
          : MAP_FAILED;
  if (image == MAP_FAILED)
    vc_cannot_run("cannot read %s: %s", path, strerror(errno));
  vc_build *build = vc_lasting(1, sizeof *build);
  *build = (vc_build){name, digest_of_image(image, (size_t)status.st_size), next};
  munmap(image, (size_t)status.st_size);
  close(file);
  return build;
}

static bool is_plugin(const vc_registry *registry, const struct link_map *object) {
  for (const vc_library *library = registry->libraries; library; library = library->next) {
    const struct link_map *plugin = NULL;
    if (dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&plugin) == 0 && plugin == object)
      return true;
  }
  return false;
}

/* The machines of one run need not have had the same updates. */
static bool is_of_system(const char *path) {
  return strncmp(path, "/lib", strlen("/lib")) == 0 ||
         strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0;
}

const vc_build *vc_list_builds(const vc_registry *registry) {
  const vc_build *builds = new_build("vmapcheck", "/proc/self/exe", NULL);
  const struct link_map *object = NULL;
  void *program = dlopen(NULL, RTLD_NOW);
  dlinfo(program, RTLD_DI_LINKMAP, (void *)&object);
  dlclose(program);
  /* Objects are in the order of their loading, so a plugin's libraries come after it. */
  while (object && !is_plugin(registry, object))
    object = object->l_next;
  for (; object; object = object->l_next)
    if (is_plugin(registry, object) || !is_of_system(object->l_name))
      builds = new_build(basename(object->l_name), object->l_name, builds);
  return builds;
}
