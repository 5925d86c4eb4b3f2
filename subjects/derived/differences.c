#include "subjects/derived/differences.h"

#include <float.h>
#include <math.h>

#include <vmapcheck/ops.h>

#include "subjects/derived/primal.h"
#include "tensor/context.h"

/* The function is taken at these multiples of the step, on either side of the point. Their ratio is
 * far from any simple fraction, so that a staircase of rounded values does not pass for a line. */
#define FAR (1 + 1.4142135623730951)
enum { PLACES = 4 };
static const double places[PLACES] = {-FAR, -1, 1, FAR};

enum { MOST_ELEMENTS_TRIED = 16 };

/* A slope's leeway is TOLERANCE * scale + ERROR_FACTOR * its estimated error, where the scale is
 * the largest slope in its tensor. A leeway above USELESS * scale means a kink. */
static const double TOLERANCE = 1e-6, ERROR_FACTOR = 8, USELESS = 1e-2;

/* A small slope may be what is left when numbers near 1 cancel, so the scale is at least
 * USUAL_SCALE. If the largest output is below 1, that floor shrinks with it: outputs up to 1e-3
 * give 1e-5. It stops at LEAST_SCALE, since a rule may still round numbers near 1. */
static const double USUAL_SCALE = 1e-2, LEAST_SCALE = 1e-7;

/* Where the errors of truncation and of rounding balance. */
static double step_for(const vc_base_point *point) { return 2 * cbrt(point->epsilon); }

/* `rises` are from the point to each place, and `size` is what their rounding goes by. On a smooth
 * stretch the two steps agree on the slope and on the bend; a kink upsets one or the other. */
static double estimate(const vc_base_point *point, const double *rises, double size,
                       double *error) {
  double step = step_for(point);
  double near = (rises[2] - rises[1]) / (2 * step);
  double far = (rises[3] - rises[0]) / (2 * FAR * step);
  double bend = 2 * (rises[2] + rises[1] - (rises[3] + rises[0]) / (FAR * FAR)) / step;
  *error = fabs(near - far) + fabs(bend) + point->epsilon * size / step;
  return (FAR * FAR * near - far) / (FAR * FAR - 1);
}

static vc_slopes blank_slopes(vc_ctx *c, const vc_tensor *like) {
  vc_slopes blank = {vc_full(c, vc_shape(like), vc_real(NAN), vc_dtype_of(like)),
                     vc_scratch(c, vc_count(like), sizeof(double))};
  for (int64_t i = 0; blank.leeway && i < vc_count(like); i++)
    blank.leeway[i] = INFINITY;
  return blank;
}

/* The largest slope whose estimated error is at most this fraction of it. */
static double largest_known_to(const vc_array *slopes, const double *errors, double fraction) {
  double largest = 0;
  for (int64_t i = 0; i < vc_array_count(slopes); i++)
    if (errors[i] <= fraction * fabs(vc_read(slopes, i)))
      largest = fmax(largest, fabs(vc_read(slopes, i)));
  return largest;
}

/* Small outputs may be left from a cancellation too, so they lower the floor only if some slope is
 * known to within TOLERANCE of itself. */
static double least_scale(const vc_base_point *point, const vc_array *slopes,
                          const double *errors) {
  if (point->is_derivative || largest_known_to(slopes, errors, TOLERANCE) == 0)
    return USUAL_SCALE;
  double largest = 0;
  for (int i = 0; i < point->function.output_count; i++)
    for (int64_t k = 0; k < vc_count(point->outputs[i]); k++)
      largest = fmax(largest, fabs(vc_read(&point->outputs[i]->array, k)));
  return fmax(USUAL_SCALE * fmin(largest, 1), LEAST_SCALE);
}

/* Turns each estimated error into the leeway. One kink spoils all the slopes, since it need not
 * show in each: among equal values, the middle one of a sort moves as smoothly as can be. */
static void settle(vc_ctx *c, const vc_base_point *point, vc_slopes slopes) {
  const vc_array *array = vc_array_of(c, slopes.slopes);
  double scale = fmax(largest_known_to(array, slopes.leeway, USELESS / ERROR_FACTOR),
                      least_scale(point, array, slopes.leeway));
  bool has_kink = !isfinite(scale);
  for (int64_t i = 0; i < vc_array_count(array); i++) {
    double allowed = TOLERANCE * scale + ERROR_FACTOR * slopes.leeway[i];
    has_kink = has_kink || (isfinite(allowed) && allowed > USELESS * scale);
    slopes.leeway[i] = isfinite(allowed) ? allowed : INFINITY;
  }
  for (int64_t i = 0; has_kink && i < vc_array_count(array); i++)
    slopes.leeway[i] = INFINITY;
}

/* The outputs at `in`, or NULL if the function does not take those values. */
static vc_tensor **outputs_at(vc_ctx *c, const vc_base_point *point, vc_tensor *const *in) {
  if (vc_failed(c))
    return NULL;
  vc_tensor **out = vc_outputs_of(c, point->function, in);
  if (c->error.kind == VC_ERROR_DATA)
    vc_take_error(c);
  return out;
}

static vc_tensor *moved(vc_ctx *c, vc_tensor *input, vc_tensor *direction, double distance) {
  if (!direction)
    return input;
  vc_tensor *result = vc_empty(c, VC_F64, vc_shape(input));
  const vc_array *to = vc_array_of(c, result);
  const vc_array *from = vc_array_of(c, input);
  const vc_array *along = vc_array_of(c, direction);
  for (int64_t i = 0; i < vc_array_count(to); i++)
    vc_write(to, i, vc_read(from, i) + distance * vc_read(along, i));
  return result;
}

/* False if the function fails at any of the places. */
static bool outputs_around(vc_ctx *c, const vc_base_point *point, vc_tensor *const *directions,
                           vc_tensor **around[PLACES]) {
  vc_tensor **in = vc_tensor_slots(c, point->function.input_count);
  for (int p = 0; p < PLACES; p++) {
    for (int i = 0; in && i < point->function.input_count; i++)
      in[i] = moved(c, point->in[i], directions[i], places[p] * step_for(point));
    if (!(around[p] = outputs_at(c, point, in)))
      return false;
  }
  return true;
}

/* The value of the lowest bit that is set in a finite number other than zero. */
static double lowest_bit(double value) {
  int exponent;
  uint64_t digits = (uint64_t)ldexp(fabs(frexp(value, &exponent)), DBL_MANT_DIG);
  return ldexp(1, exponent - DBL_MANT_DIG + __builtin_ctzll(digits));
}

/* Adds `weight` times the rises of one element of an output, and gives its size if it has any.
 * After a cancellation that is the size of what cancelled, which shows in the bits that all the
 * rises lack. */
static double add_rises(const vc_base_point *point, vc_tensor **const *around, int output,
                        int64_t element, double weight, double *rises) {
  double here = vc_read(&point->outputs[output]->array, element);
  double grain = INFINITY;
  for (int p = 0; p < PLACES; p++) {
    double rise = vc_read(&around[p][output]->array, element) - here;
    rises[p] += weight * rise;
    if (rise != 0)
      grain = fmin(grain, isfinite(rise) ? lowest_bit(rise) : 0);
  }
  return isinf(grain) ? 0 : fabs(weight) * fmax(fabs(here), grain / point->epsilon);
}

void vc_slopes_along(vc_ctx *c, const vc_base_point *point, vc_tensor *const *directions,
                     vc_slopes *out) {
  vc_tensor **around[PLACES];
  bool is_defined = outputs_around(c, point, directions, around);
  for (int i = 0; i < point->function.output_count; i++) {
    if (!vc_is_floating(point->outputs[i]))
      continue;
    *out = blank_slopes(c, point->outputs[i]);
    for (int64_t k = 0; is_defined && !vc_failed(c) && k < vc_count(out->slopes); k++) {
      double rises[PLACES] = {0};
      double size = fmax(add_rises(point, around, i, k, 1, rises),
                         fabs(vc_read(&point->outputs[i]->array, k)));
      vc_write(&out->slopes->array, k, estimate(point, rises, size, &out->leeway[k]));
    }
    if (!vc_failed(c))
      settle(c, point, *out);
    out++;
  }
}

static int64_t mirror_of(const vc_tensor *matrices, int64_t element) {
  int64_t order = vc_extent(matrices, -1);
  int64_t column = element % order;
  int64_t row = element / order % order;
  return element + (column - row) * (order - 1);
}

static void try_element(vc_ctx *c, const vc_base_point *point, vc_tensor *const *weights, int input,
                        int64_t element, int64_t mirror, vc_slopes slopes) {
  vc_tensor **directions = vc_tensor_slots(c, point->function.input_count);
  vc_tensor *unit = vc_full(c, vc_shape(point->in[input]), vc_int(0), VC_F64);
  if (!directions || vc_failed(c))
    return;
  directions[input] = unit;
  vc_write(&unit->array, element, 0.5);
  vc_write(&unit->array, mirror, vc_read(&unit->array, mirror) + 0.5);
  vc_tensor **around[PLACES];
  if (!outputs_around(c, point, directions, around))
    return;
  double rises[PLACES] = {0};
  double size = 0;
  for (int i = 0; i < point->function.output_count; i++)
    for (int64_t k = 0; weights[i] && k < vc_count(weights[i]); k++)
      size += add_rises(point, around, i, k, vc_read(&weights[i]->array, k), rises);
  vc_write(&slopes.slopes->array, element, estimate(point, rises, size, &slopes.leeway[element]));
}

vc_slopes vc_slopes_by_element(vc_ctx *c, const vc_base_point *point, vc_tensor *const *weights,
                               int input, bool symmetric) {
  const vc_tensor *varied = point->in[input];
  vc_slopes slopes = blank_slopes(c, varied);
  int64_t count = vc_count(varied);
  int64_t tried = count < MOST_ELEMENTS_TRIED ? count : MOST_ELEMENTS_TRIED;
  for (int64_t k = 0; k < tried && !vc_failed(c); k++) {
    int64_t element = tried > 1 ? k * (count - 1) / (tried - 1) : 0;
    vc_scope_begin(c);
    try_element(c, point, weights, input, element, symmetric ? mirror_of(varied, element) : element,
                slopes);
    vc_scope_end(c);
  }
  if (!vc_failed(c))
    settle(c, point, slopes);
  return slopes;
}
