# The allocation tests hold the command's own code, and call its main function in their children.
target_sources(test_faults_allocations PRIVATE allocator.c typical_use.c
                                               $<TARGET_OBJECTS:vmapcheck>)
target_link_options(test_faults_allocations PRIVATE LINKER:--wrap=main)
# A sanitizer allocates before it is ready to check anything.
set_source_files_properties(allocator.c TARGET_DIRECTORY test_faults_allocations
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# `./dev threads` builds only this, so it links no more than the runtime.
list(TRANSFORM VC_ISAS PREPEND vc_kernels_ OUTPUT_VARIABLE kernels)
add_executable(two_threads two_threads.c typical_use.c)
target_link_libraries(two_threads PRIVATE vc_headers vc_base vc_runtime ${kernels} pthread)
target_link_options(two_threads PRIVATE ${VC_QUICK_LINK})
set_target_properties(two_threads PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(two_threads demo)
add_test(NAME faults/two_threads COMMAND two_threads "${PROJECT_BINARY_DIR}/examples/demo.so")
