/* Telling builds of the command and of plugins apart, since their code decides the results. */
#ifndef VC_CLI_BUILDS_H
#define VC_CLI_BUILDS_H

#include "dispatch/registry.h"
#include "verify/results/stored/header.h"

/* Lists the command, the registry's plugins, and the libraries that those brought with them, apart
 * from the system's. */
const vc_build *vc_list_builds(const vc_registry *registry);

#endif
