# The libraries that the project needs. `./dev` installs them on Debian and Ubuntu.

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
