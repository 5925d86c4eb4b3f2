/* A chain of pointwise calls as one mapping, whose links hand tiles to each other in cache.
 * It may end in a sum of short rows. */
#include "trace/prepared/fusion.h"

#include "ops/pointwise/family.h"
#include "ops/reduction/reduction.h"
#include "ops/tiling.h"

/* Shorter rows are summed faster in a pass of their own, several to a vector. */
enum { SHORTEST_SUM = 8 };

static bool is_sum(const vc_call *call) { return call->entry->op.schema == vc_sum_op.schema; }

static bool sums_short_rows(const vc_call *call) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  int last = shape.count - 1;
  return last >= 0 && vc_reduced_axes(call) == 1U << last && shape.items[last] >= SHORTEST_SUM &&
         shape.items[last] <= VC_LONGEST_UNCUT_ROW;
}

/* A comparison can be a link, since its loop gives 0 or 1 in the dtype that it computes in. */
static vc_link_role role_of(const vc_call *call, vc_dtype *dtype) {
  if (call->entry->op.kernel == vc_pointwise_kernel) {
    *dtype = vc_loop_of_call(call).dtype;
    return *dtype != VC_BOOL ? VC_POINTWISE_LINK : VC_NO_LINK;
  }
  if (!is_sum(call) || !sums_short_rows(call))
    return VC_NO_LINK;
  *dtype = vc_dtype_of(vc_tensor_arg(call, 0));
  return vc_dtype_is_float(*dtype) ? VC_REDUCING_LINK : VC_NO_LINK;
}

typedef struct {
  vc_ctx *c;
  const vc_call *calls;
  vc_mapping mapping;
  vc_link links[VC_MOST_LINKS];
  int last_readers[VC_MOST_LINKS]; /* of each link's result */
  int holders[VC_MOST_LINKS];      /* the link whose result each buffer was given last */
} builder;

/* The link before `reader` whose result the argument is, or -1. */
static int find_maker(const builder *b, int reader, vc_value arg) {
  for (int i = 0; i < reader && arg.kind == VC_VALUE_TENSOR; i++)
    if (b->calls[i].results[0] == arg.tensor)
      return i;
  return -1;
}

static int add_leaf(vc_mapping *mapping, const vc_array *array) {
  for (int k = 1; k < mapping->count; k++)
    if (mapping->operands[k] == array)
      return k;
  mapping->operands[mapping->count] = array;
  return mapping->count++;
}

static void connect_input(builder *b, int link, int index) {
  vc_link_end *end = &b->links[link].ends[1 + index];
  vc_value arg = vc_arg(&b->calls[link], index);
  int maker = find_maker(b, link, arg);
  if (maker >= 0) {
    *end = b->links[maker].ends[0];
  } else if (arg.kind == VC_VALUE_TENSOR) {
    *end = (vc_link_end){.kind = VC_LINK_OPERAND,
                         .index = add_leaf(&b->mapping, vc_array_of(b->c, arg.tensor))};
  } else {
    end->kind = VC_LINK_CONSTANT;
    vc_store_scalar(&end->constant, b->mapping.dtype, arg);
  }
}

/* A loop may write over an input, so a buffer is free for the last link that reads it. */
static vc_link_end take_buffer(builder *b, int link) {
  int buffer = 0;
  while (buffer < b->mapping.buffer_count && b->last_readers[b->holders[buffer]] > link)
    buffer++;
  b->mapping.buffer_count += buffer == b->mapping.buffer_count;
  b->holders[buffer] = link;
  return (vc_link_end){.kind = VC_LINK_BUFFER, .index = buffer};
}

static bool is_buffer(const vc_link_end *end, int buffer) {
  return end->kind == VC_LINK_BUFFER && end->index == buffer;
}

/* Makes a link do the work of the next as well, if that alone reads it and one loop rounds as the
 * two do. Distances and variances have the first such pair, and normalisations the second. */
static bool merge_with_next(vc_link *link, const vc_link *next) {
  vc_formula own = link->loop.formula, following = next->loop.formula;
  bool is_left = is_buffer(&next->ends[1], link->ends[0].index);
  bool is_right = next->loop.input_count > 1 && is_buffer(&next->ends[2], link->ends[0].index);
  if (own == VC_FORMULA_sub && vc_dtype_is_float(link->loop.dtype) &&
      (following == VC_FORMULA_square || (following == VC_FORMULA_mul && is_left && is_right))) {
    link->loop.formula = VC_FORMULA_squared_difference;
    link->ends[0] = next->ends[0];
    return true;
  }
  bool is_added = following == VC_FORMULA_add && is_left != is_right;
  bool is_taken_away = following == VC_FORMULA_sub && is_right && !is_left;
  if (own != VC_FORMULA_mul || !(is_added || is_taken_away))
    return false;
  vc_loop loop = {is_added ? VC_FORMULA_add_scaled : VC_FORMULA_sub_scaled, link->loop.dtype,
                  .input_count = 3};
  vc_link_end term = next->ends[is_left ? 2 : 1];
  *link = (vc_link){loop, {next->ends[0], term, link->ends[1], link->ends[2]}};
  return true;
}

static void merge_pairs(builder *b) {
  int kept = 0;
  for (int i = 0; i < b->mapping.link_count; i++) {
    vc_link link = b->links[i];
    if (b->last_readers[i] == i + 1 && merge_with_next(&link, &b->links[i + 1]))
      i++;
    b->links[kept++] = link;
  }
  b->mapping.link_count = kept;
}

/* The result of a sum in the shape of its terms: each total stands for all of its row. */
static vc_array spread_totals(const vc_array *totals, vc_ints shape) {
  vc_array spread = *totals;
  spread.rank = shape.count;
  spread.shape[shape.count - 1] = shape.items[shape.count - 1];
  spread.strides[shape.count - 1] = 0;
  return spread;
}

static void run(vc_ctx *c, const vc_call *calls, int count) {
  const vc_call *end = &calls[count - 1];
  vc_array result = *vc_array_of(c, end->results[0]);
  bool sums_rows = is_sum(end);
  if (sums_rows) {
    result = spread_totals(&result, vc_shape(vc_tensor_arg(end, 0)));
    count--;
  }
  builder b;
  b.c = c;
  b.calls = calls;
  for (int i = 0; i < count; i++) {
    b.links[i].loop = vc_loop_of_call(&calls[i]);
    b.last_readers[i] = i;
    for (int k = 0; k < b.links[i].loop.input_count; k++) {
      int maker = find_maker(&b, i, vc_arg(&calls[i], k));
      if (maker >= 0)
        b.last_readers[maker] = i;
    }
  }
  vc_loop last = b.links[count - 1].loop;
  b.mapping = (vc_mapping){.formula = last.formula,
                           .dtype = last.dtype,
                           .costly = true,
                           .count = 1,
                           .operands = {&result},
                           .sums_rows = sums_rows,
                           .links = b.links,
                           .link_count = count};
  for (int i = 0; i < count; i++) {
    for (int k = 0; k < b.links[i].loop.input_count; k++)
      connect_input(&b, i, k);
    b.links[i].ends[0] =
        i + 1 < count ? take_buffer(&b, i) : (vc_link_end){.kind = VC_LINK_OPERAND};
  }
  merge_pairs(&b);
  if (!vc_failed(c))
    vc_map(c, &b.mapping);
}

const vc_fusion vc_pointwise_fusion = {role_of, run};
