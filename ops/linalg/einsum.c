/* einsum, as a chain of matrix products from left to right. */
#include "ops/linalg/equation.h"
#include "ops/linalg/linalg.h"

typedef struct {
  vc_tensor *tensor;
  vc_ints labels; /* one for each axis */
} term;

/* The first axis that has the label, or else the rank. */
static int axis_of(term x, int64_t label) {
  int axis = 0;
  while (axis < x.labels.count && x.labels.items[axis] != label)
    axis++;
  return axis;
}

static vc_ints appended(vc_ctx *c, vc_ints list, int64_t item) {
  return vc_ints_insert(c, list, list.count, item);
}

/* A view in which no label is repeated, and each has its full extent. */
static term simplified(vc_ctx *c, term x, const int64_t *extents) {
  for (int axis = 0; axis < x.labels.count && !vc_failed(c);) {
    int64_t label = x.labels.items[axis];
    int first = axis_of(x, label);
    if (vc_extent(x.tensor, axis) != extents[label]) {
      x = (term){vc_squeeze(c, x.tensor, axis), vc_ints_remove(c, x.labels, axis)};
    } else if (first < axis) {
      x.tensor = vc_movedim(c, vc_diagonal(c, x.tensor, 0, first, axis), -1, first);
      x.labels = vc_ints_remove(c, x.labels, axis);
    } else {
      axis++;
    }
  }
  return x;
}

static term summed_to(vc_ctx *c, term x, vc_label_set kept) {
  vc_ints dims = VC_NO_INTS;
  vc_ints labels = VC_NO_INTS;
  for (int axis = 0; axis < x.labels.count; axis++) {
    if (kept & vc_label_bit(x.labels.items[axis]))
      labels = appended(c, labels, x.labels.items[axis]);
    else
      dims = appended(c, dims, axis);
  }
  return dims.count ? (term){vc_sum(c, x.tensor, dims, false), labels} : x;
}

static vc_tensor *in_order(vc_ctx *c, term x, vc_ints labels) {
  vc_ints dims = VC_NO_INTS;
  for (int i = 0; i < labels.count; i++)
    dims = appended(c, dims, axis_of(x, labels.items[i]));
  return vc_permute(c, x.tensor, dims);
}

/* The labels that make up the three axes of a stack of matrices. */
enum { GROUP_COUNT = 3 };
typedef struct {
  vc_ints labels;
  vc_ints shape; /* with an axis for each label */
  int64_t merged[GROUP_COUNT];
} grouping;

/* Within a group, the labels keep the order that they have in `order`. */
static grouping group(vc_ctx *c, const vc_label_set *sets, vc_ints order, const int64_t *extents) {
  grouping groups = {VC_NO_INTS, VC_NO_INTS, {1, 1, 1}};
  for (int g = 0; g < GROUP_COUNT; g++)
    for (int i = 0; i < order.count; i++) {
      int64_t label = order.items[i];
      if (!(sets[g] & vc_label_bit(label)))
        continue;
      groups.labels = appended(c, groups.labels, label);
      groups.shape = appended(c, groups.shape, extents[label]);
      groups.merged[g] *= extents[label];
    }
  return groups;
}

static vc_tensor *as_matrices(vc_ctx *c, term x, grouping groups) {
  return vc_reshape(c, in_order(c, x, groups.labels), (vc_ints){groups.merged, GROUP_COUNT});
}

/* The product of two terms, summed over the labels that are not `needed` afterwards. */
static term contract(vc_ctx *c, term a, term b, vc_label_set needed, const int64_t *extents) {
  a = summed_to(c, a, needed | vc_set_of_labels(b.labels));
  b = summed_to(c, b, needed | vc_set_of_labels(a.labels));
  vc_label_set shared = vc_set_of_labels(a.labels) & vc_set_of_labels(b.labels);
  vc_label_set stacked = shared & needed;
  vc_label_set depth = shared & ~needed;
  vc_label_set rows = vc_set_of_labels(a.labels) & ~shared;
  vc_label_set columns = vc_set_of_labels(b.labels) & ~shared;
  vc_ints order = a.labels;
  for (int axis = 0; axis < b.labels.count; axis++)
    if (columns & vc_label_bit(b.labels.items[axis]))
      order = appended(c, order, b.labels.items[axis]);
  grouping left = group(c, (vc_label_set[]){stacked, rows, depth}, order, extents);
  grouping right = group(c, (vc_label_set[]){stacked, depth, columns}, order, extents);
  grouping result = group(c, (vc_label_set[]){stacked, rows, columns}, order, extents);
  vc_tensor *x = as_matrices(c, a, left);
  vc_tensor *y = as_matrices(c, b, right);
  vc_tensor *product = depth ? vc_matmul(c, x, y) : vc_mul(c, x, y);
  return (term){vc_reshape(c, product, result.shape), result.labels};
}

static void einsum_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors operands = vc_tensors_arg(call, 1);
  vc_equation equation;
  if (!vc_parse_equation(c, vc_text_arg(call, 0), operands, &equation))
    return;
  vc_label_set output = vc_set_of_labels(equation.output);
  term total = simplified(c, (term){operands.items[0], equation.operands[0]}, equation.extents);
  for (int i = 1; i < operands.count && !vc_failed(c); i++) {
    vc_label_set needed = output;
    for (int later = i + 1; later < operands.count; later++)
      needed |= vc_set_of_labels(equation.operands[later]);
    term next = simplified(c, (term){operands.items[i], equation.operands[i]}, equation.extents);
    total = contract(c, total, next, needed, equation.extents);
  }
  bool is_view = operands.count == 1 && total.labels.count == equation.output.count;
  out[0] = in_order(c, summed_to(c, total, output), equation.output);
  if (is_view)
    out[0] = vc_clone(c, out[0]);
}

const vc_op vc_einsum_op = {
    .schema = "vc::einsum(str equation, Tensor[] tensors) -> Tensor",
    .decompose = einsum_decompose,
    .samples = VC_SAMPLES(
        "'bij,bkj->kbi', ([2, 3, 4], [2, 5, 4])", "'i,ij,jk->', ([2], [2, 3], [3, 4])",
        "f32: '...j, ...j', ([2, 1, 4], [3, 4])", "f64: 'iji->ji', ([3, 2, 3])",
        "f32: 'aB,', ([2, 3], [])", "'ij,jk', (i64[2, 1], i64[3, 4])", "f32: 'i...i', ([0, 2, 0])",
        "f32: 'ij,j', ([2, 3], [4]) -> extent_mismatch", "f32: 'i', ([2, 3]) -> rank_mismatch",
        "f32: 'i->j', ([2]) -> unknown_output_label"),
};

vc_tensor *vc_einsum(vc_ctx *c, const char *equation, vc_tensors tensors) {
  return vc_apply(c, &vc_einsum_op, VC_ARGS(vc_text(equation), vc_operand_list(tensors)));
}
