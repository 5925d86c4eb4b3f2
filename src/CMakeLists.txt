# An object library of every source in and below the folders given, apart from the kernels.
function(vc_add_objects name)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  list(FILTER sources EXCLUDE REGEX "^ops/kernels/|^cli/main.c$")
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PRIVATE vc_headers)
endfunction()

add_library(vc_headers INTERFACE)
target_include_directories(vc_headers INTERFACE "${PROJECT_SOURCE_DIR}/include" .)

# The runtime.
vc_add_objects(vc_base base)
vc_add_objects(vc_runtime tensor schema dispatch vmap ops)
set(runtime_libraries OpenMP::OpenMP_C PkgConfig::OPENBLAS m ${CMAKE_DL_LIBS})
target_link_libraries(vc_runtime PRIVATE ${runtime_libraries})
set(runtime_objects $<TARGET_OBJECTS:vc_base> $<TARGET_OBJECTS:vc_runtime>)

file(GLOB kernel_sources CONFIGURE_DEPENDS ops/kernels/*.c)
if(kernel_sources)
  foreach(isa IN LISTS VC_ISAS)
    add_library(vc_kernels_${isa} OBJECT ${kernel_sources})
    target_link_libraries(vc_kernels_${isa} PRIVATE vc_headers)
    target_compile_options(vc_kernels_${isa} PRIVATE ${VC_FLAGS_${isa}} $<$<CONFIG:Release>:-O3>)
    list(APPEND runtime_objects $<TARGET_OBJECTS:vc_kernels_${isa}>)
  endforeach()
endif()

# Everything, internal functions included, for the command and the tests.
add_library(vc_internal STATIC ${runtime_objects})
target_link_libraries(vc_internal PUBLIC vc_headers ${runtime_libraries})
