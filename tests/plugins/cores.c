/* A right rule that says how many cores its worker has, before and after it has used OpenMP. */
#include <sched.h>
#include <stdio.h>

#include <vmapcheck/vmapcheck.h>

static int core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
}

static void telling_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  static bool has_told;
  if (!has_told) {
    int before = core_count();
    vc_exp(c, vc_full(c, VC_INTS(1 << 20), vc_real(1), VC_F32));
    fprintf(stderr, "cores: %d then %d\n", before, core_count());
  }
  has_told = true;
  vc_batched x = vc_batched_arg(call, 0);
  out[0] = (vc_batched){vc_neg(c, x.value), x.position};
}

VC_PLUGIN(.rules = VC_RULES({"vc::neg", telling_rule}));
