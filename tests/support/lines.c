#include "support/lines.h"

#include <math.h>

#include "base/common.h"

typedef struct {
  int64_t count;
  int64_t length;
} line_sizes;

static const line_sizes small_sizes[] = {
    {1, 1},   {3, 2},   {5, 3},   {2, 4},   {4, 5},   {7, 7},    {9, 8},    {8, 9},  {15, 12},
    {17, 15}, {33, 16}, {16, 17}, {3, 23},  {17, 24}, {2, 47},   {17, 48},  {5, 63}, {18, 64},
    {1, 65},  {3, 255}, {2, 256}, {5, 257}, {513, 2}, {1, 1025}, {1, 2049},
};

/* Past the longest tile and the widest band. */
static const line_sizes large_sizes[] = {{2, 8193}, {2049, 9}};

typedef enum { ROWS, COLUMNS, TRANSPOSED, STEPPED_BACKWARDS, REPEATED, LAYOUT_COUNT } layout;

typedef struct {
  along_fn *op;
  vc_tensor *matrix;
  int64_t axis;
} line_case;

static vc_tensor *compute(vc_ctx *c, void *user) {
  const line_case *test = user;
  return test->op(c, test->matrix, test->axis);
}

/* NaN and infinity come only near the start, so that most lines stay finite. */
static void add_specials(const vc_array *array) {
  static const double specials[] = {1, -0.0, 0, 1, -INFINITY, 0, -NAN, INFINITY, NAN};
  int64_t count = vc_array_count(array);
  for (int64_t i = 0; 7 * i + 3 < count; i++)
    vc_write(array, 7 * i + 3, specials[i < VC_LENGTH(specials) ? i : i % 4]);
}

static line_case lay_out(vc_ctx *c, along_fn *op, vc_tensor *pool, line_sizes sizes, layout how) {
  vc_array view = *vc_array_of(c, pool);
  int axis = how == COLUMNS || how == TRANSPOSED ? 0 : 1;
  int64_t along[] = {1, sizes.count, 1, -2, 0};
  int64_t across[] = {sizes.length, 1, sizes.length, -2 * sizes.length, 1};
  if (how == STEPPED_BACKWARDS)
    view.data = (char *)view.data + (view.shape[0] - 1) * (int64_t)vc_dtype_size(view.dtype);
  view.rank = 2;
  view.shape[axis] = sizes.length;
  view.strides[axis] = along[how];
  view.shape[1 - axis] = sizes.count;
  view.strides[1 - axis] = across[how];
  return (line_case){op, vc_borrow(c, &view), axis};
}

static void check_layouts(vc_ctx *c, along_fn *op, vc_tensor *pool, line_sizes sizes, layout end,
                          double epsilons) {
  for (layout how = ROWS; how < end; how++) {
    line_case test = lay_out(c, op, pool, sizes, how);
    assert_cpu_matches_ref(c, compute, &test, epsilons);
  }
}

void assert_lines_match_ref(vc_ctx *c, along_fn *op, vc_dtype dtype, bool with_specials,
                            double epsilons) {
  vc_scope_begin(c);
  vc_tensor *pool = random_tensor(c, dtype, VC_INTS(20000), 1);
  if (with_specials)
    add_specials(vc_array_of(c, pool));
  for (int i = 0; i < VC_LENGTH(small_sizes); i++)
    check_layouts(c, op, pool, small_sizes[i], LAYOUT_COUNT, epsilons);
  for (int i = 0; i < VC_LENGTH(large_sizes); i++)
    check_layouts(c, op, pool, large_sizes[i], TRANSPOSED, epsilons);
  vc_scope_end(c);
}

void assert_lines_ignore_threads(vc_ctx *c, along_fn *op) {
  static const line_sizes sizes[] = {{2, 100003}, {37, 5407}, {13339, 15}};
  vc_tensor *pool = random_tensor(c, VC_F32, VC_INTS(200100), 2);
  for (int i = 0; i < VC_LENGTH(sizes); i++) {
    for (layout how = ROWS; how <= COLUMNS; how++) {
      line_case test = lay_out(c, op, pool, sizes[i], how);
      vc_scope_begin(c);
      vc_set_threads(c, 1);
      vc_tensor *alone = compute(c, &test);
      vc_set_threads(c, 3);
      vc_tensor *shared = compute(c, &test);
      size_t bytes = (size_t)vc_count(alone) * vc_dtype_size(vc_dtype_of(alone));
      assert_memory_equal(vc_array_of(c, shared)->data, vc_array_of(c, alone)->data, bytes);
      vc_scope_end(c);
    }
  }
}

static void run_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const line_case *test = user;
  out[0] = test->op(c, in[0], -1);
}

void assert_lines_batch(vc_ctx *c, along_fn *op) {
  line_case test = {op, random_tensor(c, VC_F64, VC_INTS(3, 4, 5), 3), 2};
  vc_set_fallback(c, NULL, false);
  for (int position = 0; position < 3; position++) {
    vc_tensor *moved = vc_movedim(c, test.matrix, 0, position);
    vc_tensor *result;
    vc_vmap(c, (vc_function){run_lane, 1, 1, &test}, (vc_vmap_options){.in_dims = &position},
            &moved, &result);
    assert_close(c, result, compute(c, &test), 8);
  }
}
