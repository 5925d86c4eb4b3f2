# What `cmake --install` installs, and the Debian package that CPack makes of it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The run path finds libraries outside the system's folders, as clang's OpenMP is.
set_target_properties(vmapcheck vmapcheck_library PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS vmapcheck vmapcheck_library vmapcheck_static vmapcheck_headers
        EXPORT vmapcheck INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/vmapcheck TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
# The libraries hold code from Random123's headers, whose licence asks for this.
install(FILES python/licenses/Random123.txt TYPE DOC RENAME LICENSE.Random123)

# The CMake package. The build folder is one too, so a plugin can be built without installing.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vmapcheck")
write_basic_package_version_file(vmapcheck-config-version.cmake COMPATIBILITY SameMajorVersion)
export(EXPORT vmapcheck NAMESPACE vmapcheck:: FILE "${PROJECT_BINARY_DIR}/vmapcheck-config.cmake")
install(EXPORT vmapcheck NAMESPACE vmapcheck:: FILE vmapcheck-targets.cmake
        DESTINATION "${package_folder}")
install(FILES cmake/vmapcheck-config.cmake "${PROJECT_BINARY_DIR}/vmapcheck-config-version.cmake"
        DESTINATION "${package_folder}")

# The pkg-config file finds the rest from where it lies, so it moves with its prefix too.
file(RELATIVE_PATH headers_from_libraries
     "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN VC_STATIC_LINK_FLAGS " " static_link_flags)
configure_file(cmake/vmapcheck.pc.in vmapcheck.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/vmapcheck.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(NOT top_level)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The vmapcheck authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "Verifies batching (vmap) rules against a loop over the samples, times them,
and lists the ops that lack one. This package holds the command, the shared
and static libraries, and the headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see a library that is loaded on demand.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libjansson-dev")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
