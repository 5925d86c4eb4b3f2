/* An op whose second sample does not parse. */
#include "negation.h"

static const vc_op typo_op = {
    .schema = "bad::typo(Tensor x) -> Tensor",
    .infer = vc_infer_like_first,
    .kernel = negate,
    .samples = VC_SAMPLES("[3]", "[3] postive"),
};

VC_PLUGIN(.ops = VC_OPS(&typo_op));
