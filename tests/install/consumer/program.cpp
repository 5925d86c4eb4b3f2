// Batches a function, from C++, and makes sure of the BLAS that came with the library.
#include <cstdio>
#include <dlfcn.h>

#include <vmapcheck/vmapcheck.h>

static void squared_norm(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *) {
  out[0] = vc_matmul(c, in[0], in[0]);
}

static bool batches(vc_ctx *c) {
  const int64_t shape[] = {2, 2};
  const double values[] = {1, 2, 3, 4};
  vc_tensor *rows = vc_from_values(c, VC_F64, vc_ints{shape, 2}, values);
  vc_function function{};
  function.run = squared_norm;
  function.input_count = function.output_count = 1;
  vc_tensor *norms;
  vc_vmap(c, function, vc_vmap_options{}, &rows, &norms);
  return vc_item(c, vc_select(c, norms, 0, 0)) == 5 && vc_item(c, vc_select(c, norms, 0, 1)) == 25;
}

static void *loaded_blas() { return dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD); }

static bool large_product_loads_blas(vc_ctx *c) {
  const int openmp = 2;
  const int64_t shape[] = {512, 512};
  vc_tensor *ones = vc_full(c, vc_ints{shape, 2}, vc_int(1), VC_F32);
  if (loaded_blas() ||
      vc_item(c, vc_select(c, vc_select(c, vc_matmul(c, ones, ones), 0, 0), 0, 0)) != 512 ||
      !loaded_blas())
    return false;
  return reinterpret_cast<int (*)()>(dlsym(loaded_blas(), "openblas_get_parallel"))() == openmp;
}

int main() {
  vc_ctx *c = vc_ctx_create();
  const char *complaint = !c || !batches(c) ? "vmap gave wrong values"
                          : !large_product_loads_blas(c)
                              ? "the OpenMP build of OpenBLAS was not loaded on demand"
                              : nullptr;
  vc_ctx_destroy(c);
  if (complaint)
    std::fprintf(stderr, "%s\n", complaint);
  return complaint != nullptr;
}
