#include "support/testing.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "tensor/context.h"

int open_context(void **state) {
  vc_ctx *c = vc_ctx_create();
  if (c)
    c->buffers.guarded = true;
  *state = c;
  return c ? 0 : -1;
}

int close_context(void **state) {
  vc_ctx *c = *state;
  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    print_error("an error was left on the context: %s\n", error.message);
  vc_release_all(c);
  bool overrun = c->buffers.overrun;
  if (overrun)
    print_error("a buffer was overrun\n");
  vc_ctx_destroy(c);
  return error.kind == VC_OK && !overrun ? 0 : -1;
}

vc_tensor *tensor_of(vc_ctx *c, vc_dtype dtype, vc_ints shape, values row_major) {
  vc_tensor *tensor = vc_empty(c, dtype, shape);
  if (vc_failed(c))
    return tensor;
  assert_int_equal(vc_count(tensor), row_major.count);
  for (int i = 0; i < row_major.count; i++)
    vc_write(vc_array_of(c, tensor), i, row_major.items[i]);
  return tensor;
}

vc_tensor *counting_tensor(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  vc_tensor *tensor = vc_empty(c, dtype, shape);
  const vc_array *array = vc_array_of(c, tensor);
  for (int64_t i = 0, count = vc_array_count(array); i < count; i++)
    vc_store_int(vc_array_offset(array, i), dtype, i);
  return tensor;
}

vc_tensor *random_tensor(vc_ctx *c, vc_dtype dtype, vc_ints shape, uint64_t seed) {
  vc_tensor *tensor = vc_empty(c, dtype, shape);
  const vc_array *array = vc_array_of(c, tensor);
  uint64_t state = (seed + 1) * UINT64_C(0x9E3779B97F4A7C15);
  for (int64_t i = 0, count = vc_array_count(array); i < count; i++) {
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    double unit = (double)(state >> 11) * 0x1p-53;
    double value = dtype == VC_BOOL           ? unit < 0.5
                   : vc_dtype_is_float(dtype) ? 4 * unit - 2
                                              : floor(19 * unit) - 9;
    vc_store_real(vc_array_offset(array, i), dtype, value);
  }
  return tensor;
}

static void fail_at(const char *file, int line, const char *format, ...) VC_PRINTF(3, 4);
static void fail_at(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprint_error(format, arguments);
  va_end(arguments);
  print_error("\n");
  _fail(file, line);
}

static bool element_is_close(const vc_array *got, const vc_array *want, int64_t i, double allowed) {
  if (vc_dtype_is_discrete(want->dtype))
    return vc_read_int(got, i) == vc_read_int(want, i);
  double a = vc_read(got, i);
  double b = vc_read(want, i);
  return a == b || (isnan(a) && isnan(b)) || (isfinite(b) && fabs(a - b) <= allowed);
}

void check_close(vc_ctx *c, vc_tensor *actual, vc_tensor *expected, double epsilons,
                 bool each_by_itself, const char *file, int line) {
  const vc_array *got = vc_array_of(c, actual);
  const vc_array *want = vc_array_of(c, expected);
  const char *isa = vc_isa_name(vc_get_isa(c));
  if (vc_failed(c))
    fail_at(file, line, "unexpected error (%s): %s", isa, vc_take_error(c).message);
  if (got->dtype != want->dtype || !vc_ints_equal(vc_shape(actual), vc_shape(expected)))
    fail_at(file, line, "got %s, expected %s", vc_spell_type(got).text, vc_spell_type(want).text);
  double relative = epsilons * vc_dtype_table[want->dtype].epsilon;
  double scale = 0;
  for (int64_t i = 0, count = vc_array_count(want); i < count; i++)
    scale = isfinite(vc_read(want, i)) ? fmax(scale, fabs(vc_read(want, i))) : scale;
  for (int64_t i = 0, count = vc_array_count(want); i < count; i++)
    if (!element_is_close(got, want, i,
                          relative * (each_by_itself ? fabs(vc_read(want, i)) : scale)))
      fail_at(file, line, "element %" PRId64 " of %s is %.17g, expected %.17g (%s, %d threads)", i,
              vc_spell_type(want).text, vc_read(got, i), vc_read(want, i), isa, vc_get_threads(c));
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  if (!strstr(text, part))
    fail_at(file, line, "\"%s\" is not in:\n%s", part, text);
}

void check_error(vc_ctx *c, vc_error_kind kind, const char *text, const char *file, int line) {
  vc_error error = vc_take_error(c);
  if (error.kind != kind)
    fail_at(file, line, "expected an error of kind '%s', got '%s': %s", vc_error_kind_name(kind),
            vc_error_kind_name(error.kind), error.message);
  check_contains(error.message, text, file, line);
}

void check_cpu_matches_ref(vc_ctx *c, compute_fn *compute, void *user, double epsilons,
                           const char *file, int line) {
  vc_isa best = vc_get_isa(c);
  int usual_threads = vc_get_threads(c);
  vc_scope_begin(c);
  vc_set_device(c, VC_REF);
  vc_tensor *expected = compute(c, user);
  vc_set_device(c, VC_CPU);
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
    for (int threads = 1; threads <= 3; threads += 2) {
      vc_set_threads(c, threads);
      vc_scope_begin(c);
      check_close(c, compute(c, user), expected, epsilons, false, file, line);
      vc_scope_end(c);
    }
  }
  vc_scope_end(c);
  vc_set_isa(c, best);
  vc_set_threads(c, usual_threads);
}
