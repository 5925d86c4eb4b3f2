/* A result on its way from a worker to the supervisor. Both are the same program, so it goes as its
 * bytes, and after them, as JSON, the texts that it points to. */
#ifndef VC_VERIFY_WORKERS_MESSAGE_H
#define VC_VERIFY_WORKERS_MESSAGE_H

#include "verify/results/result.h"

bool vc_send_result(int pipe, const vc_sample_result *result);

/* Takes a result from the front of `count` bytes, and gives how many it took: 0 if it has not all
 * arrived, and -1 if it is damaged. `*result` is NULL if memory is short. */
int64_t vc_receive_result(const char *bytes, size_t count, vc_sample_result **result);

#endif
