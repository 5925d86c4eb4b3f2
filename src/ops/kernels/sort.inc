/* The kernel of sort.h, for one dtype. */
#include "ops/kernels/line_access.inc"

/* All ones if the order is descending, to flip the keys with. */
VC_INLINE MASK VC_TYPED(reversal)(const vc_lines *lines) {
  return (MASK){0} - (int)*(const bool *)lines->settings;
}

/* Where order must be stable, -0 gets the key of 0. Otherwise a key can be turned back. */
VC_INLINE MASK VC_TYPED(keys_of)(VECTOR x, MASK reversal, bool stable) {
  MASK is_nan = VC_TYPED(vc_is_nan)(x);
  MASK keys = VC_TYPED(order_bits)((MASK)(stable ? x + 0 : x));
  return ((~is_nan & keys) | (is_nan & VC_TYPED(last_key))) ^ reversal;
}

/* Ties go by index, which makes the network stable. */
VC_INLINE void VC_TYPED(put_in_order)(MASK *keys, MASK *indices, bool stable, int64_t a,
                                      int64_t b) {
  MASK first = keys[a];
  MASK second = keys[b];
  MASK lesser = VC_TYPED(lesser)(first, second);
  keys[a] = lesser;
  keys[b] = first ^ second ^ lesser;
  if (!stable)
    return;
  MASK swapped = (first > second) | ((first == second) & (indices[a] > indices[b]));
  MASK difference = (indices[a] ^ indices[b]) & swapped;
  indices[a] ^= difference;
  indices[b] ^= difference;
}

/* Batcher's merge exchange, a network for any length. Each round orders the pairs `distance` apart
 * whose first position has `bit` clear in the first round for that bit, and set in the others. */
VC_INLINE void VC_TYPED(run_network)(MASK *keys, MASK *indices, bool stable, int64_t length) {
  int64_t top = 1;
  while (2 * top < length)
    top *= 2;
  for (int64_t bit = top; bit > 0; bit /= 2) {
    for (int64_t span = 2 * top; span > bit; span /= 2) {
      int64_t offset = span > top ? 0 : bit;
      int64_t distance = span > top ? bit : span - bit;
      for (int64_t i = 0; i + offset + distance < length; i = ((i | bit) + 1) & ~bit)
        VC_TYPED(put_in_order)(keys, indices, stable, i + offset, i + offset + distance);
    }
  }
}

/* Loads a tile as keys, in the first buffer. */
VC_INLINE MASK *VC_TYPED(load_keys)(const vc_lines *lines, int64_t first, bool stable) {
  const ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
  MASK *keys = lines->buffers[0];
  MASK reversal = VC_TYPED(reversal)(lines);
  for (int64_t i = 0, length = lines->length; i < length; i++)
    keys[i] = VC_TYPED(keys_of)(LOAD(tile + i * WIDTH), reversal, stable);
  return keys;
}

static void VC_TYPED(sort_tile_values)(const vc_lines *lines, int64_t first) {
  MASK *keys = VC_TYPED(load_keys)(lines, first, false);
  VC_TYPED(run_network)(keys, NULL, false, lines->length);
  MASK reversal = VC_TYPED(reversal)(lines);
  for (int64_t i = 0, length = lines->length; i < length; i++)
    keys[i] = VC_TYPED(order_bits)(keys[i] ^ reversal);
  VC_TYPED(store_tile)(lines, first);
}

/* Makes the input's element `index` the result's element `position`. */
VC_INLINE void VC_TYPED(place)(const vc_lines *lines, int64_t line, int64_t position,
                               int64_t index) {
  ELEMENT *to = VC_TYPED(line_start)(lines->out, line);
  to[position * lines->out.along] = VC_TYPED(line_start)(lines->in, line)[index * lines->in.along];
  int64_t *indices = lines->indices.data;
  if (indices)
    indices[line * lines->indices.across + position * lines->indices.along] = index;
}

static void VC_TYPED(sort_tile)(const vc_lines *lines, int64_t first) {
  MASK *keys = VC_TYPED(load_keys)(lines, first, true);
  vc_lines local = *lines; /* which no store can change */
  MASK *indices = local.buffers[1];
  for (int32_t i = 0; i < local.length; i++)
    indices[i] = (MASK){0} + i;
  VC_TYPED(run_network)(keys, indices, true, local.length);
  for (int64_t j = 0; j < VC_TYPED(filling)(first, local.count); j++)
    for (int64_t i = 0; i < local.length; i++)
      VC_TYPED(place)(&local, first + j, i, indices[i][j]);
}

static void VC_TYPED(sort_line)(const vc_lines *lines, int64_t line) {
  enum { KEY_BITS = CHAR_BIT * sizeof(ELEMENT) };
  const ELEMENT *from = VC_TYPED(line_start)(lines->in, line);
  MASK reversal = VC_TYPED(reversal)(lines);
  entry *entries = lines->buffers[0];
  for (int64_t i = 0; i < lines->length; i++) {
    MASK key = VC_TYPED(keys_of)(SPLAT(from[i * lines->in.along]), reversal, true);
    entries[i] = (entry){(uint64_t)key[0] ^ (UINT64_C(1) << (KEY_BITS - 1)), i};
  }
  radix_sort(entries, lines->buffers[1], lines->length, KEY_BITS);
  for (int64_t i = 0; i < lines->length; i++)
    VC_TYPED(place)(lines, line, i, entries[i].index);
}

static void VC_TYPED(sort)(const vc_lines *lines) {
  /* The network's work per element grows with the square of log(length); a radix sort's is fixed.
   */
  enum { LONGEST_NETWORK = 128 * WIDTH };
  if (lines->length > LONGEST_NETWORK) {
    for (int64_t line = 0; line < lines->count; line++)
      VC_TYPED(sort_line)(lines, line);
    return;
  }
  for (int64_t first = 0; first < lines->count; first += WIDTH) {
    if (lines->indices.data)
      VC_TYPED(sort_tile)(lines, first);
    else
      VC_TYPED(sort_tile_values)(lines, first);
  }
}

#undef VC_TYPE
