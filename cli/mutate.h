/* `verify --mutate`: measuring an op's samples by the wrong rules that they catch. */
#ifndef VC_CLI_MUTATE_H
#define VC_CLI_MUTATE_H

#include "cli/tasks.h"

/* `checking` has one task for each op. `equivalent_path` may be NULL. */
vc_exit vc_mutate(const vc_checking *checking, const char *equivalent_path, bool json);

#endif
