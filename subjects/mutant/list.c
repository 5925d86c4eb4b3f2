#include "subjects/mutant/list.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static const char blanks[] = " \t";

bool vc_entry_names_op(const vc_equivalent *entry, const char *op) {
  const char *separator = strstr(op, "::");
  return strcmp(entry->op, op) == 0 || (separator && strcmp(entry->op, separator + 2) == 0);
}

const vc_equivalent *vc_find_equivalent(const vc_equivalents *list, const char *op,
                                        const char *mutant) {
  for (int i = 0; i < list->count; i++)
    if (vc_entry_names_op(&list->entries[i], op) && strcmp(list->entries[i].mutant, mutant) == 0)
      return &list->entries[i];
  return NULL;
}

/* Blanks may stand next to punctuation, as in "swapped(self, other) :". False if one parts words.
 */
static bool close_up(char *name) {
  char *out = name;
  for (const char *at = name; *at; at++) {
    if (!strchr(blanks, *at))
      *out++ = *at;
    else if (out > name && !strchr("(,", out[-1]) && !strchr("(,) \t", at[1]))
      return false;
  }
  *out = '\0';
  return out > name;
}

static bool parse_entry(const vc_text_file *file, char *line, vc_equivalent *entry,
                        vc_error *error) {
  char *op_end = line + strcspn(line, blanks);
  char *mutant = op_end + strspn(op_end, blanks);
  char *colon = mutant + strcspn(mutant, ":");
  const char *reason = *colon ? colon + 1 + strspn(colon + 1, blanks) : colon;
  bool op_is_whole = op_end[-1] != ':';
  *op_end = *colon = '\0';
  *entry = (vc_equivalent){line, mutant, reason, file->line_number};
  if (!op_is_whole || !close_up(mutant))
    return vc_line_error(file, error,
                         "expected `op mutant: reason`, such as "
                         "`vc::mul swapped(self,other): it commutes`");
  if (!*reason || *reason == '#')
    return vc_line_error(file, error, "`%s %s` needs a colon, and then why it is equivalent", line,
                         mutant);
  return true;
}

bool vc_read_equivalents(vc_equivalents *list, const char *path, vc_error *error) {
  *list = (vc_equivalents){0};
  if (!vc_text_file_read(&list->file, path, error))
    return false;
  for (char *line; (line = vc_next_line(&list->file));) {
    if (*line == '#')
      continue;
    vc_equivalent *entries = reallocarray(list->entries, (size_t)list->count + 1, sizeof *entries);
    if (!entries)
      return vc_error_out_of_memory(error);
    list->entries = entries;
    if (!parse_entry(&list->file, line, &entries[list->count++], error))
      return false;
  }
  return true;
}

void vc_equivalents_free(vc_equivalents *list) {
  vc_text_file_free(&list->file);
  free(list->entries);
  *list = (vc_equivalents){0};
}
