/* Finding the copies that a call makes, by watching the kernels that run under it. A copy is a
 * result that holds the very elements of an operand, in other memory. */
#ifndef VC_SUBJECTS_PROGRAM_COPIES_H
#define VC_SUBJECTS_PROGRAM_COPIES_H

#include "dispatch/call.h"

enum { VC_MOST_COPIES = 1024 }; /* that are recorded of one call */

typedef struct {
  const vc_entry *entry;
  vc_tensor *source; /* these two are held, so that their storage goes to no other tensor */
  vc_tensor *result;
} vc_copy;

typedef struct {
  vc_kernel_probe probe;
  int64_t fallback_uses; /* when it began */
  vc_copy copies[VC_MOST_COPIES];
  int count;
} vc_copy_watch;

/* The watch lapses once an op falls back: a loop stacks its lanes by copying them. */
void vc_copy_watch_begin(vc_ctx *c, vc_copy_watch *watch);
void vc_copy_watch_end(vc_ctx *c, vc_copy_watch *watch);

#endif
