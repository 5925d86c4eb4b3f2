/* A hash table of names in a source text. */
#ifndef VC_BASE_SYMBOLS_H
#define VC_BASE_SYMBOLS_H

#include "base/scanner.h"

typedef struct {
  vc_substring name; /* where it first stands in the text */
  uint32_t hash;
  int meaning;
  void *object; /* for a meaning that is no number; NULL until the caller sets it */
} vc_symbol;

/* All zeros is an empty table. */
typedef struct {
  vc_symbol *items; /* in the order that they were added */
  int count;
  int *slots; /* positions in `items`, from 1; at least half are 0; they follow `items` */
  uint32_t slot_count;
} vc_symbols;

/* NULL if there is none. It is valid until another is added. */
const vc_symbol *vc_find_symbol(const vc_symbols *symbols, vc_substring name);
/* The name must be new. NULL if memory is short. */
vc_symbol *vc_add_symbol(vc_symbols *symbols, vc_substring name, int meaning);
/* The symbol of that name, which is added with the meaning 0 if it is new. It is valid until
 * another is added, and is NULL if memory is short. */
vc_symbol *vc_symbol_for(vc_symbols *symbols, vc_substring name);
/* The same, but one that is new is not added. */
vc_symbol vc_look_up(const vc_symbols *symbols, vc_substring name);
/* Leaves the table empty. */
void vc_symbols_free(vc_symbols *symbols);

#endif
