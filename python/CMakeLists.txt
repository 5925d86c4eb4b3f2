# The extension module, which `pip install` builds through scikit-build-core. It holds the engine
# alone: in a process that has loaded PyTorch, a BLAS or OpenMP of ours would bind to PyTorch's.

find_package(Python 3.10 COMPONENTS Interpreter Development.SABIModule)
vc_require(Python_FOUND "Python.h" python3-dev)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS engine/*.c ../base/*.c ../verify/*.c)
vc_embed_stylesheet()
python_add_library(_engine MODULE USE_SABI 3.10 WITH_SOABI ${sources})
target_compile_definitions(_engine PRIVATE PY_SSIZE_T_CLEAN VC_VERSION="${PROJECT_VERSION}")
target_include_directories(_engine PRIVATE ../include ..)
target_include_directories(_engine SYSTEM PRIVATE
  "${RANDOM123_INCLUDE_DIR}" ${VC_JANSSON_INCLUDE_DIRS})

# Jansson is linked in and hidden, so that a wheel needs nothing but the C library.
find_library(JANSSON_ARCHIVE libjansson.a HINTS ${VC_JANSSON_LIBRARY_DIRS})
vc_require(JANSSON_ARCHIVE "Jansson's static library" libjansson-dev)
target_link_libraries(_engine PRIVATE "${JANSSON_ARCHIVE}" m)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.map")
target_link_options(_engine PRIVATE "LINKER:--version-script=${exports}" LINKER:--wrap=stdin
                                    LINKER:--gc-sections)
set_target_properties(_engine PROPERTIES LINK_DEPENDS "${exports}")

install(TARGETS _engine DESTINATION vmapcheck)
