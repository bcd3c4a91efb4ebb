# Two programs that sample recorded logits, for a host or an emulated chip: `story` with llama2.c's
# chain, and `tool_call` under a JSON Schema. `cargo xtask test c-firmware` builds and runs them.
#
#   -Dpicosampler_DIR=PACKAGE/lib/cmake/picosampler
#   -DDATA=FOLDER   with vocabulary.h and grammar.h, from the picosampler command
#   -DTOKENS=N      the logits in a row
#   -DTWINS=FOLDER  optional, with story.o, tool_call.o and bystander.a from twin/
#   --toolchain arm-none-eabi.cmake -DCMAKE_C_FLAGS="-mcpu=cortex-m0"
cmake_minimum_required(VERSION 3.16)
project(picosampler_examples C)

find_package(picosampler 0.1 REQUIRED)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Os -Wall -Wextra -Werror -ffunction-sections -fdata-sections)

add_library(board OBJECT main.c)
target_include_directories(board PRIVATE ${DATA})
target_compile_definitions(board PRIVATE TOKENS=${TOKENS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL arm)
  target_sources(board PRIVATE cortex-m.c)
  target_link_options(board PUBLIC -T${CMAKE_SOURCE_DIR}/cortex-m.ld -nostartfiles
                      --specs=rdimon.specs LINKER:--gc-sections LINKER:--no-warn-rwx-segments)
else()
  target_compile_definitions(board PRIVATE UNCOUNTED)
endif()

foreach(name story tool_call nothing)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} board picosampler::picosampler)
endforeach()

if(TWINS)
  foreach(name story tool_call)
    add_executable(${name}_in_rust ${TWINS}/${name}.o)
    set_target_properties(${name}_in_rust PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(${name}_in_rust board)
    target_link_options(${name}_in_rust PRIVATE LINKER:-z,noexecstack)
  endforeach()

  add_executable(story_beside_rust story.c)
  target_link_options(story_beside_rust PRIVATE LINKER:--require-defined=bystander,-z,noexecstack)
  target_link_libraries(story_beside_rust board ${TWINS}/bystander.a picosampler::picosampler)
endif()
