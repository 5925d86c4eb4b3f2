/* A list of mutants that no sample can kill: lines of the form "op mutant: reason". */
#ifndef VC_SUBJECTS_MUTANT_LIST_H
#define VC_SUBJECTS_MUTANT_LIST_H

#include "base/text_file.h"

typedef struct {
  const char *op;
  const char *mutant;
  const char *reason;
  int line;
} vc_equivalent;

/* All zeros is the empty list. */
typedef struct {
  vc_text_file file;
  vc_equivalent *entries;
  int count;
} vc_equivalents;

/* The list is to be freed either way. */
bool vc_read_equivalents(vc_equivalents *list, const char *path, vc_error *error);
void vc_equivalents_free(vc_equivalents *list);

/* `op` has its namespace, which the entry may leave out. */
bool vc_entry_names_op(const vc_equivalent *entry, const char *op);
/* NULL if the mutant is not listed. */
const vc_equivalent *vc_find_equivalent(const vc_equivalents *list, const char *op,
                                        const char *mutant);

#endif
