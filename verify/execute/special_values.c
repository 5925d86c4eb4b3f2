#include "verify/execute/special_values.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/execute/domain.h"

/* The first word of a random stream's name. values.c and rerun.c have those before. */
enum { COMMON_ROW = 3, CHOOSING };

/* Every finite float of the dtype is below 2 to this power. */
static int exponent_limit(vc_dtype dtype) {
  return dtype == VC_F64 ? 1024 : dtype == VC_F16 ? 16 : 128;
}

/* From 0.5 to 1, rising with the magnitude. */
static double upper_half(double value) { return 1 - 0.5 / (1 + fmin(fabs(value), 8)); }

/* Ordinary values are within a few powers of two of 1. A root's square is so far out of range that
 * no rounding decides whether it overflows or vanishes. */
static double special_float(vc_special_kind kind, vc_dtype dtype, double value, double common) {
  int limit = exponent_limit(dtype), digits = -ilogb(vc_dtype_table[dtype].epsilon);
  switch (kind) {
  case VC_SPECIAL_LARGEST:
    return ldexp(copysign(upper_half(value), value), limit);
  case VC_SPECIAL_LOWEST:
    return ldexp(-upper_half(value), limit);
  case VC_SPECIAL_LARGE_ROOT:
    return ldexp(value, limit / 2 + 2);
  case VC_SPECIAL_SMALLEST:
    return ldexp(copysign(upper_half(value), value), 6 - limit);
  case VC_SPECIAL_SMALL_ROOT:
    return ldexp(value, dtype == VC_F16 ? -12 : -(limit + digits) / 2 - 6);
  case VC_SPECIAL_TINY:
    return ldexp(value, 2 - digits);
  case VC_SPECIAL_OFFSET:
    return value + ldexp(common, digits / 2 + 1);
  case VC_SPECIAL_CLOSE:
    return common + ldexp(value - common, -digits / 2);
  default:
    return value;
  }
}

static int64_t special_integer(vc_special_kind kind, vc_dtype dtype, int64_t value,
                               vc_random *random) {
  bool is_signed = vc_dtype_table[dtype].category == VC_CLASS_SIGNED;
  int bits = 8 * vc_dtype_size(dtype) - is_signed;
  uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
  uint64_t largest = UINT64_MAX >> (64 - bits);
  switch (kind) {
  case VC_SPECIAL_LARGEST:
    return (int64_t)(largest - size);
  case VC_SPECIAL_LOWEST:
    return (int64_t)((is_signed ? ~largest : 0) + size);
  case VC_SPECIAL_LARGE_ROOT:
    return (int64_t)((UINT64_C(1) << (bits + 1) / 2) + size);
  case VC_SPECIAL_POWERS:
    size = (UINT64_C(2) << vc_random_below(random, bits - 1)) + size % 3 - 1;
    return (int64_t)(value < 0 ? -size : size);
  default:
    return value;
  }
}

static void drop_signs(const vc_lanes *lanes) {
  for (int64_t i = 0, count = lanes->count * vc_part_count(lanes); i < count; i++)
    vc_store_real(vc_part_at(lanes, 0, i), vc_part_dtype(lanes), fabs(vc_part_value(lanes, 0, i)));
}

static int64_t row_length(const vc_input *input) {
  return input->rank > 0 ? input->shape[input->rank - 1] : 1;
}

/* One row for all lanes, which is the same for all inputs of one domain. */
static double *common_row(vc_workspace *space, const vc_batch *batch, vc_input input,
                          uint64_t seed) {
  input.shape[0] = row_length(&input);
  input.rank = 1;
  double *row = vc_take(space, input.shape[0], sizeof *row);
  vc_random random = vc_random_stream(seed, COMMON_ROW, 0, 0);
  vc_draw_lane(&input, batch->whole_numbers, &random, row);
  return row;
}

static void make_singular(vc_special_kind kind, const vc_lanes *lanes, const double *row,
                          int64_t length) {
  size_t size = vc_dtype_size(lanes->first.dtype);
  for (int64_t lane = 0; lane < lanes->count; lane++) {
    char *data = vc_lane_data(lanes, lane);
    for (int64_t i = 0; i < lanes->elements; i++) {
      if (kind == VC_SPECIAL_EQUAL_ROWS)
        memmove(data + i * size, data + i % length * size, size);
      else
        vc_store_real(data + i * size, lanes->first.dtype,
                      kind == VC_SPECIAL_EQUAL         ? row[i % length]
                      : kind == VC_SPECIAL_MINUS_ZEROS ? -0.0
                                                       : kind == VC_SPECIAL_ONES);
    }
  }
}

/* Halves of 1, or of a number among the attributes, such as a threshold or a step. */
static void move_to_boundaries(const vc_sample *sample, const vc_input *input, vc_random *random,
                               const vc_lanes *lanes) {
  const vc_domain *domain = &input->domain;
  for (int64_t i = 0; i < lanes->count * vc_part_count(lanes); i++) {
    int64_t chosen = vc_random_below(random, sample->attribute_count + 1);
    vc_value unit = chosen < sample->attribute_count ? sample->attributes[chosen].value : vc_none();
    double halves = vc_random_below(random, 2) ? 2 : (double)(1 + vc_random_below(random, 7));
    double value = copysign(halves / 2 * (unit.kind == VC_VALUE_REAL ? unit.real : 1),
                            vc_part_value(lanes, 0, i));
    bool is_outside =
        (domain->words & VC_DOMAIN_RANGE) && (value < domain->low || value > domain->high);
    if (value != 0 && fabs(value) < 0x1p10 && !is_outside)
      vc_store_real(vc_part_at(lanes, 0, i), vc_part_dtype(lanes), value);
  }
}

void vc_make_special(vc_workspace *space, const vc_batch *batch, int index, uint64_t seed,
                     const vc_lanes *lanes) {
  const vc_sample *sample = batch->sample;
  const vc_input *input = &sample->inputs[index];
  vc_special_kind kind = batch->special.kind;
  if (kind <= VC_SPECIAL_ONE_SIGN && vc_has_free_signs(input))
    drop_signs(lanes);
  if (!vc_has_input(batch->special.bundles, sample, index) ||
      !vc_special_suits(kind, sample, index))
    return;
  vc_random random = vc_random_stream(seed, CHOOSING, (uint32_t)index, 0);
  if (kind == VC_SPECIAL_BOUNDARIES) {
    move_to_boundaries(sample, input, &random, lanes);
    return;
  }
  const double *row = common_row(space, batch, *input, seed);
  if (kind >= VC_SPECIAL_FIRST_SINGULAR) {
    make_singular(kind, lanes, row, row_length(input));
    return;
  }
  if (kind == VC_SPECIAL_OPPOSED)
    kind = __builtin_popcountll(batch->special.bundles & vc_first(vc_bundle_of(sample, index))) % 2
               ? VC_SPECIAL_LOWEST
               : VC_SPECIAL_LARGEST;
  vc_dtype dtype = vc_part_dtype(lanes);
  int64_t parts = vc_part_count(lanes) / lanes->elements;
  for (int64_t i = 0; i < lanes->count * vc_part_count(lanes); i++) {
    char *part = vc_part_at(lanes, 0, i);
    double common = i % parts                   ? 0
                    : kind == VC_SPECIAL_OFFSET ? 1
                                                : row[i / parts % row_length(input)];
    if (vc_dtype_is_discrete(dtype))
      vc_store_int(part, dtype, special_integer(kind, dtype, vc_load_int(part, dtype), &random));
    else if (i % parts == 0 || vc_load_real(part, dtype) != 0)
      vc_store_real(part, dtype, special_float(kind, dtype, vc_load_real(part, dtype), common));
  }
}
