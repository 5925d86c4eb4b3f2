/* A plugin that prints, as it loads and from its rule. */
#include <stdio.h>

#include <vmapcheck/vmapcheck.h>

__attribute__((constructor)) static void greet(void) { puts("chatty: loaded"); }

static void chatty_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  puts("chatty: in the rule");
  fflush(stdout);
  vc_rule_pointwise(c, call, out);
}

VC_PLUGIN(.rules = VC_RULES({"vc::neg", chatty_rule}));
