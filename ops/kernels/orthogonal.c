#include "ops/kernels/orthogonal.h"

#include <float.h>

#include "ops/kernels/line_vectors.h"
#include "ops/kernels/math.h"

#define VC_TYPE f64

/* Jacobi's method converges quadratically, in about ten sweeps. This only ends a chase after
 * rounding errors. */
enum { MOST_SWEEPS = 60 };

/* A sweep is the last if no coupling in it is more than so many. */
enum { ROUNDINGS = 1024 };

/* Beside elements of about 1, less is nothing, and its square is still a normal number. */
static const double NEGLIGIBLE = 0x1p-500;

VC_INLINE VECTOR get(vc_dense matrix, int64_t row, int64_t column) {
  return LOAD(vc_dense_at(matrix, row, column));
}

VC_INLINE void set(vc_dense matrix, int64_t row, int64_t column, VECTOR value) {
  STORE(vc_dense_at(matrix, row, column), value);
}

VC_INLINE VECTOR with_sign(VECTOR magnitude, VECTOR sign) {
  return BLEND((MASK)SPLAT(-0.0), sign, magnitude);
}

VC_INLINE VECTOR magnitude_of(VECTOR x) { return with_sign(x, SPLAT(1)); }

VC_INLINE bool is_any(MASK mask) { return vc_mask_bytes((vc_mask_i32)mask) != 0; }

static vc_dense part_of(vc_dense matrix, int64_t first_row, int64_t column) {
  matrix.data = vc_dense_at(matrix, first_row, column);
  matrix.rows -= first_row;
  matrix.columns = 1;
  return matrix;
}

static void set_identity(vc_dense matrix) {
  for (int64_t column = 0; column < matrix.columns; column++)
    for (int64_t row = 0; row < matrix.rows; row++)
      set(matrix, row, column, SPLAT(row == column));
}

static void multiply(vc_dense matrix, VECTOR factor) {
  for (int64_t column = 0; column < matrix.columns; column++)
    for (int64_t row = 0; row < matrix.rows; row++)
      set(matrix, row, column, get(matrix, row, column) * factor);
}

/* Divides by a power of two, so that no square overflows and few underflow, and gives that power.
 */
static VECTOR normalize(vc_dense matrix) {
  VECTOR largest = SPLAT(DBL_MIN);
  for (int64_t column = 0; column < matrix.columns; column++)
    for (int64_t row = 0; row < matrix.rows; row++)
      largest = vc_at_least_f64(largest, magnitude_of(get(matrix, row, column)));
  VECTOR scale = (VECTOR)((MASK)vc_at_most_f64(largest, SPLAT(0x1p1022)) & (MASK)SPLAT(INFINITY));
  multiply(matrix, 1 / scale);
  return scale;
}

/* Of two columns, from `first_row` down. */
VC_INLINE VECTOR dot(vc_dense a, int64_t one, vc_dense b, int64_t another, int64_t first_row) {
  VECTOR sum = {0};
  for (int64_t row = first_row; row < a.rows; row++)
    sum = FMA(get(a, row, one), get(b, row, another), sum);
  return sum;
}

/* The reflection I - weight v v^T that clears column k below the diagonal. v[k] is 1, and the rest
 * of v takes the place of what is cleared. Returns the weight. */
static VECTOR make_reflection(vc_dense a, int64_t k) {
  VECTOR given = get(a, k, k), scale = normalize(part_of(a, k, k));
  VECTOR head = get(a, k, k), below = dot(a, k, a, k, k + 1);
  MASK is_clear = below == 0;
  VECTOR image = with_sign(vc_sqrt_f64(head * head + below), -head);
  multiply(part_of(a, k + 1, k), BLEND(is_clear, SPLAT(0), 1 / (head - image)));
  set(a, k, k, BLEND(is_clear, given, image * scale));
  return BLEND(is_clear, SPLAT(0), (image - head) / image);
}

static void reflect(vc_dense a, int64_t k, VECTOR weight, vc_dense target, int64_t first_column) {
  for (int64_t column = first_column; column < target.columns; column++) {
    VECTOR overlap = get(target, k, column) + dot(a, k, target, column, k + 1);
    overlap = BLEND(weight == 0, SPLAT(0), -weight * overlap);
    set(target, k, column, get(target, k, column) + overlap);
    for (int64_t row = k + 1; row < a.rows; row++)
      set(target, row, column, FMA(overlap, get(a, row, k), get(target, row, column)));
  }
}

/* It leaves R in the upper triangle of `a`. */
static void triangulate(vc_dense a, vc_dense q, double *weights) {
  int64_t steps = vc_smaller(a.rows, a.columns);
  for (int64_t k = 0; k < steps; k++) {
    VECTOR weight = make_reflection(a, k);
    STORE(weights + k * WIDTH, weight);
    reflect(a, k, weight, a, k + 1);
  }
  set_identity(q);
  for (int64_t k = steps - 1; k >= 0; k--)
    reflect(a, k, LOAD(weights + k * WIDTH), q, k);
}

static void qr(vc_dense a, vc_dense q, vc_dense r, double *spare) {
  triangulate(a, q, spare);
  for (int64_t column = 0; column < r.columns; column++)
    for (int64_t row = 0; row < r.rows; row++)
      set(r, row, column, row <= column ? get(a, row, column) : SPLAT(0));
}

/* In the plane of the axes p and q. In a lane that needs none, it is the identity. */
typedef struct {
  int64_t p;
  int64_t q;
  MASK is_unsettled; /* given: the lanes that may have one */
  MASK is_needed;
  MASK is_large; /* more than rounding can have called for */
  VECTOR cosine;
  VECTOR sine;
  VECTOR tangent;
} rotation;

/* Finds the smaller rotation that makes [[first, coupling], [coupling, second]] diagonal. Gives
 * false if it is so already in every lane. */
VC_INLINE bool find_rotation(rotation *turn, VECTOR first, VECTOR second, VECTOR coupling) {
  VECTOR least =
      magnitude_of(first * second) * (DBL_EPSILON * DBL_EPSILON) + NEGLIGIBLE * NEGLIGIBLE;
  turn->is_needed = turn->is_unsettled & (coupling * coupling > least);
  turn->is_large = turn->is_unsettled & (coupling * coupling > ROUNDINGS * ROUNDINGS * least);
  if (!is_any(turn->is_needed))
    return false;
  VECTOR gap = (second - first) / 2;
  VECTOR root = with_sign(vc_sqrt_f64(gap * gap + coupling * coupling), gap);
  turn->tangent = BLEND(turn->is_needed, coupling / (gap + root), SPLAT(0));
  turn->cosine = 1 / vc_sqrt_f64(1 + turn->tangent * turn->tangent);
  turn->sine = turn->tangent * turn->cosine;
  return true;
}

VC_INLINE void rotate_row(vc_dense matrix, int64_t row, const rotation *turn) {
  VECTOR x = get(matrix, row, turn->p), y = get(matrix, row, turn->q);
  set(matrix, row, turn->p, FMA(turn->cosine, x, -(turn->sine * y)));
  set(matrix, row, turn->q, FMA(turn->cosine, y, turn->sine * x));
}

VC_INLINE void rotate_columns(vc_dense matrix, const rotation *turn) {
  for (int64_t row = 0; row < matrix.rows; row++)
    rotate_row(matrix, row, turn);
}

/* Finds a rotation in the plane that `turn` names and applies it to `a`, or gives false. */
typedef bool step_fn(vc_dense a, rotation *turn);

VC_INLINE bool clear_off_diagonal(vc_dense a, rotation *turn) {
  int64_t p = turn->p, q = turn->q;
  VECTOR first = get(a, p, p), second = get(a, q, q), coupling = get(a, p, q);
  if (!find_rotation(turn, first, second, coupling))
    return false;
  for (int64_t row = 0; row < a.rows; row++) {
    rotate_row(a, row, turn);
    set(a, p, row, get(a, row, p));
    set(a, q, row, get(a, row, q));
  }
  set(a, p, p, first - turn->tangent * coupling);
  set(a, q, q, second + turn->tangent * coupling);
  coupling = BLEND(turn->is_needed, SPLAT(0), coupling);
  set(a, p, q, coupling);
  set(a, q, p, coupling);
  return true;
}

VC_INLINE bool make_orthogonal(vc_dense a, rotation *turn) {
  VECTOR first = {0}, second = {0}, coupling = {0};
  for (int64_t row = 0; row < a.rows; row++) {
    VECTOR x = get(a, row, turn->p), y = get(a, row, turn->q);
    first = FMA(x, x, first);
    second = FMA(y, y, second);
    coupling = FMA(x, y, coupling);
  }
  if (!find_rotation(turn, first, second, coupling))
    return false;
  rotate_columns(a, turn);
  return true;
}

/* Steps through all planes until none needs a large rotation. `product` becomes that of the
 * rotations. */
VC_INLINE void sweep(vc_dense a, step_fn *step, vc_dense product) {
  set_identity(product);
  MASK is_unsettled = ~(MASK){0};
  for (int sweeps = 0; sweeps < MOST_SWEEPS && is_any(is_unsettled); sweeps++) {
    MASK has_turned = {0};
    for (int64_t p = 0; p < a.columns; p++)
      for (int64_t q = p + 1; q < a.columns; q++) {
        rotation turn = {.p = p, .q = q, .is_unsettled = is_unsettled};
        if (!step(a, &turn))
          continue;
        rotate_columns(product, &turn);
        has_turned |= turn.is_large;
      }
    is_unsettled = has_turned;
  }
}

static void swap_columns(vc_dense matrix, int64_t one, int64_t another, MASK lanes) {
  for (int64_t row = 0; row < matrix.rows; row++) {
    VECTOR x = get(matrix, row, one), y = get(matrix, row, another);
    set(matrix, row, one, BLEND(lanes, y, x));
    set(matrix, row, another, BLEND(lanes, x, y));
  }
}

/* Sorts the columns of all the matrices by the row that is the first of them. `direction` is 1 to
 * rise and -1 to fall. */
static void sort_columns(const vc_dense *matrices, int count, double direction) {
  vc_dense keys = matrices[0];
  for (int64_t place = 0; place < keys.columns; place++)
    for (int64_t other = place + 1; other < keys.columns; other++) {
      MASK comes_first = direction * get(keys, 0, other) < direction * get(keys, 0, place);
      for (int i = 0; i < count && is_any(comes_first); i++)
        swap_columns(matrices[i], place, other, comes_first);
    }
}

static void eigh(vc_dense a, vc_dense values, vc_dense vectors) {
  VECTOR scale = normalize(a);
  sweep(a, clear_off_diagonal, vectors);
  for (int64_t k = 0; k < a.columns; k++)
    set(values, 0, k, get(a, k, k) * scale);
  sort_columns((vc_dense[]){values, vectors}, 2, 1);
}

/* Rotations make the columns orthogonal, so that their lengths are the values. Their directions are
 * taken from a QR factorisation, which also supplies those that zero columns lack. */
static void svd(vc_dense a, vc_dense u, vc_dense values, vc_dense v, double *spare) {
  VECTOR scale = normalize(a);
  sweep(a, make_orthogonal, v);
  for (int64_t k = 0; k < a.columns; k++) {
    /* Another lane's rotation may have changed the sign of a zero, on which a reflection hangs. */
    for (int64_t row = 0; row < a.rows; row++)
      set(a, row, k, get(a, row, k) + 0.0);
    VECTOR own_scale = normalize(part_of(a, 0, k));
    set(values, 0, k, vc_sqrt_f64(dot(a, k, a, k, 0)) * own_scale * scale);
  }
  sort_columns((vc_dense[]){values, a, v}, 3, -1);
  triangulate(a, u, spare);
  for (int64_t k = 0; k < a.columns; k++)
    multiply(part_of(v, 0, k), with_sign(SPLAT(1), get(a, k, k)));
}

const vc_orthogonal_kernels VC_THIS_ISA(vc_orthogonal) = {WIDTH, qr, eigh, svd};
