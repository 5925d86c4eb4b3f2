/* Determinants. Those of f32 too are found in f64, in which their elimination stays in range. */

/* Converts `count` half vectors of floats, `spacing` halves apart. */
OUT_OF_LINE void widen(vc_vector_f64 *to, const float *from, int64_t spacing, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    float half __attribute__((vector_size(VC_VECTOR_BYTES / 2)));
    memcpy(&half, from + i * spacing * vc_width_f64, sizeof half);
    to[i] = __builtin_convertvector(half, vc_vector_f64);
  }
}

VC_INLINE void store_number(vc_matrices to, vc_dtype dtype, int64_t matrix, double number) {
  if (dtype == VC_F32)
    ((float *)to.data)[matrix * to.step] = (float)number;
  else
    ((double *)to.data)[matrix * to.step] = number;
}

OUT_OF_LINE void store_determinant(const vc_matrix_run *run, int64_t matrix, const double *diagonal,
                                   int64_t stride, double sign, bool as_logarithm) {
  vc_wide_number product = {sign, 0};
  for (int64_t k = 0; k < run->rows; k++)
    product = vc_wide_times(product, diagonal[k * stride]);
  store_number(run->out, run->dtype, matrix,
               as_logarithm ? vc_wide_log(product) : vc_wide_value(product));
  if (as_logarithm)
    store_number(run->b, run->dtype, matrix, vc_wide_sign(product));
}

static void determinant_by_rows(const vc_matrix_run *run, void *work, bool as_logarithm) {
  int64_t order = run->rows;
  lu_factors lu = factors_in(work, order, sizeof(double));
  if (run->dtype == VC_F32) {
    move_rows_f32(gather_line_f32, lu.lower, lu.stride, run->a, order, order);
    widen(lu.upper, lu.lower, 1, order * lu.stride / vc_width_f64);
  } else {
    move_rows_f64(gather_line_f64, lu.upper, lu.stride, run->a, order, order);
  }
  factor_lu_by_rows_f64(lu, order);
  double sign = 1;
  for (int64_t k = 0; k < order; k++)
    sign = lu.pivots[k] == k ? sign : -sign;
  store_determinant(run, 0, lu.upper, lu.stride + 1, sign, as_logarithm);
}

static void determinants_across_matrices(const vc_matrix_run *run, void *work, bool as_logarithm) {
  int64_t order = run->rows;
  vc_vector_f64 *a = work;
  vc_vector_f64 *pivots = a + order * order;
  vc_vector_f32 *floats = (vc_vector_f32 *)(pivots + order); /* for two rounds */
  for (int64_t matrix = 0; matrix < run->count; matrix += vc_width_f64) {
    int64_t left = run->count - matrix;
    if (run->dtype == VC_F64)
      gather_f64(a, run->a, matrix, 0, order, order, vc_smaller(left, vc_width_f64));
    else if (matrix % vc_width_f32 == 0)
      gather_f32(floats, run->a, matrix, 0, order, order, vc_smaller(left, vc_width_f32));
    if (run->dtype == VC_F32)
      widen(a, (float *)floats + matrix % vc_width_f32, 2, order * order);
    factor_lu_f64(a, pivots, order);
    vc_vector_f64 signs = vc_splat_f64(1);
    for (int64_t k = 0; k < order; k++)
      signs = vc_blend_f64(pivots[k] == (double)k, signs, -signs);
    for (int lane = 0; lane < vc_smaller(left, vc_width_f64); lane++)
      store_determinant(run, matrix + lane, (double *)a + lane, (order + 1) * vc_width_f64,
                        signs[lane], as_logarithm);
  }
}

static int64_t find_determinants(const vc_matrix_run *run, void *work, bool as_logarithm) {
  if (is_worth_lanes(run, vc_width_f64)) {
    determinants_across_matrices(run, work, as_logarithm);
    return run->count;
  }
  for (int64_t matrix = 0; matrix < run->count; matrix++) {
    vc_matrix_run item = vc_matrix_run_item(run, matrix);
    determinant_by_rows(&item, work, as_logarithm);
  }
  return run->count;
}

static int64_t determinants(const vc_matrix_run *run, void *work) {
  return find_determinants(run, work, false);
}

static int64_t log_determinants(const vc_matrix_run *run, void *work) {
  return find_determinants(run, work, true);
}
