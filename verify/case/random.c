#include "verify/case/random.h"

#include <string.h>

#include <Random123/philox.h>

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
