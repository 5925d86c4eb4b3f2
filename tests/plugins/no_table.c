/* A shared library that is no plugin. */
#include <vmapcheck/api.h>

VC_API const int something_else;
const int something_else = 1;
