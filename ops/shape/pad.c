/* pad: each axis in turn is joined to two margins. The modes differ in what a margin holds. */
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/arguments.h"
#include "ops/shape/shape.h"

enum { SELF, PAD, MODE, VALUE };

typedef enum { CONSTANT, REFLECT, REPLICATE, CIRCULAR } pad_mode;

/* What is added to, or cut from, each end of an axis. Neither is negative. */
typedef struct {
  int64_t before, after;
} ends;

typedef struct {
  int axis;
  ends added, cut;
} axis_padding;

static pad_mode mode_arg(vc_ctx *c, const vc_call *call) {
  static const char *const names[] = {"constant", "reflect", "replicate", "circular"};
  const char *name = vc_text_arg(call, MODE);
  for (int mode = 0; name && mode < VC_LENGTH(names); mode++)
    if (strcmp(name, names[mode]) == 0)
      return (pad_mode)mode;
  vc_fail(c, VC_ERROR_ARGUMENT, "`mode` must be 'constant', 'reflect', 'replicate' or 'circular'");
  return CONSTANT;
}

static double value_arg(const vc_call *call) {
  return vc_has_arg(call, VALUE) ? vc_real_arg(call, VALUE) : 0;
}

/* The first pair of amounts is for the last axis. */
static axis_padding padding_arg(const vc_call *call, int pair) {
  const int64_t *amounts = vc_ints_arg(call, PAD).items + (ptrdiff_t)2 * pair;
  return (axis_padding){.axis = vc_rank(vc_tensor_arg(call, SELF)) - 1 - pair,
                        .added = {vc_larger(amounts[0], 0), vc_larger(amounts[1], 0)},
                        .cut = {vc_larger(-amounts[0], 0), vc_larger(-amounts[1], 0)}};
}

/* These take their margins from the whole axis, and then cut. The others cut first. */
static bool cuts_last(pad_mode mode) { return mode == REFLECT || mode == REPLICATE; }

static bool require_amounts(vc_ctx *c, vc_ints pad, int rank) {
  if (pad.count % 2 != 0 || pad.count / 2 > rank)
    vc_fail(c, VC_ERROR_ARGUMENT, "`pad` must hold pairs, and at most one for each axis");
  for (int i = 0; i < pad.count; i++)
    if (pad.items[i] < -VC_MAX_ELEMENTS || pad.items[i] > VC_MAX_ELEMENTS)
      vc_fail(c, VC_ERROR_ARGUMENT, "`pad[%d]` is too large", i);
  return !vc_failed(c);
}

/* The modes that copy their margins from `self` take signals, images and volumes: an optional batch
 * axis, an axis of channels, and the padded ones. */
static void require_channels(vc_ctx *c, const vc_call *call, pad_mode mode) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, SELF));
  int pairs = vc_ints_arg(call, PAD).count / 2;
  if (value_arg(call) != 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "only the mode 'constant' takes a `value`");
  if (pairs < 1 || pairs > 3)
    vc_fail(c, VC_ERROR_ARGUMENT, "`pad` must hold 1, 2 or 3 pairs in this mode");
  if (!vc_require_rank(call, SELF, pairs + 1, pairs + 2) || mode == CIRCULAR)
    return;
  vc_require_dtype(call, SELF, VC_NUMBERS);
  for (int axis = shape.count - pairs - 1; axis < shape.count; axis++)
    if (shape.items[axis] == 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "only a batch axis of `self` may be empty in this mode");
}

static int64_t padded_extent(vc_ctx *c, pad_mode mode, axis_padding padding, int64_t extent) {
  int64_t kept = extent - padding.cut.before - padding.cut.after;
  int64_t padded = kept + padding.added.before + padding.added.after;
  int64_t longest = vc_larger(padding.added.before, padding.added.after);
  if (cuts_last(mode) ? padded < 1 : kept < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "`pad` cuts too much from axis %d", padding.axis);
  if (mode == REFLECT && longest >= extent)
    vc_fail(c, VC_ERROR_ARGUMENT, "`pad` must be less than the extent of axis %d", padding.axis);
  if (mode == CIRCULAR && longest > kept)
    vc_fail(c, VC_ERROR_ARGUMENT, "`pad` wraps around axis %d more than once", padding.axis);
  return padded;
}

static void infer_pad(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_ints shape = vc_shape(self);
  pad_mode mode = mode_arg(c, call);
  if (!require_amounts(c, vc_ints_arg(call, PAD), shape.count))
    return;
  if (mode != CONSTANT)
    require_channels(c, call, mode);
  for (int pair = 0; pair < vc_ints_arg(call, PAD).count / 2; pair++) {
    axis_padding padding = padding_arg(call, pair);
    if (padding.added.before + padding.added.after > 0)
      vc_require_fit(c, call, VALUE, vc_dtype_of(self));
    shape = vc_ints_replace(c, shape, padding.axis,
                            padded_extent(c, mode, padding, vc_extent(self, padding.axis)));
  }
  vc_declare_result(call, vc_dtype_of(self), shape);
}

/* The `length` slices that go before the start of an axis of `body`, or else after its end. */
static vc_tensor *margin(vc_ctx *c, const vc_call *call, vc_tensor *body, int axis, int64_t length,
                         bool is_before) {
  pad_mode mode = mode_arg(c, call);
  int64_t extent = vc_extent(body, axis);
  if (mode == REFLECT) {
    int64_t start = is_before ? 1 : extent - 1 - length;
    return vc_flip(c, vc_slice(c, body, axis, start, start + length, 1), VC_INTS(axis));
  }
  if (mode == CIRCULAR) {
    int64_t start = is_before ? extent - length : 0;
    return vc_slice(c, body, axis, start, start + length, 1);
  }
  int64_t edge = is_before ? 0 : extent - 1;
  vc_tensor *filling = mode == REPLICATE
                           ? vc_slice(c, body, axis, edge, edge + 1, 1)
                           : vc_full(c, VC_NO_INTS, vc_real(value_arg(call)), vc_dtype_of(body));
  return vc_expand(c, filling, vc_ints_replace(c, vc_shape(body), axis, length));
}

static vc_tensor *add_margins(vc_ctx *c, const vc_call *call, vc_tensor *body,
                              axis_padding padding) {
  vc_tensor *pieces[3];
  int count = 0;
  if (padding.added.before > 0)
    pieces[count++] = margin(c, call, body, padding.axis, padding.added.before, true);
  pieces[count++] = body;
  if (padding.added.after > 0)
    pieces[count++] = margin(c, call, body, padding.axis, padding.added.after, false);
  return count > 1 ? vc_cat(c, (vc_tensors){pieces, count}, padding.axis) : body;
}

static vc_tensor *cut_ends(vc_ctx *c, const vc_call *call, vc_tensor *tensor) {
  for (int pair = 0; pair < vc_ints_arg(call, PAD).count / 2; pair++) {
    axis_padding padding = padding_arg(call, pair);
    if (padding.cut.before + padding.cut.after > 0)
      tensor = vc_slice(c, tensor, padding.axis, padding.cut.before,
                        vc_extent(tensor, padding.axis) - padding.cut.after, 1);
  }
  return tensor;
}

static void decompose_pad(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  bool is_cut_last = cuts_last(mode_arg(c, call));
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_tensor *body = is_cut_last ? self : cut_ends(c, call, self);
  vc_tensor *joined = body;
  for (int pair = 0; pair < vc_ints_arg(call, PAD).count / 2; pair++)
    joined = add_margins(c, call, joined, padding_arg(call, pair));
  vc_tensor *result = is_cut_last ? cut_ends(c, call, joined) : joined;
  bool is_view = joined == body || result != joined;
  out[0] = is_view ? vc_clone(c, result) : result;
}

const vc_op vc_pad_op = {
    .schema = "vc::pad(Tensor self, int[] pad, str mode='constant', float? value=None) -> Tensor",
    .infer = infer_pad,
    .decompose = decompose_pad,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(
        "[3, 4], [1, 2]", "[0, 4], [-1, 2, 1, 0], value=2.5", "[], []",
        "f32, i32: [2, 3, 4], [3, -1, 1, 2], 'reflect'", "f64, i8: [2, 3], [2, 1], 'replicate'",
        "f32, bool: [2, 3, 4], [-1, 2, 3, 0], 'circular'", "f32: [3], [1] -> odd_count",
        "f32: [3], [-4, 2] -> cuts_too_much", "f32: [2, 3], [3, 0], 'reflect' -> margin_too_long",
        "f32: [3], [1, 1], 'circular' -> rank_too_low"),
};

vc_tensor *vc_pad(vc_ctx *c, vc_tensor *self, vc_ints pad, const char *mode, double value) {
  return vc_apply(c, &vc_pad_op,
                  VC_ARGS(vc_operand(self), vc_int_list(pad), vc_text(mode), vc_real(value)));
}
