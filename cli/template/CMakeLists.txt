cmake_minimum_required(VERSION 3.20)
project(@NAME@ LANGUAGES C)

# The hint is the vmapcheck that wrote this project. CMAKE_PREFIX_PATH comes before it.
if(NOT TARGET vmapcheck::headers)
  find_package(vmapcheck 1.0 REQUIRED HINTS "@HOME@")
endif()

# A plugin links no library: the program that loads it supplies the functions.
add_library(@NAME@_plugin MODULE plugin.c)
target_link_libraries(@NAME@_plugin PRIVATE vmapcheck::headers)
target_compile_options(@NAME@_plugin PRIVATE -Wall -Werror=implicit-function-declaration)
set_target_properties(@NAME@_plugin PROPERTIES PREFIX "" OUTPUT_NAME @NAME@)

enable_testing()
add_test(NAME verify
         COMMAND vmapcheck::command verify --suite all
                 --plugin "$<TARGET_FILE:@NAME@_plugin>" "@NAMESPACE@::*")
