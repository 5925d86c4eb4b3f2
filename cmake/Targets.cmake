# The libraries and the command.

# An object library of every source in and below the folders given, apart from the kernels.
function(vc_add_objects name)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  list(FILTER sources EXCLUDE REGEX "^ops/kernels/")
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PRIVATE vc_headers)
  target_compile_options(${name} PRIVATE ${VC_LTO_COMPILE})
endfunction()

add_library(vc_headers INTERFACE)
target_include_directories(vc_headers INTERFACE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}")

vc_add_objects(vc_base base)
target_link_libraries(vc_base PRIVATE PkgConfig::VC_JANSSON)

# The runtime.
set(runtime_libraries OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
vc_add_objects(vc_runtime tensor dispatch vmap trace autodiff ops)
target_include_directories(vc_runtime SYSTEM PRIVATE ${VC_OPENBLAS_INCLUDE_DIRS})
set_source_files_properties(ops/openblas.c PROPERTIES COMPILE_DEFINITIONS
  "VC_OPENBLAS_FOLDER=\"${VC_OPENBLAS_FOLDER}\";VC_OPENBLAS_FILE=\"${VC_OPENBLAS_FILE}\"")
target_link_libraries(vc_runtime PRIVATE ${runtime_libraries})
set(runtime_objects $<TARGET_OBJECTS:vc_base> $<TARGET_OBJECTS:vc_runtime>)

file(GLOB kernel_sources CONFIGURE_DEPENDS ops/kernels/*.c)
foreach(isa IN LISTS VC_ISAS)
  add_library(vc_kernels_${isa} OBJECT ${kernel_sources})
  target_link_libraries(vc_kernels_${isa} PRIVATE vc_headers)
  target_include_directories(vc_kernels_${isa} SYSTEM PRIVATE "${RANDOM123_INCLUDE_DIR}")
  target_compile_options(vc_kernels_${isa} PRIVATE ${VC_FLAGS_${isa}} ${VC_KERNEL_FLAGS})
  list(APPEND runtime_objects $<TARGET_OBJECTS:vc_kernels_${isa}>)
endforeach()

# The engine, which knows nothing of the runtime, and the code that joins the two.
vc_add_objects(vc_engine verify)
target_include_directories(vc_engine SYSTEM PRIVATE "${RANDOM123_INCLUDE_DIR}")
target_link_libraries(vc_engine PRIVATE PkgConfig::VC_JANSSON)
target_compile_definitions(vc_engine PRIVATE VC_VERSION="${PROJECT_VERSION}")
vc_embed_stylesheet()

foreach(folder subjects bench)
  vc_add_objects(vc_${folder} ${folder})
  target_link_libraries(vc_${folder} PRIVATE PkgConfig::VC_JANSSON OpenMP::OpenMP_C)
endforeach()

vc_add_objects(vc_tools tools)
target_link_libraries(vc_tools PRIVATE PkgConfig::VC_JANSSON PkgConfig::VC_PCRE2)

set(library_objects ${runtime_objects} $<TARGET_OBJECTS:vc_engine> $<TARGET_OBJECTS:vc_subjects>)
set(library_dependencies vc_headers ${runtime_libraries} PkgConfig::VC_JANSSON)
set(all_objects ${library_objects} $<TARGET_OBJECTS:vc_bench> $<TARGET_OBJECTS:vc_tools>)
set(all_libraries ${library_dependencies} PkgConfig::VC_PCRE2)

# A plugin needs only the headers: the program that loads it supplies the functions.
add_library(vmapcheck_headers INTERFACE)
target_include_directories(vmapcheck_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

# The libraries hold the runtime and the engine. The shared one drops what its API cannot reach.
add_library(vmapcheck_library SHARED ${library_objects})
target_link_libraries(vmapcheck_library PUBLIC vmapcheck_headers PRIVATE ${library_dependencies})
target_link_options(vmapcheck_library PRIVATE ${VC_LTO_LINK} LINKER:--gc-sections)
set_target_properties(vmapcheck_library PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  OUTPUT_NAME vmapcheck LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_library(vmapcheck_static STATIC ${library_objects})
target_link_libraries(vmapcheck_static INTERFACE vmapcheck_headers ${VC_STATIC_LINK_FLAGS})
set_target_properties(vmapcheck_static PROPERTIES
  OUTPUT_NAME vmapcheck ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(VC_LTO_COMPILE)
  # Only the release of gcc that wrote the intermediate code can read it; others refuse to link.
  add_custom_command(TARGET vmapcheck_static POST_BUILD VERBATIM
    COMMAND "${CMAKE_OBJCOPY}" -R .gnu.lto_* -R .gnu.debuglto_* $<TARGET_FILE:vmapcheck_static>)
endif()

# The command. It exports the public API, so a plugin needs no library to link with.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(vmapcheck ${cli_sources} ${all_objects})
foreach(file CMakeLists.txt plugin.c README.md gitignore)
  vc_embed(cli/template/${file} cli/template/${file}.inc cli/new.c)
endforeach()
target_compile_definitions(vmapcheck PRIVATE VC_VERSION="${PROJECT_VERSION}")
target_link_libraries(vmapcheck PRIVATE ${all_libraries})
target_link_options(vmapcheck PRIVATE ${VC_LTO_LINK})
set_target_properties(vmapcheck PROPERTIES
  ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The names that other projects use, whether they find the package or add this project to theirs.
function(vc_publish target name kind)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  cmake_language(CALL add_${kind} vmapcheck::${name} ALIAS ${target})
endfunction()
vc_publish(vmapcheck_library vmapcheck library)
vc_publish(vmapcheck_static static library)
vc_publish(vmapcheck_headers headers library)
vc_publish(vmapcheck command executable)

# Everything but the command, internal functions included, for the tests.
add_library(vc_internal STATIC EXCLUDE_FROM_ALL ${all_objects})
target_link_libraries(vc_internal PUBLIC ${all_libraries})
target_link_options(vc_internal INTERFACE ${VC_QUICK_LINK})
