/* OpenBLAS. */
#ifndef VC_OPS_BLAS_H
#define VC_OPS_BLAS_H

/* The kernels that OpenBLAS chose for this processor, such as "SkylakeX". */
const char *vc_blas_kernel(void);
/* How it was built: "sequential", "pthreads" or "OpenMP". */
const char *vc_blas_threading(void);

#endif
