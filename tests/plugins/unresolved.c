/* A plugin that calls a function which no library has. */
#include <vmapcheck/plugin.h>

VC_API vc_rule_fn vc_rule_of_the_future;

VC_PLUGIN(.rules = VC_RULES({"vc::neg", vc_rule_of_the_future}));
