cmake_minimum_required(VERSION 3.18)
project(vmapcheck VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A verification engine for batched operations")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(VC_WERROR "Treat warnings as errors" OFF)
set(VC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

add_subdirectory(src)
add_subdirectory(examples)

if(CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
else()
  message(STATUS "cmocka was not found, so the tests are left out")
endif()
