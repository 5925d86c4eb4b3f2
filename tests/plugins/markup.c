/* Rules for the reports to show: one whose message is hostile, one with a known pattern, and one
 * that is right only in its first element. */
#include "negation.h"

static void refuse(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_fail(c, VC_ERROR_ARGUMENT, "%s",
          "<script>\"&amp;]]>%s \x1b[2J \xc2\x9b \xff \xed\xa0\x80 \xef\xbf\xbf \xe2\x80\xae\n"
          "größe \xf0\x9f\x99\x82 \xe2\x82");
}

static void add(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_add(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void refuse_second_axis(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (vc_batched_arg(call, 1).position == 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "the lanes of right are on its second axis");
  else
    vc_rule_pointwise(c, call, out);
}

static void add_positions(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = vc_neg(c, vc_move_batch(c, vc_batched_arg(call, 0), 0));
  vc_tensor *ones = vc_add_scalar(c, vc_zeros_like(c, lanes), vc_int(1));
  out[0] = (vc_batched){vc_add(c, lanes, vc_sub(c, vc_cumsum(c, ones, -1), ones)), 0};
}

static void infer_vector(vc_ctx *c, vc_call *call) {
  if (vc_require_rank(call, 0, 1, 1))
    vc_infer_like_first(c, call);
}

VC_PLUGIN(.ops = VC_OPS(&(const vc_op){.schema = "markup::slips(Tensor self) -> Tensor",
                                       .infer = infer_vector,
                                       .kernel = negate,
                                       .rule = add_positions,
                                       .samples = VC_SAMPLES("[3]")},
                        &(const vc_op){.schema = "markup::shouts(Tensor self) -> Tensor",
                                       .infer = vc_infer_like_first,
                                       .kernel = negate,
                                       .rule = refuse,
                                       .samples = VC_SAMPLES("[3]")},
                        &(const vc_op){
                            .schema = "markup::picky(Tensor left, Tensor right) -> Tensor",
                            .decompose = add,
                            .rule = refuse_second_axis,
                            .samples = VC_SAMPLES("[3], [3]")}));
