/* Structs that users fill, and that grow from one release to the next.
 *
 * A new field goes at the end, means by zero what held before it, and leaves no padding after it.
 */
#ifndef VC_BASE_SIZED_H
#define VC_BASE_SIZED_H

#include <stdbool.h>
#include <string.h>

/* Fields that `given` lacks become zero. False if it has set any that `whole` lacks. */
static inline bool vc_read_sized(void *whole, size_t size, const void *given, size_t given_size) {
  memset(whole, 0, size);
  memcpy(whole, given, given_size < size ? given_size : size);
  for (size_t i = size; i < given_size; i++)
    if (((const char *)given)[i])
      return false;
  return true;
}

#endif
