/* What is done after each kernel that one of the engine's calls leads to. A kernel whose result
 * depends on what its fresh buffer held fails by name, since the loop and vmap would agree on the
 * fill and hide any fault of the rule. And if the call asks for jitter, each rounded result is
 * nudged. */
#ifndef VC_SUBJECTS_OP_KERNEL_WATCH_H
#define VC_SUBJECTS_OP_KERNEL_WATCH_H

#include "dispatch/call.h"
#include "verify/case/random.h"
#include "verify/case/subject.h"

typedef struct {
  vc_kernel_probe probe;
  vc_kernel_probe *outer;
  const vc_subject_call *asked;
  vc_random random;
  bool found_unwritten;
} vc_kernel_watch;

void vc_kernel_watch_begin(vc_ctx *c, vc_kernel_watch *watch, const vc_subject_call *asked);
void vc_kernel_watch_end(vc_ctx *c, const vc_kernel_watch *watch);

#endif
