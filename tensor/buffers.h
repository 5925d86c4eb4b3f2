/* The counted buffers behind tensors, and a bounded cache that reuses them. */
#ifndef VC_TENSOR_BUFFERS_H
#define VC_TENSOR_BUFFERS_H

#include <vmapcheck/api.h>

typedef struct vc_storage {
  char *data;
  size_t bytes;
  int64_t references;
  int64_t writes; /* by ops, in place; only a change in it means anything */
  int size_class;
  bool guarded;
  /* The op whose view this stands in for: the fallback can only copy, so a write here would never
   * reach the viewed tensor. */
  const char *copied_view_of;
  struct vc_storage *next_cached;
} vc_storage;

enum { VC_SIZE_CLASSES = 240 };

/* All zeros is an empty cache. */
typedef struct {
  vc_storage *cached[VC_SIZE_CLASSES];
  size_t cached_bytes;
  /* Large blocks that the cache has no room for. The system may take their pages back, and they are
   * freed before anything is allocated, so they never raise the peak. */
  vc_storage *surplus;
  size_t live_bytes;
  size_t obtained_bytes; /* ever; only a change in it means anything */
  bool guarded;          /* tensors are to have guarded buffers */
  bool zeroed;           /* which are filled with zeros, and not with VC_POISON_BYTE */
  bool overrun;          /* one has been released with a guard overwritten */
} vc_buffers;

/* One reference to `bytes` of memory, aligned for any vector, or NULL. */
vc_storage *vc_storage_obtain(vc_buffers *buffers, size_t bytes);
void vc_storage_release(vc_buffers *buffers, vc_storage *storage);
/* Fills it, and sets the guard bytes on both sides. */
void vc_storage_guard(const vc_buffers *buffers, vc_storage *storage);
bool vc_storage_is_overrun(const vc_storage *storage);
void vc_buffers_trim(vc_buffers *buffers);

#endif
