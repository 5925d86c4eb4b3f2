# The libraries that the project needs. `./dev` installs them on Debian and Ubuntu.

function(vc_require found what package)
  if(NOT ${found})
    message(FATAL_ERROR "${what} was not found. On Debian and Ubuntu, install ${package}, "
                        "or let `./dev build` install all that is missing.")
  endif()
endfunction()

find_package(PkgConfig)
vc_require(PKG_CONFIG_FOUND pkg-config pkg-config)

pkg_check_modules(VC_JANSSON IMPORTED_TARGET jansson)
vc_require(VC_JANSSON_FOUND Jansson libjansson-dev)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
vc_require(RANDOM123_INCLUDE_DIR Random123 librandom123-dev)

# That is all that the Python package needs.
if(SKBUILD)
  return()
endif()

find_package(OpenMP COMPONENTS C)
vc_require(OpenMP_C_FOUND "OpenMP for this compiler" "libomp-dev (for clang)")

# Debian installs several builds of OpenBLAS side by side and defaults to the pthread one, whose
# threads fight OpenMP's for the cores. PKG_CONFIG_PATH, if set, still comes first.
set(openmp_build "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp/pkgconfig")
set(given_path "$ENV{PKG_CONFIG_PATH}")
set(ENV{PKG_CONFIG_PATH} "${given_path}:$ENV{PKG_CONFIG_SYSROOT_DIR}${openmp_build}")
pkg_check_modules(VC_OPENBLAS openblas)
set(ENV{PKG_CONFIG_PATH} "${given_path}")
vc_require(VC_OPENBLAS_FOUND OpenBLAS libopenblas-openmp-dev)

# It is not linked, but loaded from where it will be on the machine that runs the program.
list(GET VC_OPENBLAS_LINK_LIBRARIES 0 library)
get_filename_component(folder "${library}" DIRECTORY)
get_filename_component(name "${library}" NAME_WE)
string(REPLACE "$ENV{PKG_CONFIG_SYSROOT_DIR}/usr/" /usr/ VC_OPENBLAS_FOLDER "${folder}")
set(VC_OPENBLAS_FILE ${name}.so.0)

# What a program must link beside the static library, as flags that need no package to be found.
set(VC_STATIC_LINK_FLAGS "")
foreach(library IN LISTS VC_JANSSON_LINK_LIBRARIES OpenMP_C_LIBRARIES)
  get_filename_component(folder "${library}" DIRECTORY)
  get_filename_component(name "${library}" NAME_WE)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND VC_STATIC_LINK_FLAGS "-L${folder}" "-Wl,-rpath,${folder}")
  endif()
  string(REGEX REPLACE "^lib" "-l" flag "${name}")
  list(APPEND VC_STATIC_LINK_FLAGS ${flag})
endforeach()
list(APPEND VC_STATIC_LINK_FLAGS -lm -ldl)

# Only the command needs it.
pkg_check_modules(VC_PCRE2 IMPORTED_TARGET libpcre2-8)
vc_require(VC_PCRE2_FOUND PCRE2 libpcre2-dev)

# Only the tests need it.
if(VC_TESTS)
  pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
endif()
