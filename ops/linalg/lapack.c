/* The factorisations with orthogonal factors, of one large matrix. */
#include <string.h>

#include "base/common.h"
#include "ops/linalg/dense.h"

enum {
  BLOCK = 64,           /* the most columns that LAPACK takes at a time */
  INTEGERS_FOR_ROW = 8, /* of the smaller extent */
};

/* What gesdd needs is enough for the others. */
int64_t vc_lapack_spare(int64_t rows, int64_t columns) {
  int64_t least = vc_smaller(rows, columns);
  return 4 * least * least + (BLOCK + 2 * INTEGERS_FOR_ROW) * (rows + columns + BLOCK);
}

/* The problem's spare room, as LAPACK takes it. */
typedef struct {
  blasint rows, columns;
  double *front; /* room for some integers, or a number, for each row of the smaller extent */
  double *work;
  blasint front_size, work_size;
} room;

static room room_of(const vc_dense_problem *problem) {
  int64_t rows = problem->a.rows, columns = problem->a.columns;
  int64_t front = INTEGERS_FOR_ROW * vc_smaller(rows, columns);
  return (room){(blasint)rows,  (blasint)columns,
                problem->spare, problem->spare + front,
                (blasint)front, (blasint)(vc_lapack_spare(rows, columns) - front)};
}

static void copy_columns(vc_dense to, vc_dense from, int64_t count) {
  memcpy(to.data, from.data, (size_t)(count * from.rows) * sizeof(double));
}

bool vc_lapack_qr(const vc_dense_problem *problem) {
  vc_dense a = problem->a, q = problem->results[0], r = problem->results[1];
  room own = room_of(problem);
  blasint status;
  problem->lapack->dgeqrf_(&own.rows, &own.columns, a.data, &own.rows, own.front, own.work,
                           &own.work_size, &status);
  for (int64_t column = 0; column < r.columns; column++)
    for (int64_t row = 0; row < r.rows; row++)
      *vc_dense_at(r, row, column) = row <= column ? *vc_dense_at(a, row, column) : 0;
  if (q.columns == 0 || status != 0)
    return status == 0;
  blasint columns = (blasint)q.columns, reflections = (blasint)vc_smaller(a.rows, a.columns);
  copy_columns(q, a, reflections);
  problem->lapack->dorgqr_(&own.rows, &columns, &reflections, q.data, &own.rows, own.front,
                           own.work, &own.work_size, &status);
  return status == 0;
}

bool vc_lapack_eigh(const vc_dense_problem *problem) {
  vc_dense values = problem->results[0], vectors = problem->results[1];
  room own = room_of(problem);
  blasint status;
  copy_columns(vectors, problem->a, own.columns);
  problem->lapack->dsyevd_("V", "L", &own.rows, vectors.data, &own.rows, values.data, own.work,
                           &own.work_size, (blasint *)own.front, &own.front_size, &status, 1, 1);
  return status == 0;
}

bool vc_lapack_svd(const vc_dense_problem *problem) {
  vc_dense u = problem->results[0], values = problem->results[1], vh = problem->results[2];
  room own = room_of(problem);
  blasint status, vh_rows = (blasint)vh.rows;
  const char *factors = u.columns == u.rows && vh.rows == vh.columns ? "A" : "S";
  problem->lapack->dgesdd_(factors, &own.rows, &own.columns, problem->a.data, &own.rows,
                           values.data, u.data, &own.rows, vh.data, &vh_rows, own.work,
                           &own.work_size, (blasint *)own.front, &status, 1);
  return status == 0;
}
