cmake_minimum_required(VERSION 3.18)
project(vmapcheck VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "A verification engine for batched operations")

# As a part of another project, it builds the libraries and the command, and sets nothing outside
# its own folder.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(VC_TESTS "Build the tests and the examples" ${top_level})
option(VC_INSTALL "Add vmapcheck to what `cmake --install` installs" ${top_level})
option(VC_PORTABLE "Build only the portable kernels, and none for AVX2 or AVX-512" OFF)
option(VC_WERROR "Treat warnings as errors" OFF)
set(VC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

include(cmake/Targets.cmake)

if(VC_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VC_TESTS)
  add_subdirectory(examples)
  if(CMOCKA_FOUND)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "cmocka was not found, so the tests are left out")
  endif()
endif()
