/* The kernel of scan.h, for one dtype. */
#include "ops/kernels/line_access.inc"

/* Advances `count` lines together. With unit strides the compiler vectorises across them. */
VC_INLINE void VC_TYPED(run_band)(vc_lines lines, int64_t first, int64_t count,
                                  VC_TYPED(running) *restrict sums) {
  for (int64_t j = 0; j < count; j++)
    sums[j] = 0;
  for (int64_t i = 0; i < lines.length; i++) {
    const ELEMENT *restrict from = VC_TYPED(line_start)(lines.in, first) + i * lines.in.along;
    ELEMENT *restrict to = VC_TYPED(line_start)(lines.out, first) + i * lines.out.along;
    for (int64_t j = 0; j < count; j++) {
      sums[j] += (VC_TYPED(running))from[j * lines.in.across];
      to[j * lines.out.across] = (ELEMENT)sums[j];
    }
  }
}

static void VC_TYPED(running_sum)(const vc_lines *lines) {
  enum { BAND = 512 };
  vc_lines local = *lines;
  int64_t first = 0;
  if (local.in.across == 1 && local.out.across == 1 && local.count >= VC_CHAINS) {
    VC_TYPED(running) sums[BAND];
    for (; first < local.count; first += BAND)
      VC_TYPED(run_band)(local, first, vc_smaller(local.count - first, BAND), sums);
    return;
  }
  VC_TYPED(running) sums[VC_CHAINS];
  for (; first + VC_CHAINS <= local.count; first += VC_CHAINS)
    VC_TYPED(run_band)(local, first, VC_CHAINS, sums);
  for (; first < local.count; first++)
    VC_TYPED(run_band)(local, first, 1, sums);
}

#undef VC_TYPE
