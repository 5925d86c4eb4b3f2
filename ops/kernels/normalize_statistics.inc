/* The kernels of normalize.h that give only a statistic of each line, for one dtype. */

typedef VECTOR VC_TYPED(statistic_fn)(const GROUP *group, const vc_lines *lines);

static void VC_TYPED(summarize_lines)(VC_TYPED(statistic_fn) * statistic, const vc_lines *lines) {
  for (int64_t first = 0, count; first < lines->count; first += count) {
    GROUP group = VC_TYPED(group_at)(lines, first);
    count = group.count;
    if (!VC_TYPED(fills_its_vectors)(lines)) {
      ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
      group = (GROUP){tile, tile, 0, 0, 1, lines->length * WIDTH, true, 0};
      count = VC_TYPED(filling)(first, lines->count);
    }
    group.to = (ELEMENT *)group.from; /* no pass stores */
    group.to_step = group.from_step;
    VC_TYPED(store_some)
    (VC_TYPED(line_start)(lines->out, first), lines->out.across, statistic(&group, lines), count);
  }
}

/* Centring again takes out the rounding error of the mean, so that equal elements give zero. */
static VECTOR VC_TYPED(variance_of_group)(const GROUP *group, const vc_lines *lines) {
  ELEMENT length = (ELEMENT)lines->length;
  PASS sum = {.term = VC_TYPED(element), .gather = VC_TYPED(plus)};
  VECTOR means = VC_TYPED(make_pass)(*group, sum) / length;
  PASS rest = {.term = VC_TYPED(deviation),
               .gather = VC_TYPED(plus),
               .fetches_input = true,
               .centres = &means};
  VECTOR errors = VC_TYPED(make_pass)(*group, rest) / length;
  PASS squares = {.term = VC_TYPED(less_both),
                  .gather = VC_TYPED(plus_square),
                  .centres = &means,
                  .scales = &errors};
  return VC_TYPED(make_pass)(*group, squares) / (ELEMENT) * (const double *)lines->settings;
}

/* A maximum that is not finite is itself the answer. */
static VECTOR VC_TYPED(logsumexp_of_group)(const GROUP *group, const vc_lines *lines) {
  PASS greatest = {.term = VC_TYPED(element), .gather = VC_TYPED(vc_greater), .fold = VC_FOLD_MAX};
  VECTOR maxima = VC_TYPED(make_pass)(*group, greatest);
  VECTOR sums = VC_TYPED(sums_of_exponentials)(*group, &maxima, false);
  return BLEND(maxima * 0 == 0, maxima + VC_TYPED(vc_log)(sums), maxima);
}

static void VC_TYPED(variance)(const vc_lines *lines) {
  VC_TYPED(summarize_lines)(VC_TYPED(variance_of_group), lines);
}

static void VC_TYPED(logsumexp)(const vc_lines *lines) {
  VC_TYPED(summarize_lines)(VC_TYPED(logsumexp_of_group), lines);
}
