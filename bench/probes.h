/* Loops that do nothing but arithmetic, or nothing but read, as fast as one core can. */
#ifndef VC_BENCH_PROBES_H
#define VC_BENCH_PROBES_H

#include <stdint.h>

#include <vmapcheck/context.h>

enum { VC_PROBE_BLOCK = 2048 };

typedef struct {
  int streams;  /* 1, 2, 4 or 8 parts of the memory are read side by side */
  int prefetch; /* how many bytes ahead, up to VC_PROBE_BLOCK; 0 leaves it to the hardware */
} vc_read_pattern;

/* Gives the flops that it did. */
typedef double vc_arithmetic_probe(int64_t steps);
/* `bytes` is a multiple of VC_PROBE_BLOCK. */
typedef void vc_memory_probe(const char *data, int64_t bytes, vc_read_pattern pattern);

typedef struct {
  vc_arithmetic_probe *multiply_add_f32, *multiply_add_f64;
  vc_memory_probe *read;
} vc_probes;

const vc_probes *vc_probes_for(vc_isa isa);

#endif
