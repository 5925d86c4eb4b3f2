#include "ops/linalg/orthogonal.h"

#include <float.h>
#include <math.h>

#include "base/common.h"

/* Jacobi's method converges quadratically, in about ten sweeps. This only ends a chase after
 * rounding errors. */
enum { MOST_SWEEPS = 60 };

/* The reflection I - weight v v^T that clears column k below the diagonal. v[k] is 1, and the rest
 * of v takes the place of what is cleared. Returns the weight. */
static double make_reflection(vc_dense a, int64_t k) {
  long double below = vc_dense_dot(a, k, k, k + 1);
  if (below == 0)
    return 0;
  long double head = *vc_dense_at(a, k, k);
  long double image = -copysignl(sqrtl(head * head + below), head);
  for (int64_t row = k + 1; row < a.rows; row++)
    *vc_dense_at(a, row, k) = (double)(*vc_dense_at(a, row, k) / (head - image));
  *vc_dense_at(a, k, k) = (double)image;
  return (double)((image - head) / image);
}

static void reflect(vc_dense a, int64_t k, double weight, vc_dense target, int64_t first_column) {
  for (int64_t column = first_column; column < target.columns && weight != 0; column++) {
    double overlap = *vc_dense_at(target, k, column);
    for (int64_t row = k + 1; row < a.rows; row++)
      overlap += *vc_dense_at(a, row, k) * *vc_dense_at(target, row, column);
    overlap *= weight;
    *vc_dense_at(target, k, column) -= overlap;
    for (int64_t row = k + 1; row < a.rows; row++)
      *vc_dense_at(target, row, column) -= overlap * *vc_dense_at(a, row, k);
  }
}

void vc_householder_qr(vc_dense a, vc_dense q, double *spare) {
  int64_t steps = vc_smaller(a.rows, a.columns);
  for (int64_t k = 0; k < steps; k++) {
    spare[k] = make_reflection(a, k);
    reflect(a, k, spare[k], a, k + 1);
  }
  vc_dense_set_identity(q);
  for (int64_t k = steps - 1; k >= 0; k--)
    reflect(a, k, spare[k], q, k);
}

/* In the plane of the axes p and q. */
typedef struct {
  int64_t p;
  int64_t q;
  double cosine;
  double sine;
} rotation;

/* Finds the smaller rotation that makes [[first, coupling], [coupling, second]] diagonal. Gives
 * false if it is so already, to within `tolerance`. */
static bool find_rotation(rotation *turn, long double first, long double second,
                          long double coupling, double tolerance) {
  if (!(fabsl(coupling) > tolerance * sqrtl(fabsl(first * second))))
    return false;
  long double gap = (second - first) / 2;
  long double tangent = coupling / (gap + copysignl(sqrtl(gap * gap + coupling * coupling), gap));
  long double cosine = 1 / sqrtl(1 + tangent * tangent);
  turn->cosine = (double)cosine;
  turn->sine = (double)(tangent * cosine);
  return true;
}

static void rotate_columns(vc_dense matrix, rotation turn) {
  for (int64_t row = 0; row < matrix.rows; row++) {
    double x = *vc_dense_at(matrix, row, turn.p);
    double y = *vc_dense_at(matrix, row, turn.q);
    *vc_dense_at(matrix, row, turn.p) = turn.cosine * x - turn.sine * y;
    *vc_dense_at(matrix, row, turn.q) = turn.sine * x + turn.cosine * y;
  }
}

/* Finds a rotation in the plane that `turn` names and applies it to `a`, or gives false. */
typedef bool step_fn(vc_dense a, rotation *turn);

static bool clear_off_diagonal(vc_dense a, rotation *turn) {
  int64_t p = turn->p;
  int64_t q = turn->q;
  if (!find_rotation(turn, *vc_dense_at(a, p, p), *vc_dense_at(a, q, q), *vc_dense_at(a, p, q),
                     DBL_EPSILON))
    return false;
  rotate_columns(a, *turn);
  rotate_columns(vc_dense_transposed(a), *turn);
  *vc_dense_at(a, p, q) = *vc_dense_at(a, q, p) = 0;
  return true;
}

static bool make_orthogonal(vc_dense a, rotation *turn) {
  int64_t p = turn->p;
  int64_t q = turn->q;
  if (!find_rotation(turn, vc_dense_dot(a, p, p, 0), vc_dense_dot(a, q, q, 0),
                     vc_dense_dot(a, p, q, 0), 2 * DBL_EPSILON))
    return false;
  rotate_columns(a, *turn);
  return true;
}

/* Steps through all planes until none needs a rotation. `product` becomes that of the rotations. */
static void sweep(vc_dense a, step_fn *step, vc_dense product) {
  vc_dense_set_identity(product);
  bool has_turned = true;
  for (int sweeps = 0; sweeps < MOST_SWEEPS && has_turned; sweeps++) {
    has_turned = false;
    for (int64_t p = 0; p < a.columns; p++)
      for (int64_t q = p + 1; q < a.columns; q++) {
        rotation turn = {.p = p, .q = q};
        if (!step(a, &turn))
          continue;
        rotate_columns(product, turn);
        has_turned = true;
      }
  }
}

/* Sorts the columns of all the matrices by the row that is the first of them. `direction` is 1 to
 * rise and -1 to fall. */
static void sort_columns(const vc_dense *matrices, int count, double direction) {
  vc_dense keys = matrices[0];
  for (int64_t place = 0; place < keys.columns; place++) {
    int64_t best = place;
    for (int64_t other = place + 1; other < keys.columns; other++)
      if (direction * *vc_dense_at(keys, 0, other) < direction * *vc_dense_at(keys, 0, best))
        best = other;
    for (int i = 0; i < count; i++)
      vc_dense_swap_columns(matrices[i], place, best);
  }
}

void vc_jacobi_eigh(vc_dense a, vc_dense values, vc_dense vectors) {
  sweep(a, clear_off_diagonal, vectors);
  for (int64_t k = 0; k < a.columns; k++)
    *vc_dense_at(values, 0, k) = *vc_dense_at(a, k, k);
  sort_columns((vc_dense[]){values, vectors}, 2, 1);
}

/* Rotations make the columns orthogonal, so that their lengths are the values. Their directions are
 * taken from a QR factorisation, which also supplies those that zero columns lack. */
void vc_jacobi_svd(vc_dense a, vc_dense u, vc_dense values, vc_dense v, double *spare) {
  sweep(a, make_orthogonal, v);
  for (int64_t k = 0; k < a.columns; k++)
    *vc_dense_at(values, 0, k) = (double)sqrtl(vc_dense_dot(a, k, k, 0));
  sort_columns((vc_dense[]){values, a, v}, 3, -1);
  vc_householder_qr(a, u, spare);
  for (int64_t k = 0; k < a.columns; k++)
    for (int64_t row = 0; row < v.rows; row++)
      *vc_dense_at(v, row, k) *= copysign(1, *vc_dense_at(a, k, k));
}
