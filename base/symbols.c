#include "base/symbols.h"

#include <stdlib.h>

#include "base/hash.h"

static uint32_t hash_of(vc_substring name) {
  return (uint32_t)vc_hash_bytes(VC_EMPTY_HASH, name.start, (size_t)name.length);
}

/* The name's slot, or the empty one that it would take. */
static int *slot_of(const vc_symbols *symbols, vc_substring name, uint32_t hash) {
  for (uint32_t at = hash;; at++) {
    int *slot = &symbols->slots[at & (symbols->slot_count - 1)];
    const vc_symbol *symbol = *slot ? &symbols->items[*slot - 1] : NULL;
    if (!symbol || (symbol->hash == hash && vc_substrings_equal(symbol->name, name)))
      return slot;
  }
}

/* From 1, or 0 if the name is not there. */
static int place_of(const vc_symbols *symbols, vc_substring name) {
  return symbols->count ? *slot_of(symbols, name, hash_of(name)) : 0;
}

const vc_symbol *vc_find_symbol(const vc_symbols *symbols, vc_substring name) {
  int place = place_of(symbols, name);
  return place ? &symbols->items[place - 1] : NULL;
}

static bool grow(vc_symbols *symbols) {
  uint32_t slot_count = symbols->slot_count ? 2 * symbols->slot_count : 32;
  size_t bytes = slot_count / 2 * sizeof(vc_symbol) + slot_count * sizeof(int);
  vc_symbol *items = realloc(symbols->items, bytes);
  if (!items)
    return false;
  int *slots = memset(items + slot_count / 2, 0, slot_count * sizeof(int));
  *symbols = (vc_symbols){items, symbols->count, slots, slot_count};
  for (int i = 0; i < symbols->count; i++)
    *slot_of(symbols, items[i].name, items[i].hash) = i + 1;
  return true;
}

vc_symbol *vc_add_symbol(vc_symbols *symbols, vc_substring name, int meaning) {
  if ((uint32_t)symbols->count == symbols->slot_count / 2 && !grow(symbols))
    return NULL;
  vc_symbol *added = &symbols->items[symbols->count];
  *added = (vc_symbol){name, hash_of(name), meaning, NULL};
  *slot_of(symbols, name, added->hash) = ++symbols->count;
  return added;
}

vc_symbol *vc_symbol_for(vc_symbols *symbols, vc_substring name) {
  int place = place_of(symbols, name);
  return place ? &symbols->items[place - 1] : vc_add_symbol(symbols, name, 0);
}

vc_symbol vc_look_up(const vc_symbols *symbols, vc_substring name) {
  const vc_symbol *known = vc_find_symbol(symbols, name);
  return known ? *known : (vc_symbol){0};
}

void vc_symbols_free(vc_symbols *symbols) {
  free(symbols->items);
  *symbols = (vc_symbols){0};
}
