/* A sound op, and then one whose schema does not parse. */
#include "negation.h"

static const vc_op sound_op = {
    .schema = "bad::sound(Tensor x) -> Tensor", .infer = vc_infer_like_first, .kernel = negate};

static const vc_op unclosed_op = {
    .schema = "bad::unclosed(Tensor x -> Tensor", .infer = vc_infer_like_first, .kernel = negate};

VC_PLUGIN(.ops = VC_OPS(&sound_op, &unclosed_op));
