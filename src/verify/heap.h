/* How much of the C heap is in use. */
#ifndef VC_VERIFY_HEAP_H
#define VC_VERIFY_HEAP_H

#include <stdint.h>

/* Always 0 where the C library cannot say. */
int64_t vc_heap_in_use(void);

#endif
