#include "tensor/context.h"

#include <stdlib.h>

#include "base/text.h"

static bool machine_has(vc_isa isa) {
#if defined(__x86_64__) && !defined(VC_PORTABLE)
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi2");
  if (isa == VC_ISA_AVX2)
    return avx2;
  if (isa == VC_ISA_AVX512)
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
  return isa == VC_ISA_BASELINE;
}

vc_ctx *vc_context_new(int threads) {
  vc_ctx *c = calloc(1, sizeof *c);
  if (!c)
    return NULL;
  c->outermost.is_frame = true;
  c->scope = &c->outermost;
  c->poison.state = VC_HANDLE_POISON;
  c->poison.array.dtype = VC_F32;
  for (int i = 0; i < VC_MAX_RESULTS; i++)
    c->poisons[i] = &c->poison;
  c->threads = threads;
  if (!vc_set_isa(c, VC_ISA_AVX512))
    vc_set_isa(c, VC_ISA_AVX2);
  return c;
}

void vc_context_free(vc_ctx *c) {
  vc_release_all(c);
  vc_buffers_trim(&c->buffers);
  vc_arena_free(&c->scratch);
  vc_arena_free(&c->handles);
  free(c->owned);
  free(c);
}

void vc_set_device(vc_ctx *c, vc_device device) { c->device = device; }

vc_device vc_get_device(const vc_ctx *c) { return c->device; }

bool vc_set_isa(vc_ctx *c, vc_isa isa) {
  if (!machine_has(isa))
    return false;
  c->isa = isa;
  return true;
}

vc_isa vc_get_isa(const vc_ctx *c) { return c->isa; }

const char *vc_isa_name(vc_isa isa) {
  return isa == VC_ISA_AVX512 ? "avx512" : isa == VC_ISA_AVX2 ? "avx2" : "baseline";
}

void vc_set_threads(vc_ctx *c, int threads) {
  enum { MOST_THREADS = 1024 };
  if (threads < 1 || threads > MOST_THREADS)
    vc_fail(c, VC_ERROR_ARGUMENT, "%d threads asked for; the range is 1 to %d", threads,
            MOST_THREADS);
  else
    c->threads = threads;
}

int vc_get_threads(const vc_ctx *c) { return c->threads; }

bool vc_failed(const vc_ctx *c) { return c->error.kind != VC_OK; }

vc_error vc_take_error(vc_ctx *c) {
  vc_error error = c->error;
  c->error.kind = VC_OK;
  c->error.message[0] = '\0';
  return error;
}

vc_tensor *vc_fail(vc_ctx *c, vc_error_kind kind, const char *format, ...) {
  if (vc_failed(c))
    return &c->poison;
  c->error.kind = kind == VC_OK ? VC_ERROR_ARGUMENT : kind;
  c->error_names_op = false;
  vc_writer message = VC_WRITER(c->error.message);
  va_list values;
  va_start(values, format);
  vc_put_list(&message, format, values);
  va_end(values);
  return &c->poison;
}

vc_tensor *vc_fail_out_of_memory(vc_ctx *c) {
  c->ran_short = c->ran_short || !vc_failed(c);
  return vc_fail(c, VC_ERROR_RESOURCE, "out of memory");
}

vc_tensor *vc_fail_with(vc_ctx *c, const vc_error *error) {
  return vc_fail(c, error->kind, "%s", error->message);
}
