/* What tells the code of one run from that of another, so that their results are not merged. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/tasks.h"
#include "tensor/context.h"
#include "trace/program.h"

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

/* The command, the registry's plugins, and the libraries that those brought with them, apart from
 * the system's. */
static const vc_build *list_builds(const vc_registry *registry) {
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

/* Of all that an op declares. Its code is in the digest of a build. */
static uint64_t digest_of_op(const vc_op *op) {
  char facts[64];
  snprintf(facts, sizeof facts, "%u %d%d%d%d%d%d", op->flags, !op->kernel, !op->decompose,
           !op->rule, !op->canonical, !op->jvp, !op->transpose);
  uint64_t digest = vc_hash_text(vc_hash_text(VC_EMPTY_HASH, op->schema), facts);
  for (const char *const *sample = op->samples; sample && *sample; sample++)
    digest = vc_hash_text(digest, *sample);
  return digest;
}

static uint64_t digest_of_subject(void *self, int index) {
  const vc_op_subject *subject = &((vc_checking *)self)->ops->subjects[index];
  if (!subject->program)
    return digest_of_op(&subject->entry->op);
  uint64_t digest =
      vc_hash_text(VC_EMPTY_HASH, vc_program_text(subject->host->c, subject->program));
  for (int i = 0; subject->in_dims && i < subject->program->parameter_count; i++)
    digest = vc_hash_text(digest, subject->in_dims[i] == VC_UNBATCHED ? "None" : "0");
  return digest;
}

/* A rule matters to the programs and ops that call its op too, whose own digests do not show it. */
static const char **ops_without_rules(const vc_registry *registry) {
  const char **names = vc_lasting(registry->count + 1, sizeof *names);
  for (int i = 0, count = 0; i < registry->count; i++)
    if (registry->entries[i]->withheld_rule)
      names[count++] = registry->entries[i]->signature.name;
  return names;
}

void vc_identify_code(vc_subjects *subjects, const vc_registry *registry) {
  subjects->digest = digest_of_subject;
  subjects->builds = list_builds(registry);
  subjects->withheld = ops_without_rules(registry);
}
