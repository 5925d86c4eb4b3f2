# Each <folder>/test_<name>.c is one cmocka program, known to CTest as <folder>/<name>.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(vc_test_support STATIC ${support_sources})
target_include_directories(vc_test_support PUBLIC .)
target_link_libraries(vc_test_support PUBLIC vc_internal PkgConfig::CMOCKA)
target_compile_definitions(vc_test_support PUBLIC VC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  VC_BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name "${source}")
  string(REPLACE "/" "_" target "test_${name}")
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE vc_test_support)
  add_test(NAME "${name}" COMMAND ${target})
endforeach()
