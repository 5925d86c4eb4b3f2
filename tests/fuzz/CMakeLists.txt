# One libFuzzer program holds every target. main.c lists them.

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  return()
endif()

file(GLOB harnesses CONFIGURE_DEPENDS *.c)
set(source_folder "${PROJECT_SOURCE_DIR}")
add_executable(fuzz EXCLUDE_FROM_ALL ${harnesses})
target_include_directories(fuzz PRIVATE ..)
target_link_libraries(fuzz PRIVATE vc_internal)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

if(NOT VC_SANITIZE MATCHES "address")
  return()
endif()

# The other tests share these objects, so only the readers pay for telling libFuzzer where they go.
set(readers
    "^base/(date|entries|json|literal|npy|quoted|scanner|symbols|text_file)"
    "^dispatch/schema/"
    "^subjects/op/sample_text"
    "^tools/schemas/"
    "^trace/(parse|pipeline|print|source|test_file|tracer)"
    "^verify/(case/case_id|expect|report|results/stored|select)")
set(VC_FUZZ_GUIDES "" CACHE STRING "Regular expressions for more source files that guide fuzzing")
list(APPEND readers ${VC_FUZZ_GUIDES})
list(JOIN readers "|" pattern)
set(guides)
foreach(folder base dispatch vmap trace autodiff ops verify subjects tools)
  file(GLOB_RECURSE sources RELATIVE "${source_folder}" "${source_folder}/${folder}/*.c")
  list(APPEND guides ${sources})
endforeach()
list(FILTER guides INCLUDE REGEX "${pattern}")
list(TRANSFORM guides PREPEND "${source_folder}/")
set_property(SOURCE ${guides} DIRECTORY . "${source_folder}"
             APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

set_target_properties(fuzz PROPERTIES EXCLUDE_FROM_ALL OFF)
file(GLOB dictionaries CONFIGURE_DEPENDS dictionaries/*.dict)
foreach(path IN LISTS dictionaries)
  get_filename_component(name "${path}" NAME_WE)
  add_test(NAME "fuzz/${name}"
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:fuzz> ${name} --runs 1000)
endforeach()
