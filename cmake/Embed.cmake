# Files that are compiled into a program, for the libraries and for the Python extension alike.

# Lets the source `user` hold a file, by including `name` where an array's bytes go.
function(vc_embed path name user)
  file(READ "${PROJECT_SOURCE_DIR}/${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${name} CONTENT "${bytes}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${path}")
  set_source_files_properties("${PROJECT_SOURCE_DIR}/${user}" PROPERTIES
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# To be called in each directory that has a target with the sources of verify/.
function(vc_embed_stylesheet)
  vc_embed(verify/report/html/style.css html_style.inc verify/report/html/style.c)
endfunction()
