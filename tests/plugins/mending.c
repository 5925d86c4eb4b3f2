/* Negations whose rules are broken for as long as their names are in the variable BROKEN. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "negation.h"

static bool is_broken(const char *name) {
  const char *broken = getenv("BROKEN");
  return broken && strstr(broken, name);
}

static bool is_f64(const vc_call *call) {
  return vc_dtype_of(vc_batched_arg(call, 0).value) == VC_F64;
}

static void answer(vc_ctx *c, const vc_call *call, vc_batched *out, bool is_wrong) {
  out[0] = vc_batched_arg(call, 0);
  out[0].value = is_wrong ? vc_exp(c, out[0].value) : vc_neg(c, out[0].value);
}

static void values_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  answer(c, call, out, is_broken("values"));
}

static void typed_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  answer(c, call, out, is_broken(is_f64(call) ? "typed_f64" : "typed_f32"));
}

static void crash_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_broken("crash"))
    raise(SIGKILL);
  answer(c, call, out, false);
}

static void hang_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (is_broken("hang") && is_f64(call))
    sleep(60);
  answer(c, call, out, false);
}

static void pair_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  answer(c, call, out, is_broken("plain"));
}

static void variant_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  answer(c, call, out, is_broken("variant"));
}

static const char *const samples[] = {"[2]", "[3]", "[4]", NULL};

#define OP(name, its_rule)                                                                         \
  &(const vc_op) {                                                                                 \
    .schema = "mend::" name "(Tensor x) -> Tensor", .infer = vc_infer_like_first,                  \
    .kernel = negate, .rule = (its_rule), .samples = samples,                                      \
    .dtypes = VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_F64)                                          \
  }

VC_PLUGIN(.ops = VC_OPS(OP("values", values_rule), OP("typed", typed_rule), OP("crash", crash_rule),
                        OP("hang", hang_rule), OP("pair", pair_rule),
                        OP("pair.other", variant_rule), OP("bare", NULL)));
