/* Each formula is compiled for five dtypes and three instruction sets, so its loop is the least
 * that can be: rows of whole vectors. Broadcasting and tails are dealt with once, below. */
#include "ops/kernels/pointwise.h"

#include <float.h>

#include "base/common.h"
#include "ops/kernels/bytes.h"
#include "ops/kernels/math.h"
#include "ops/kernels/shorthand.h"

/* A broadcast element is read from a vector of its copies, at offsets that are masked to zero, and
 * a broadcast row at offsets masked to its length. One loop then serves every mix of broadcast and
 * adjacent inputs. */
typedef struct {
  char *data;
  int64_t offset_mask;
  int64_t row_step;
  int64_t ahead; /* how far on to ask for memory; only of the result and the first input */
} vector_rows;

/* The operands are the result and then, used or not, VC_FORMULA_INPUTS inputs. There is at least
 * one vector. */
typedef void vectors_fn(const vector_rows *operands, int64_t bytes, int64_t rows);

#define WITH_INTEGERS (!WITH_FLOATS)
#define WITH_FLOATS 0

#define VC_TYPE i8
#define WRAPPING_ELEMENT uint8_t
#include "ops/kernels/pointwise.inc"

#define VC_TYPE i32
#define WRAPPING_ELEMENT uint32_t
#include "ops/kernels/pointwise.inc"

#define VC_TYPE i64
#define WRAPPING_ELEMENT uint64_t
#include "ops/kernels/pointwise.inc"

#undef WITH_FLOATS
#define WITH_FLOATS 1

#define VC_TYPE f32
#define WRAPPING_ELEMENT float
#include "ops/kernels/pointwise.inc"

#define VC_TYPE f64
#define WRAPPING_ELEMENT double
#include "ops/kernels/pointwise.inc"

static vectors_fn *const (*const loops[VC_RUNTIME_DTYPE_COUNT])[2] = {[VC_I8] = loops_i8,
                                                                      [VC_I32] = loops_i32,
                                                                      [VC_I64] = loops_i64,
                                                                      [VC_F32] = loops_f32,
                                                                      [VC_F64] = loops_f64};

enum { FETCH_DISTANCE = 2048, FETCHED_ROWS = 2 };

/* For each operand, a vector for each row of a band: a broadcast element's copies, or a tail. */
enum { BAND_ROWS = 32 };
typedef vc_vector_i8 held_vectors[1 + VC_FORMULA_INPUTS][BAND_ROWS];

VC_INLINE vector_rows rows_of_held(vc_vector_i8 *vectors, int64_t row_step) {
  return (vector_rows){(char *)vectors, 0, row_step == 0 ? 0 : VC_VECTOR_BYTES, 0};
}

/* The processor's own prefetching falls behind a long formula, and is lost at a gap between rows.
 */
VC_INLINE vector_rows rows_in_place(vc_plane plane, int64_t mask, int64_t bytes, int64_t rows) {
  int64_t ahead = bytes * rows > FETCH_DISTANCE ? FETCH_DISTANCE : 0;
  if (rows > 1 && plane.row_step != bytes)
    ahead = FETCHED_ROWS * plane.row_step;
  return (vector_rows){plane.data, mask, plane.row_step, mask == -1 ? ahead : 0};
}

/* How many different rows an operand has, of `rows`. */
VC_INLINE int64_t distinct(int64_t row_step, int64_t rows) { return row_step == 0 ? 1 : rows; }

VC_INLINE vector_rows spread(vc_plane plane, int64_t size, int64_t rows, vc_vector_i8 *held) {
  for (int64_t row = 0; row < distinct(plane.row_step, rows); row++)
    held[row] = vc_repeat_bytes(vc_plane_at(plane, 0, row), size);
  return rows_of_held(held, plane.row_step);
}

/* The tails go through the same loop as the bodies, and so are rounded alike. */
VC_INLINE void run_tails(vectors_fn *compute, vector_rows *operands, int input_count,
                         const int64_t *sizes, held_vectors held, int64_t first, int64_t count,
                         int64_t rows) {
  for (int k = 1; k <= input_count; k++) {
    vector_rows input = operands[k];
    if (input.offset_mask == 0)
      continue;
    for (int64_t row = 0; row < distinct(input.row_step, rows); row++)
      held[k][row] =
          vc_load_bytes(input.data + row * input.row_step + first * sizes[k], count * sizes[k]);
    operands[k] = rows_of_held(held[k], input.row_step);
  }
  vector_rows result = operands[0];
  operands[0] = rows_of_held(held[0], VC_VECTOR_BYTES);
  compute(operands, VC_VECTOR_BYTES, rows);
  for (int64_t row = 0; row < rows; row++)
    vc_store_bytes(result.data + row * result.row_step + first * sizes[0], held[0][row],
                   count * sizes[0]);
}

/* Whether the rows can be taken as one. Each operand's must either go on from each other, or all be
 * the same row of a length that a mask can repeat. */
VC_INLINE bool rows_join(const vc_plane *planes, int input_count, int64_t columns, int64_t size) {
  int64_t bytes = columns * size;
  bool can_repeat = bytes >= VC_VECTOR_BYTES && (bytes & (bytes - 1)) == 0;
  for (int k = 0; k <= input_count; k++)
    if (planes[k].row_step != planes[k].column_step * columns &&
        !(k > 0 && can_repeat && planes[k].row_step == 0))
      return false;
  return true;
}

VC_INLINE bool holds_vectors_for_each_row(const vc_plane *planes, int input_count, int64_t tail) {
  for (int k = 1; k <= input_count; k++)
    if (planes[k].column_step == 0 && planes[k].row_step != 0)
      return true;
  return tail != 0;
}

VC_INLINE void run_rows(const vc_loop *loop, int input_count, const vc_plane *planes,
                        int64_t columns, int64_t rows) {
  int64_t size = vc_dtype_table[loop->dtype].size;
  int64_t sizes[1 + VC_FORMULA_INPUTS] = {size, size, size, size};
  if (loop->has_bools)
    sizes[vc_bool_operand(loop->formula)] = 1;
  int64_t repeating_mask = -1;
  if (rows > 1 && rows_join(planes, input_count, columns, size)) {
    repeating_mask = columns * size - 1;
    columns *= rows;
    rows = 1;
  }
  vectors_fn *compute = loops[loop->dtype][loop->formula][loop->has_bools];
  int64_t tail = columns & ((VC_VECTOR_BYTES >> __builtin_ctzll((uint64_t)size)) - 1);
  int64_t body = columns - tail;
  int64_t most = holds_vectors_for_each_row(planes, input_count, tail) ? BAND_ROWS : rows;
  held_vectors held;
  vector_rows operands[1 + VC_FORMULA_INPUTS];
  for (int k = 1 + input_count; k <= VC_FORMULA_INPUTS; k++) {
    held[k][0] = vc_splat_i8(0);
    operands[k] = rows_of_held(held[k], 0);
  }
  for (int64_t first = 0; first < rows; first += most) {
    int64_t band = vc_smaller(rows - first, most);
    for (int k = 0; k <= input_count; k++) {
      vc_plane plane = planes[k];
      plane.data += first * plane.row_step;
      int64_t mask = plane.row_step == 0 ? repeating_mask : -1;
      operands[k] = k > 0 && plane.column_step == 0
                        ? spread(plane, sizes[k], band, held[k])
                        : rows_in_place(plane, mask, columns * sizes[k], rows);
    }
    if (body != 0)
      compute(operands, body * size, band);
    if (tail != 0)
      run_tails(compute, operands, input_count, sizes, held, body, tail, band);
  }
}

/* A constant number of inputs unrolls the work done for each operand. */
static void run(const vc_loop *loop, const vc_plane *planes, int64_t columns, int64_t rows) {
  if (loop->input_count == 1)
    run_rows(loop, 1, planes, columns, rows);
  else if (loop->input_count == 2)
    run_rows(loop, 2, planes, columns, rows);
  else
    run_rows(loop, 3, planes, columns, rows);
}

const vc_pointwise_kernels VC_THIS_ISA(vc_pointwise) = {run};
