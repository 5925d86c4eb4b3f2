/* A plugin built for a later vmapcheck. */
#include <vmapcheck/plugin.h>

VC_API const vc_plugin vmapcheck_plugin;
const vc_plugin vmapcheck_plugin = {.abi_version = VC_ABI_VERSION + 1};
