# Each plugins/<name>.c, and each folder plugins/<name>/, is the module plugins/<name>.so.

add_custom_target(test_plugins)
function(vc_add_test_plugin name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE vmapcheck::headers)
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
  add_dependencies(test_plugins plugin_${name})
endfunction()

file(GLOB plugin_paths CONFIGURE_DEPENDS plugins/*)
list(FILTER plugin_paths EXCLUDE REGEX "\\.(h|inc|md)$")
foreach(path IN LISTS plugin_paths)
  get_filename_component(name "${path}" NAME_WE)
  set(sources "${path}")
  if(IS_DIRECTORY "${path}")
    file(GLOB sources CONFIGURE_DEPENDS "${path}/*.c")
  endif()
  vc_add_test_plugin(${name} ${sources})
endforeach()
vc_add_test_plugin(source_1_0 compatibility/1.0/plugin.c compatibility/1.0/layout.c)
vc_add_test_plugin(binary_1_0 compatibility/1.0/binary.c)

# Each <folder>/test_<name>.c is one cmocka program, known to CTest as <folder>/<name>.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(vc_test_support STATIC ${support_sources})
target_include_directories(vc_test_support PUBLIC .)
target_include_directories(vc_test_support SYSTEM PUBLIC "${RANDOM123_INCLUDE_DIR}")
target_link_libraries(vc_test_support PUBLIC vc_internal PkgConfig::CMOCKA)
target_compile_definitions(vc_test_support PUBLIC VC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  VC_BINARY_DIR="${PROJECT_BINARY_DIR}")

# The tests in these folders load no plugin and run no command, so they link only what they call.
set(self_contained "^(base|dispatch/schema|tensor|vmap|autodiff|ops)/")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name "${source}")
  string(REPLACE "/" "_" target "test_${name}")
  add_executable(${target} "${source}")
  # The time goes in the library, and optimising the tests would only slow the build.
  target_compile_options(${target} PRIVATE -O0)
  if(NOT name MATCHES "${self_contained}")
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive vc_internal -Wl,--no-whole-archive)
    set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
    add_dependencies(${target} vmapcheck example_programs test_plugins)
  endif()
  target_link_libraries(${target} PRIVATE vc_test_support)
  add_test(NAME "${name}" COMMAND ${target})
endforeach()

# What the Python tests hold against PyTorch.

add_executable(record_samples tools/record_samples.c)
target_link_libraries(record_samples PRIVATE vc_internal)

# Each programs/<name>.vc is a file of FileCheck tests, known to CTest as programs/<name>.

file(GLOB program_tests CONFIGURE_DEPENDS programs/*.vc)
foreach(path IN LISTS program_tests)
  get_filename_component(name "${path}" NAME_WE)
  add_test(NAME "programs/${name}"
           COMMAND vmapcheck test --plugin "${PROJECT_BINARY_DIR}/examples/demo.so" "${path}")
endforeach()

add_subdirectory(faults)
set_tests_properties(faults/allocations PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
add_subdirectory(fuzz)

# The longest test starts first, so that the others run beside it.
set_tests_properties(cli/built_in_ops PROPERTIES COST 1000)
