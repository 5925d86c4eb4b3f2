#include "verify/execute/domain.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/dtype.h"
#include "base/hash.h"

typedef struct {
  double low, high; /* inclusive */
  bool whole;
} interval;

/* How far from zero the values go where the domain does not say. */
static double reach_of(const vc_input *input, bool whole) {
  double usual = vc_dtype_is_discrete(input->dtype) && !whole ? 9 : 4;
  if (!(input->domain.words & VC_DOMAIN_DISTINCT) || !(whole || vc_dtype_is_discrete(input->dtype)))
    return usual;
  double needed = fmax(usual, (double)vc_input_count(input));
  return vc_dtype_size(input->dtype) == 1 ? fmin(needed, INT8_MAX) : needed;
}

static interval interval_of(const vc_input *input, bool whole) {
  const vc_domain *domain = &input->domain;
  bool discrete = vc_dtype_is_discrete(input->dtype);
  if ((domain->words & (VC_DOMAIN_INDEX | VC_DOMAIN_RANGE)) == VC_DOMAIN_INDEX)
    return (interval){0, (double)vc_larger(domain->extent - 1, 0), true};
  /* A range that floats fell in by chance would leave integers one value. */
  if ((domain->words & VC_DOMAIN_RANGE) && !(discrete && (domain->words & VC_DOMAIN_TENTATIVE))) {
    interval wholes = {ceil(domain->low), floor(domain->high), true};
    if (discrete)
      return (interval){wholes.low, fmax(wholes.low, wholes.high), true};
    bool usable = whole && wholes.low < wholes.high && !(domain->words & VC_DOMAIN_DISTINCT);
    return usable ? wholes : (interval){domain->low, domain->high, false};
  }
  double reach = input->dtype == VC_BOOL ? 1 : reach_of(input, whole);
  whole = whole || discrete;
  if (domain->words & (VC_DOMAIN_POSITIVE | VC_DOMAIN_NONZERO))
    return (interval){whole ? 1 : 0.25, reach, whole};
  bool has_sign = !discrete || vc_dtype_table[input->dtype].category == VC_CLASS_SIGNED;
  return (interval){has_sign ? -reach : 0, reach, whole};
}

static double between(interval range, double unit) {
  if (range.whole)
    return range.low + floor(unit * (range.high - range.low + 1));
  return range.low * (1 - unit) + range.high * unit;
}

/* Thin tails out to 3, and a variance near 1, at the cost of a few products. */
static double bell_at(double unit) {
  double t = 2 * unit - 1;
  return t * (1.2 + 1.8 * t * t * t * t * t * t);
}

static void swap_blocks(double *a, double *b, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double held = a[i];
    a[i] = b[i];
    b[i] = held;
  }
}

static void shuffle(double *blocks, int64_t count, int64_t block_size, vc_random *random) {
  for (int64_t i = count - 1; i > 0; i--)
    swap_blocks(blocks + i * block_size, blocks + vc_random_below(random, i + 1) * block_size,
                block_size);
}

/* One value from each of `count` strata, with a gap between strata of floats. */
static void draw_distinct(interval range, vc_random *random, double *values, int64_t count) {
  double width = (range.high - range.low + range.whole) / (double)count;
  for (int64_t i = 0; i < count; i++) {
    double low = range.low + (double)i * width;
    interval stratum = {low + width / 4, low + 3 * width / 4, false};
    if (range.whole)
      stratum = (interval){floor(low), fmax(floor(low), floor(low + width - 1)), true};
    values[i] = between(stratum, vc_random_unit(random));
  }
  shuffle(values, count, 1, random);
}

static void draw_independently(interval range, bool bell, vc_random *random, double *values,
                               int64_t count) {
  vc_random_units(random, values, count);
  for (int64_t i = 0; i < count; i++)
    values[i] = bell ? bell_at(values[i]) : between(range, values[i]);
}

static int rising(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A diagonal that outweighs the rest of its row keeps the matrix well conditioned. */
static void dominate_diagonal(double *matrix, int64_t rows, int64_t columns, bool positive) {
  for (int64_t i = 0; i < vc_smaller(rows, columns); i++) {
    double *row = matrix + i * columns;
    double weight = 1;
    for (int64_t j = 0; j < columns; j++)
      weight += fabs(row[j]);
    row[i] = positive ? weight : copysign(weight, row[i]);
  }
}

static void shape_matrix(unsigned words, vc_random *random, double *matrix, int64_t rows,
                         int64_t columns) {
  for (int64_t i = 0; i < rows; i++) {
    for (int64_t j = 0; j < columns; j++) {
      if (words & (j > i ? VC_DOMAIN_LOWER : j < i ? VC_DOMAIN_UPPER : 0))
        matrix[i * columns + j] = 0;
      else if ((words & VC_DOMAINS_SYMMETRIC) && j < i && rows == columns)
        matrix[i * columns + j] = matrix[j * columns + i];
    }
  }
  if (words & (VC_DOMAIN_POSITIVE_DEFINITE | VC_DOMAIN_INVERTIBLE))
    dominate_diagonal(matrix, rows, columns, words & VC_DOMAIN_POSITIVE_DEFINITE);
  if ((words & VC_DOMAINS_OF_MATRICES) == VC_DOMAIN_INVERTIBLE)
    shuffle(matrix, rows, columns, random);
}

void vc_draw_floats(const vc_input *input, uint64_t key, void *floats, int64_t count) {
  interval range = interval_of(input, false);
  bool bell = !(input->domain.words & (VC_DOMAIN_POSITIVE | VC_DOMAIN_RANGE));
  vc_dtype dtype = input->dtype;
  for (int64_t i = 0; i < count; i++) {
    double unit =
        (double)(int64_t)(vc_hash_word(vc_hash_word(key, (uint64_t)i), 0) >> 11) * 0x1p-53;
    double value = bell ? bell_at(unit) : range.low * (1 - unit) + range.high * unit;
    if (dtype == VC_F32)
      ((float *)floats)[i] = (float)value;
    else
      vc_store_real((char *)floats + (size_t)i * vc_dtype_size(dtype), dtype, value);
  }
}

void vc_draw_lane(const vc_input *input, bool whole, vc_random *random, double *values) {
  unsigned words = input->domain.words;
  int64_t count = vc_input_count(input);
  int64_t columns = input->rank > 0 ? input->shape[input->rank - 1] : 1;
  int64_t rows = input->rank > 1 ? input->shape[input->rank - 2] : 1;
  interval range = interval_of(input, whole);
  bool bell = !range.whole && !(words & (VC_DOMAIN_POSITIVE | VC_DOMAIN_NONZERO | VC_DOMAIN_RANGE));
  int64_t tie_free = words & VC_DOMAIN_INDEX ? columns : count;
  for (int64_t i = 0; (words & VC_DOMAIN_DISTINCT) && i < count; i += tie_free)
    draw_distinct(range, random, values + i, tie_free);
  if (!(words & VC_DOMAIN_DISTINCT))
    draw_independently(range, bell, random, values, count);

  vc_dtype_class category = vc_dtype_table[input->dtype].category;
  for (int64_t i = 0; (words & VC_DOMAIN_NONZERO) && i < count; i++)
    values[i] = values[i] != 0 ? values[i] : range.high != 0 ? range.high : range.low;
  bool either_sign = (words & VC_DOMAIN_NONZERO) &&
                     !(words & (VC_DOMAIN_POSITIVE | VC_DOMAIN_RANGE)) &&
                     category != VC_CLASS_BOOL && category != VC_CLASS_UNSIGNED;
  for (int64_t i = 0; either_sign && i < count; i++)
    values[i] = vc_random_bits(random) & 1 ? -values[i] : values[i];
  for (int64_t i = 0; (words & VC_DOMAIN_SORTED) && i < count; i += columns)
    qsort(values + i, (size_t)columns, sizeof *values, rising);
  for (int64_t i = 0; (words & VC_DOMAINS_OF_MATRICES) && i < count; i += rows * columns)
    shape_matrix(words, random, values + i, rows, columns);
}
