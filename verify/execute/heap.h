/* How much of the C heap is in use. */
#ifndef VC_VERIFY_EXECUTE_HEAP_H
#define VC_VERIFY_EXECUTE_HEAP_H

#include "verify/case/workspace.h"

/* Always 0 where the C library cannot say. */
int64_t vc_heap_in_use(void);

#define VC_LEAKS_UNSEEN "the allocator does not say how much of the heap is in use"

/* Whether vc_heap_in_use follows malloc and free, which it finds out by allocating. It does not if
 * the C library keeps no count or hoards freed blocks, or if another allocator has taken the
 * library's place. A failure to allocate is a lack of memory in `space`. */
bool vc_sees_heap(vc_workspace *space);

/* Has this process keep the memory that it frees. Large cases would otherwise give theirs back and
 * fault it in again, which took a tenth of a run. */
void vc_keep_freed_memory(void);
void vc_give_back_freed_memory(void);

#endif
