# A plugin needs only the headers: the program that loads it supplies the functions.
add_library(demo MODULE demo.c)
target_include_directories(demo PRIVATE "${PROJECT_SOURCE_DIR}/include")
set_target_properties(demo PROPERTIES PREFIX "")
# So that there is a plugin to try as soon as there is a command.
add_dependencies(vmapcheck demo)

foreach(program nearest clipped_gradients)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE vmapcheck_library)
endforeach()
