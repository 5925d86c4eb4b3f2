/* A right rule, whose worker stops once and says "worker PID waits", to be killed. It stops in the
 * rule, or before it has any work if WAIT_WHILE_IDLE is set. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

static void wait_once(void) {
  FILE *mark = fopen("has_waited", "wx");
  if (!mark)
    return;
  fclose(mark);
  fprintf(stderr, "worker %ld waits\n", (long)getpid());
  pause();
}

__attribute__((constructor)) static void watch_for_workers(void) {
  if (getenv("WAIT_WHILE_IDLE"))
    pthread_atfork(NULL, NULL, wait_once);
}

static void waiting_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  wait_once();
  vc_batched x = vc_batched_arg(call, 0);
  out[0] = (vc_batched){vc_neg(c, x.value), x.position};
}

VC_PLUGIN(.rules = VC_RULES({"vc::neg", waiting_rule}));
