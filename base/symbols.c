#include "base/symbols.h"

#include <stdlib.h>

#include "base/hash.h"

static uint32_t hash_of(vc_substring name) {
  return (uint32_t)vc_hash_bytes(VC_EMPTY_HASH, name.start, (size_t)name.length);
}

const vc_symbol *vc_find_symbol(const vc_symbols *symbols, vc_substring name) {
  if (symbols->count == 0)
    return NULL;
  uint32_t hash = hash_of(name);
  uint32_t mask = symbols->slot_count - 1;
  for (uint32_t at = hash & mask; symbols->slots[at]; at = (at + 1) & mask) {
    const vc_symbol *symbol = &symbols->items[symbols->slots[at] - 1];
    if (symbol->hash == hash && vc_substrings_equal(symbol->name, name))
      return symbol;
  }
  return NULL;
}

static void take_slot(vc_symbols *symbols, int position) {
  uint32_t mask = symbols->slot_count - 1;
  uint32_t at = symbols->items[position].hash & mask;
  while (symbols->slots[at])
    at = (at + 1) & mask;
  symbols->slots[at] = position + 1;
}

static bool grow(vc_symbols *symbols) {
  uint32_t slot_count = symbols->slot_count ? 2 * symbols->slot_count : 32;
  vc_symbol *items = realloc(symbols->items, slot_count / 2 * sizeof *items);
  if (!items)
    return false;
  symbols->items = items;
  int *slots = calloc(slot_count, sizeof *slots);
  if (!slots)
    return false;
  free(symbols->slots);
  symbols->slots = slots;
  symbols->slot_count = slot_count;
  for (int i = 0; i < symbols->count; i++)
    take_slot(symbols, i);
  return true;
}

bool vc_add_symbol(vc_symbols *symbols, vc_substring name, int meaning) {
  if ((uint32_t)symbols->count == symbols->slot_count / 2 && !grow(symbols))
    return false;
  symbols->items[symbols->count] = (vc_symbol){name, hash_of(name), meaning};
  take_slot(symbols, symbols->count++);
  return true;
}

void vc_symbols_free(vc_symbols *symbols) {
  free(symbols->items);
  free(symbols->slots);
  *symbols = (vc_symbols){0};
}
