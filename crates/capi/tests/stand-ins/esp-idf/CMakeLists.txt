# Stands in for the two functions of ESP-IDF that the component calls, and links `story` with it.
cmake_minimum_required(VERSION 3.16)
project(stand_in C)

function(idf_component_register)
  cmake_parse_arguments(given "" "" INCLUDE_DIRS ${ARGN})
  add_library(component INTERFACE)
  target_include_directories(component INTERFACE ${given_INCLUDE_DIRS})
  set(COMPONENT_LIB component PARENT_SCOPE)
endfunction()

function(add_prebuilt_library name path)
  add_library(${name} STATIC IMPORTED)
  set_property(TARGET ${name} PROPERTY IMPORTED_LOCATION "${path}")
endfunction()

add_subdirectory("${COMPONENT_DIR}" component)
add_executable(story ${EXAMPLES}/main.c ${EXAMPLES}/story.c)
target_include_directories(story PRIVATE ${DATA})
target_compile_definitions(story PRIVATE TOKENS=${TOKENS} UNCOUNTED)
target_link_libraries(story component)
