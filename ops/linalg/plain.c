#include "ops/linalg/plain.h"

#include <math.h>

static double real_at(const vc_matrix_run *run, vc_matrices matrix, int64_t row, int64_t column) {
  return vc_load_real(vc_matrix_at(matrix, run->dtype, 0, row, column), run->dtype);
}

static uint64_t bits_at(const vc_matrix_run *run, vc_matrices matrix, int64_t row, int64_t column) {
  return (uint64_t)vc_load_int(vc_matrix_at(matrix, run->dtype, 0, row, column), run->dtype);
}

static void multiply_element(const vc_matrix_run *run, int64_t row, int64_t column) {
  void *out = vc_matrix_at(run->out, run->dtype, 0, row, column);
  if (vc_dtype_is_float(run->dtype)) {
    long double sum = 0; /* a long sum in double is less exact than the kernels that it judges */
    for (int64_t k = 0; k < run->depth; k++)
      sum += real_at(run, run->a, row, k) * real_at(run, run->b, k, column);
    vc_store_real(out, run->dtype, (double)sum);
  } else {
    uint64_t sum = 0;
    for (int64_t k = 0; k < run->depth; k++)
      sum += bits_at(run, run->a, row, k) * bits_at(run, run->b, k, column);
    vc_store_int(out, run->dtype, (int64_t)sum);
  }
}

void vc_plain_multiply(const vc_matrix_run *run) {
  for (int64_t row = 0; row < run->rows; row++)
    for (int64_t column = 0; column < run->columns; column++)
      multiply_element(run, row, column);
}

/* Brings a row-major matrix of `order` rows to upper triangular form, with partial pivoting. */
static bool eliminate(double *system, int64_t order, int64_t width) {
  for (int64_t k = 0; k < order; k++) {
    double *pivot_row = system + k * width;
    double *largest = pivot_row;
    for (int64_t i = k + 1; i < order; i++)
      if (fabs(system[i * width + k]) > fabs(largest[k]))
        largest = system + i * width;
    if (largest[k] == 0)
      return false;
    for (int64_t j = k; j < width; j++) {
      double displaced = pivot_row[j];
      pivot_row[j] = largest[j];
      largest[j] = displaced;
    }
    for (int64_t i = k + 1; i < order; i++) {
      double factor = system[i * width + k] / pivot_row[k];
      for (int64_t j = k + 1; j < width; j++)
        system[i * width + j] -= factor * pivot_row[j];
    }
  }
  return true;
}

/* A lower triangle becomes an upper one when equations and unknowns are both numbered backwards. */
static int64_t renumbered(const vc_matrix_run *run, int64_t index) {
  return run->part.kind == VC_LOWER_TRIANGLE ? run->rows - 1 - index : index;
}

static double system_at(const vc_matrix_run *run, int64_t row, int64_t column) {
  if (column >= run->rows)
    return real_at(run, run->b, renumbered(run, row), column - run->rows);
  if (row == column && run->part.has_unit_diagonal)
    return 1;
  return real_at(run, run->a, renumbered(run, row), renumbered(run, column));
}

bool vc_plain_solve(const vc_matrix_run *run, double *work) {
  int64_t order = run->rows;
  int64_t width = order + run->columns;
  for (int64_t i = 0; i < order; i++)
    for (int64_t j = 0; j < width; j++)
      work[i * width + j] = system_at(run, i, j);
  if (run->part.kind == VC_WHOLE_MATRIX && !eliminate(work, order, width))
    return false;
  for (int64_t j = order; j < width; j++) {
    for (int64_t i = order - 1; i >= 0; i--) {
      double *row = work + i * width;
      for (int64_t k = i + 1; k < order; k++)
        row[j] -= row[k] * work[k * width + j];
      row[j] /= row[i];
      vc_store_real(vc_matrix_at(run->out, run->dtype, 0, renumbered(run, i), j - order),
                    run->dtype, row[j]);
    }
  }
  return true;
}

bool vc_plain_cholesky(const vc_matrix_run *run, double *work) {
  int64_t order = run->rows;
  for (int64_t i = 0; i < order; i++) {
    double *row = work + i * order;
    for (int64_t j = 0; j <= i; j++) {
      double rest = real_at(run, run->a, i, j);
      for (int64_t k = 0; k < j; k++)
        rest -= row[k] * work[j * order + k];
      if (j == i && !(rest > 0))
        return false;
      row[j] = j == i ? sqrt(rest) : rest / work[j * order + j];
    }
    for (int64_t j = 0; j < order; j++)
      vc_store_real(vc_matrix_at(run->out, run->dtype, 0, i, j), run->dtype, j <= i ? row[j] : 0);
  }
  return true;
}
