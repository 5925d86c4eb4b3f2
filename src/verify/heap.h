/* How much of the C heap is in use. */
#ifndef VC_VERIFY_HEAP_H
#define VC_VERIFY_HEAP_H

#include <stdint.h>

/* Always 0 where the C library cannot say. */
int64_t vc_heap_in_use(void);

/* Has this process keep the memory that it frees. Large cases would otherwise give theirs back and
 * fault it in again, which took a tenth of a run. */
void vc_keep_freed_memory(void);

#endif
