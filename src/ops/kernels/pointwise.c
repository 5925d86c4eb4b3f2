/* Each formula is compiled for five dtypes and three instruction sets, so its loop is the least
 * that can be: whole vectors along one row. Rows, broadcasting and tails are dealt with once,
 * below. */
#include "ops/kernels/pointwise.h"

#include <float.h>

#include "ops/kernels/bytes.h"
#include "ops/kernels/math.h"
#include "ops/kernels/shorthand.h"

/* A broadcast element is read from a vector of its copies, at offsets that are masked to zero. One
 * loop then serves every mix of broadcast and adjacent inputs. */
typedef struct {
  const char *data;
  int64_t offset_mask;
} row_input;

/* There are always VC_FORMULA_INPUTS inputs to read. */
typedef void vectors_fn(char *out, const row_input *inputs, int64_t bytes);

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

static vectors_fn *const *const loops[VC_RUNTIME_DTYPE_COUNT] = {[VC_I8] = loops_i8,
                                                                 [VC_I32] = loops_i32,
                                                                 [VC_I64] = loops_i64,
                                                                 [VC_F32] = loops_f32,
                                                                 [VC_F64] = loops_f64};

/* The tail goes through the same loop as the body, and so is rounded alike. `held` has the vectors
 * that broadcast inputs are read from. */
VC_INLINE void run_tail(vectors_fn *compute, char *out, row_input *inputs, int input_count,
                        vc_vector_i8 *held, int64_t offset, int64_t bytes) {
  for (int k = 0; k < input_count; k++) {
    if (inputs[k].offset_mask != 0)
      held[k] = vc_load_bytes(inputs[k].data + offset, bytes);
    inputs[k].data = (const char *)&held[k];
  }
  vc_vector_i8 result;
  compute((char *)&result, inputs, VC_VECTOR_BYTES);
  vc_store_bytes(out + offset, result, bytes);
}

VC_INLINE void run_rows(const vc_loop *loop, int input_count, const vc_plane *planes,
                        int64_t columns, int64_t rows) {
  vectors_fn *compute = loops[loop->dtype][loop->formula];
  int64_t size = planes[0].column_step;
  int64_t tail = columns * size & (VC_VECTOR_BYTES - 1);
  int64_t body = columns * size - tail;
  vc_vector_i8 held[VC_FORMULA_INPUTS];
  row_input inputs[VC_FORMULA_INPUTS];
  for (int k = input_count; k < VC_FORMULA_INPUTS; k++) {
    held[k] = vc_splat_i8(0);
    inputs[k] = (row_input){(const char *)&held[k], 0};
  }
  for (int64_t row = 0; row < rows; row++) {
    for (int k = 0; k < input_count; k++) {
      inputs[k] = (row_input){vc_plane_at(planes[1 + k], 0, row), -1};
      if (planes[1 + k].column_step == 0) {
        held[k] = vc_repeat_bytes(inputs[k].data, size);
        inputs[k] = (row_input){(const char *)&held[k], 0};
      }
    }
    char *out = vc_plane_at(planes[0], 0, row);
    if (body != 0)
      compute(out, inputs, body);
    if (tail != 0)
      run_tail(compute, out, inputs, input_count, held, body, tail);
  }
}

/* A constant number of inputs unrolls the work done for each row. */
static void run(const vc_loop *loop, const vc_plane *planes, int64_t columns, int64_t rows) {
  if (loop->input_count == 1)
    run_rows(loop, 1, planes, columns, rows);
  else if (loop->input_count == 2)
    run_rows(loop, 2, planes, columns, rows);
  else
    run_rows(loop, 3, planes, columns, rows);
}

const vc_pointwise_kernels VC_THIS_ISA(vc_pointwise) = {run};
