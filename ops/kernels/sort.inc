/* The kernel of sort.h, for one dtype. */
#include "ops/kernels/line_access.inc"

/* All ones if the order is descending, to flip the keys with. */
VC_INLINE MASK VC_TYPED(reversal)(const vc_lines *lines) {
  return (MASK){0} - (int)settings_of(lines)->descending;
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

/* The last steps of a bitonic merge, on each run of `size` in a block. */
VC_INLINE void VC_TYPED(settle_runs)(MASK *keys, int size) {
#pragma GCC unroll 4
  for (int level = __builtin_ctz((unsigned)size) - 1; level >= 0; level--)
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i++)
      if ((i >> level & 1) == 0)
        VC_TYPED(put_in_order)(keys, NULL, false, i, i + (1 << level));
}

/* Sorts a block in registers. One that is bitonic already needs fewer steps. */
VC_INLINE void VC_TYPED(sort_block)(MASK *keys, bool is_bitonic) {
  MASK held[BLOCK];
#pragma GCC unroll 16
  for (int i = 0; i < BLOCK; i++)
    held[i] = keys[i];
#pragma GCC unroll 4
  for (int level = is_bitonic ? __builtin_ctz(BLOCK) : 0; level < __builtin_ctz(BLOCK); level++) {
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i++)
      if ((i >> level & 1) == 0)
        VC_TYPED(put_in_order)(held, NULL, false, i, i ^ ((2 << level) - 1));
    VC_TYPED(settle_runs)(held, 1 << level);
  }
  if (is_bitonic)
    VC_TYPED(settle_runs)(held, BLOCK);
#pragma GCC unroll 16
  for (int i = 0; i < BLOCK; i++)
    keys[i] = held[i];
}

/* Sorts a bitonic run of `size`, a power of two. Only `length` keys exist, in whole blocks: the
 * rest count as the greatest, and so would never move. */
static void VC_TYPED(settle)(MASK *keys, int64_t size, int64_t length) {
  if (size == BLOCK) {
    VC_TYPED(sort_block)(keys, true);
    return;
  }
  int64_t half = size / 2;
  for (int64_t i = 0; i + half < length; i++)
    VC_TYPED(put_in_order)(keys, NULL, false, i, i + half);
  VC_TYPED(settle)(keys, half, vc_smaller(length, half));
  if (length > half)
    VC_TYPED(settle)(keys + half, half, length - half);
}

/* A bitonic sort of whole blocks. Going depth first keeps most steps in the level-1 cache. */
static void VC_TYPED(sort_blocks)(MASK *keys, int64_t length) {
  if (length == BLOCK) {
    VC_TYPED(sort_block)(keys, false);
    return;
  }
  int64_t half = BLOCK;
  while (2 * half < length)
    half *= 2;
  VC_TYPED(sort_blocks)(keys, half);
  VC_TYPED(sort_blocks)(keys + half, length - half);
  for (int64_t i = 0; half + i < length; i++)
    VC_TYPED(put_in_order)(keys, NULL, false, half - 1 - i, half + i);
  VC_TYPED(settle)(keys, half, half);
  VC_TYPED(settle)(keys + half, half, length - half);
}

/* Batcher's merge exchange, a network for any length. Each round orders the pairs `distance` apart
 * whose first position has `bit` clear in the first round for that bit, and set in the others. */
VC_INLINE void VC_TYPED(run_network)(MASK *keys, MASK *indices, int64_t length) {
  int64_t top = 1;
  while (2 * top < length)
    top *= 2;
  for (int64_t bit = top; bit > 0; bit /= 2) {
    for (int64_t span = 2 * top; span > bit; span /= 2) {
      int64_t offset = span > top ? 0 : bit;
      int64_t distance = span > top ? bit : span - bit;
      for (int64_t i = 0; i + offset + distance < length; i = ((i | bit) + 1) & ~bit)
        VC_TYPED(put_in_order)(keys, indices, true, i + offset, i + offset + distance);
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
  int64_t padded = vc_divide_up(lines->length, BLOCK) * BLOCK;
  for (int64_t i = lines->length; i < padded; i++)
    keys[i] = (MASK){0} + VC_TYPED(last_key);
  VC_TYPED(sort_blocks)(keys, padded);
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

static void VC_TYPED(place_tile)(const vc_lines *lines, int64_t first, const MASK *indices) {
  vc_lines local = *lines; /* which no store can change */
  int64_t kept = settings_of(lines)->kept;
  for (int64_t j = 0; j < VC_TYPED(filling)(first, local.count); j++)
    for (int64_t i = 0; i < kept; i++)
      VC_TYPED(place)(&local, first + j, i, indices[i][j]);
}

static void VC_TYPED(sort_tile)(const vc_lines *lines, int64_t first) {
  MASK *keys = VC_TYPED(load_keys)(lines, first, true);
  MASK *indices = lines->buffers[1];
  for (int32_t i = 0; i < lines->length; i++)
    indices[i] = (MASK){0} + i;
  VC_TYPED(run_network)(keys, indices, lines->length);
  VC_TYPED(place_tile)(lines, first, indices);
}

/* Adds a key to `count` that are in order, after any that equal it. */
VC_INLINE void VC_TYPED(insert)(MASK *keys, MASK *indices, int64_t count, MASK key, MASK index) {
  MASK here = key;
  MASK its_index = index;
  for (int64_t i = count; i > 0; i--) {
    MASK moves = key < keys[i - 1];
    keys[i] = (moves & keys[i - 1]) | (~moves & here);
    indices[i] = (moves & indices[i - 1]) | (~moves & its_index);
    here = (moves & key) | (~moves & keys[i - 1]);
    its_index = (moves & index) | (~moves & indices[i - 1]);
  }
  keys[0] = here;
  indices[0] = its_index;
}

/* Far into a line, few elements beat the last that is kept, and the rest cost one comparison. */
static void VC_TYPED(select_tile)(const vc_lines *lines, int64_t first) {
  MASK best[MOST_INSERTED + 1];
  MASK indices[MOST_INSERTED + 1];
  int64_t kept = settings_of(lines)->kept;
  vc_lines piece = *lines;
  for (int64_t start = 0; start < lines->length; start += INSERTED_PIECE) {
    piece.in.data = (ELEMENT *)lines->in.data + start * lines->in.along;
    piece.length = vc_smaller(lines->length - start, INSERTED_PIECE);
    const MASK *keys = VC_TYPED(load_keys)(&piece, first, true);
    for (int64_t i = start; i < start + piece.length; i++, keys++)
      if (i < kept || vc_mask_bytes((vc_mask_i32)(*keys < best[kept - 1])))
        VC_TYPED(insert)(best, indices, vc_smaller(i, kept), *keys, (MASK){0} + (int32_t)i);
  }
  VC_TYPED(place_tile)(lines, first, indices);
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
  for (int64_t i = 0, kept = settings_of(lines)->kept; i < kept; i++)
    VC_TYPED(place)(lines, line, i, entries[i].index);
}

static void VC_TYPED(sort)(const vc_lines *lines) {
  /* The network's work per element grows with the square of log(length); a radix sort's is fixed.
   */
  int64_t longest_network = (lines->indices.data ? 128 : 512) * WIDTH;
  _Static_assert(512 * WIDTH <= VC_LONGEST_TILE, "the buffers must hold a tile");
  bool keeps_few = settings_of(lines)->kept <= vc_smaller(lines->length / 2, MOST_INSERTED) &&
                   lines->length <= INT32_MAX;
  if (!keeps_few && lines->length > longest_network) {
    for (int64_t line = 0; line < lines->count; line++)
      VC_TYPED(sort_line)(lines, line);
    return;
  }
  for (int64_t first = 0; first < lines->count; first += WIDTH) {
    if (keeps_few)
      VC_TYPED(select_tile)(lines, first);
    else if (lines->indices.data)
      VC_TYPED(sort_tile)(lines, first);
    else
      VC_TYPED(sort_tile_values)(lines, first);
  }
}

#undef VC_TYPE
