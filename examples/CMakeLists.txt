add_library(demo MODULE demo.c)
target_link_libraries(demo PRIVATE vmapcheck::headers)
set_target_properties(demo PROPERTIES PREFIX "")
# So that there is a plugin to try as soon as there is a command.
add_dependencies(vmapcheck demo)

foreach(program nearest clipped_gradients)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE vmapcheck::vmapcheck)
endforeach()
