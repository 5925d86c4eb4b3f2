# A toolchain file for 64-bit Arm, with Debian's cross compiler, which brings its own C library.
#
# VC_SYSROOT is a folder with the other libraries' arm64 packages unpacked in it. Without it, they
# must be installed beside the host's, as by `apt-get install libjansson-dev:arm64`.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES VC_SYSROOT)

set(libraries "${VC_SYSROOT}/usr/lib/aarch64-linux-gnu")
set(ENV{PKG_CONFIG_LIBDIR} "${libraries}/pkgconfig")
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${VC_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH "${VC_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

unset(libraries)
