/* Rules for the reports to show: one whose message is hostile, and one with a known pattern. */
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

VC_PLUGIN(.ops = VC_OPS(&(const vc_op){.schema = "markup::shouts(Tensor self) -> Tensor",
                                       .infer = vc_infer_like_first,
                                       .kernel = negate,
                                       .rule = refuse,
                                       .samples = VC_SAMPLES("[3]")},
                        &(const vc_op){
                            .schema = "markup::picky(Tensor left, Tensor right) -> Tensor",
                            .decompose = add,
                            .rule = refuse_second_axis,
                            .samples = VC_SAMPLES("[3], [3]")}));
