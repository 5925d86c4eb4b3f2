# Read by find_package(vmapcheck). It defines these targets, and needs no other package:
#
#   vmapcheck::vmapcheck   the shared library
#   vmapcheck::static      the static library
#   vmapcheck::headers     the headers alone, for a plugin
#   vmapcheck::command     the command
include("${CMAKE_CURRENT_LIST_DIR}/vmapcheck-targets.cmake")
