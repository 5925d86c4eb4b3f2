/* The batching rule of convolution: the lanes become more images, more filters or more groups. */
#include "ops/convolution/convolution.h"

static int channel_axis(const vc_call *call) { return vc_result_shape(call, 0).count - 3; }

/* Splits a lane's `axis` into groups, and the items of each. */
static vc_batched split_groups(vc_ctx *c, vc_batched tensor, int axis, int64_t groups) {
  vc_tensor *value = vc_move_batch(c, tensor, 0);
  vc_ints shape =
      vc_ints_replace(c, vc_shape(value), axis + 1, vc_extent(value, axis + 1) / groups);
  return (vc_batched){vc_reshape(c, value, vc_ints_insert(c, shape, axis + 1, groups)), 0};
}

/* One axis for the groups, then the lanes, then the filters of a group. */
static vc_tensor *fold_into_groups(vc_ctx *c, const vc_call *call, int index) {
  vc_batched filters = vc_batched_arg(call, index);
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  if (!filters.value || groups == 1)
    return vc_fold_into(c, filters, 0);
  vc_batched grouped = split_groups(c, filters, 0, groups);
  return vc_fold_into(c, (vc_batched){vc_fold_into(c, grouped, 1), 0}, 0);
}

/* The filters of all lanes read the same channels. */
static vc_batched join_filters(vc_ctx *c, const vc_call *call) {
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  int axis = channel_axis(call);
  vc_tensor *weight = vc_is_conv_transpose(call)
                          ? vc_fold_into(c, vc_batched_arg(call, VC_CONV_WEIGHT), 1)
                          : fold_into_groups(c, call, VC_CONV_WEIGHT);
  vc_tensor *bias = fold_into_groups(c, call, VC_CONV_BIAS);
  vc_tensor *joined =
      vc_convolve_alike(c, call, vc_tensor_arg(call, VC_CONV_INPUT), weight, bias, groups);
  if (groups == 1)
    return vc_unfold_from(c, joined, axis, vc_batch_size(call));
  vc_batched by_group = vc_unfold_from(c, joined, axis, groups);
  vc_batched by_lane = vc_unfold_from(c, by_group.value, axis + 1, vc_batch_size(call));
  /* The groups are now at `axis`, and the lanes next. Merge the former with the filters. */
  return (vc_batched){vc_fold_into(c, (vc_batched){by_lane.value, axis}, axis + 1), axis};
}

/* Each lane has groups of its own. */
static vc_batched join_groups(vc_ctx *c, const vc_call *call) {
  int64_t lanes = vc_batch_size(call);
  int axis = channel_axis(call);
  vc_tensor *input = vc_fold_into(c, vc_batched_arg(call, VC_CONV_INPUT), axis);
  vc_tensor *weight = vc_fold_into(c, vc_batched_arg(call, VC_CONV_WEIGHT), 0);
  vc_tensor *bias = vc_fold_into(c, vc_batched_arg(call, VC_CONV_BIAS), 0);
  vc_tensor *joined =
      vc_convolve_alike(c, call, input, weight, bias, lanes * vc_int_arg(call, VC_CONV_GROUPS));
  return vc_unfold_from(c, joined, axis, lanes);
}

static vc_batched join_images(vc_ctx *c, const vc_call *call, vc_tensor *bias) {
  vc_batched input = vc_batched_arg(call, VC_CONV_INPUT);
  vc_tensor *weight = vc_tensor_arg(call, VC_CONV_WEIGHT);
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  if (!vc_is_batched(input))
    return (vc_batched){vc_convolve_alike(c, call, input.value, weight, bias, groups),
                        VC_UNBATCHED};
  if (vc_lane_rank(input) == 3)
    return (vc_batched){
        vc_convolve_alike(c, call, vc_move_batch(c, input, 0), weight, bias, groups), 0};
  vc_tensor *joined = vc_convolve_alike(c, call, vc_fold_into(c, input, 0), weight, bias, groups);
  return vc_unfold_from(c, joined, 0, vc_batch_size(call));
}

/* The weight is shared, so a bias for each lane has to be added afterwards. */
static vc_batched add_bias(vc_ctx *c, const vc_call *call, vc_batched images) {
  vc_tensor *bias = vc_move_batch(c, vc_batched_arg(call, VC_CONV_BIAS), 0);
  vc_batched planes = {vc_unsqueeze(c, vc_unsqueeze(c, bias, -1), -1), 0};
  planes = vc_pad_lane_rank(c, planes, vc_lane_rank(images));
  return (vc_batched){vc_add(c, images.value, vc_move_batch(c, planes, 0)), 0};
}

/* No lanes would mean no filters or no groups, which conv2d does not take. */
static vc_batched no_lanes(vc_ctx *c, const vc_call *call) {
  vc_ints shape = vc_ints_insert(c, vc_result_shape(call, 0), 0, 0);
  return (vc_batched){vc_full(c, shape, vc_int(0), vc_result_dtype(call, 0)), 0};
}

void vc_convolution_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched bias = vc_batched_arg(call, VC_CONV_BIAS);
  if (vc_batch_size(call) == 0)
    out[0] = no_lanes(c, call);
  else if (!vc_is_batched(vc_batched_arg(call, VC_CONV_WEIGHT)))
    out[0] = vc_is_batched(bias) ? add_bias(c, call, join_images(c, call, NULL))
                                 : join_images(c, call, bias.value);
  else if (vc_is_batched(vc_batched_arg(call, VC_CONV_INPUT)))
    out[0] = join_groups(c, call);
  else
    out[0] = join_filters(c, call);
}
