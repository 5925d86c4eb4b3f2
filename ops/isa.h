/* Choosing kernels at run time.
 *
 * Each source in ops/kernels/ is compiled once for each instruction set, and defines one table of
 * functions as VC_THIS_ISA(name). Its header declares all the builds with VC_DECLARE_KERNELS. */
#ifndef VC_OPS_ISA_H
#define VC_OPS_ISA_H

#include <vmapcheck/context.h>

enum { VC_WIDEST_VECTOR = 64, VC_CACHE_LINE = 64 }; /* in bytes */

#if defined(__x86_64__) && !defined(VC_PORTABLE)
#define VC_DECLARE_KERNELS(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define VC_KERNELS(c, name)                                                                        \
  (vc_get_isa(c) == VC_ISA_AVX512 ? &name##_avx512                                                 \
   : vc_get_isa(c) == VC_ISA_AVX2 ? &name##_avx2                                                   \
                                  : &name##_baseline)
#else
#define VC_DECLARE_KERNELS(type, name) extern const type name##_baseline
#define VC_KERNELS(c, name) ((void)(c), &name##_baseline)
#endif

#endif
