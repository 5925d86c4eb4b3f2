# The libraries that the project needs. `./dev` installs them on Debian and Ubuntu.

function(vc_require found what package)
  if(NOT ${found})
    message(FATAL_ERROR "${what} was not found. On Debian and Ubuntu, install ${package}, "
                        "or let `./dev build` install all that is missing.")
  endif()
endfunction()

find_package(PkgConfig)
vc_require(PKG_CONFIG_FOUND pkg-config pkg-config)

pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
vc_require(JANSSON_FOUND Jansson libjansson-dev)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
vc_require(RANDOM123_INCLUDE_DIR Random123 librandom123-dev)

# That is all that the Python package needs.
if(SKBUILD)
  return()
endif()

find_package(OpenMP COMPONENTS C)
vc_require(OpenMP_C_FOUND "OpenMP for this compiler" "libomp-dev (for clang)")

# Debian installs several builds of OpenBLAS side by side and defaults to the pthread one, whose
# threads fight OpenMP's for the cores. Linking the OpenMP build from its own folder also puts that
# folder on the run path. PKG_CONFIG_PATH, if set, still comes first.
set(openmp_build "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "$ENV{PKG_CONFIG_PATH}:${openmp_build}")
pkg_check_modules(OPENBLAS IMPORTED_TARGET openblas)
vc_require(OPENBLAS_FOUND OpenBLAS libopenblas-openmp-dev)

# Only the command needs it.
pkg_check_modules(PCRE2 IMPORTED_TARGET libpcre2-8)
vc_require(PCRE2_FOUND PCRE2 libpcre2-dev)

# Only the tests need it.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
