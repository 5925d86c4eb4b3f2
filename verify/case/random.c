#include "verify/case/random.h"

#include <string.h>

#include <Random123/philox.h>

#include "base/hash.h"

uint64_t vc_random_bits(vc_random *random) {
  if (random->left == 0) {
    philox4x32_ctr_t counter;
    memcpy(counter.v, random->counter, sizeof counter.v);
    philox4x32_key_t key = {{(uint32_t)random->seed, (uint32_t)(random->seed >> 32)}};
    memcpy(random->block, philox4x32(counter, key).v, sizeof random->block);
    random->counter[3]++;
    random->left = 4;
  }
  random->left -= 2;
  return (uint64_t)random->block[random->left] << 32 | random->block[random->left + 1];
}

enum { STREAMS = 512, LONGEST_CACHED = 1 << 15, MOST_CACHED_BYTES = 8 << 20 };

typedef struct vc_cached_stream {
  uint64_t seed;
  uint32_t name[3];
  int64_t count;
  double *units;
} cached_stream;

void vc_empty_stream_cache(vc_stream_cache *cache) {
  vc_arena_free(&cache->space.arena);
  cache->streams = NULL;
}

/* The place of a stream that has not begun. It may hold another, or too little of this one. */
static cached_stream *place_of(const vc_random *random) {
  vc_stream_cache *cache = random->cache;
  if (!cache->streams || vc_workspace_bytes(&cache->space) > MOST_CACHED_BYTES) {
    cache->streams = NULL;
    vc_arena_rewind(&cache->space.arena, (vc_arena_mark){0});
    size_t bytes = STREAMS * sizeof(cached_stream);
    cache->streams = memset(vc_take(&cache->space, 1, bytes), 0, bytes);
  }
  uint64_t hash =
      vc_hash_word(vc_hash_word(random->seed >> 32, random->counter[1]), random->counter[2]);
  return &cache->streams[hash % STREAMS];
}

static void draw_units(vc_random *random, double *units, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    units[i] = vc_random_unit(random);
}

void vc_random_units(vc_random *random, double *units, int64_t count) {
  int64_t copied = 0;
  if (random->cache && random->counter[3] == 0 && count > 1 && count <= LONGEST_CACHED) {
    copied = count / 2 * 2; /* whole blocks, after which the stream can go on */
    cached_stream *stream = place_of(random);
    if (stream->count < copied || stream->seed != random->seed ||
        memcmp(stream->name, random->counter, sizeof stream->name) != 0) {
      double *room = vc_take(&random->cache->space, copied, sizeof *room);
      *stream = (cached_stream){.seed = random->seed, .count = copied, .units = room};
      memcpy(stream->name, random->counter, sizeof stream->name);
      draw_units(random, room, copied);
    }
    memcpy(units, stream->units, (size_t)copied * sizeof *units);
    random->counter[3] = (uint32_t)(copied / 2);
  }
  draw_units(random, units + copied, count - copied);
}
