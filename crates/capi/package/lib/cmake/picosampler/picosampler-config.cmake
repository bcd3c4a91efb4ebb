# find_package(picosampler) gives the target picosampler::picosampler.
#
# The archive is the one for CMAKE_C_FLAGS and add_compile_options. If the chip's flags are
# elsewhere, set PICOSAMPLER_TARGET to the name of a folder in lib.

if(TARGET picosampler::picosampler)
  return()
endif()

get_filename_component(_picosampler_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_picosampler_target "${PICOSAMPLER_TARGET}")

if(NOT _picosampler_target)
  set(_picosampler_language C)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set(_picosampler_language CXX)
  endif()
  separate_arguments(_picosampler_flags NATIVE_COMMAND "${CMAKE_${_picosampler_language}_FLAGS}")
  get_directory_property(_picosampler_options COMPILE_OPTIONS)
  list(FILTER _picosampler_options INCLUDE REGEX "^-m")
  if(CMAKE_${_picosampler_language}_COMPILER_TARGET)
    list(APPEND _picosampler_options "--target=${CMAKE_${_picosampler_language}_COMPILER_TARGET}")
  endif()
  execute_process(
    COMMAND "${CMAKE_${_picosampler_language}_COMPILER}" ${_picosampler_flags}
            ${_picosampler_options} -E "${CMAKE_CURRENT_LIST_DIR}/target.h"
    OUTPUT_VARIABLE _picosampler_answer)
  if(_picosampler_answer MATCHES "picosampler_target \"([^\"]+)\"")
    set(_picosampler_target "${CMAKE_MATCH_1}")
  elseif(NOT CMAKE_CROSSCOMPILING)
    include("${CMAKE_CURRENT_LIST_DIR}/host.cmake")
    set(_picosampler_target "${_picosampler_host}")
  endif()
endif()

set(picosampler_ARCHIVE "${_picosampler_root}/lib/${_picosampler_target}/libpicosampler.a")
if(NOT EXISTS "${picosampler_ARCHIVE}")
  set(picosampler_FOUND FALSE)
  string(CONCAT picosampler_NOT_FOUND_MESSAGE
    "There is no archive for this chip ('${_picosampler_target}'). Put its flags in CMAKE_C_FLAGS, "
    "or set PICOSAMPLER_TARGET to a folder in ${_picosampler_root}/lib. "
    "For Xtensa, use the ESP-IDF component.")
  return()
endif()

add_library(picosampler::picosampler STATIC IMPORTED)
set_target_properties(picosampler::picosampler PROPERTIES
  IMPORTED_LOCATION "${picosampler_ARCHIVE}"
  INTERFACE_INCLUDE_DIRECTORIES "${_picosampler_root}/include"
  # The archive is one object, of which the linker must keep only what is named.
  INTERFACE_LINK_OPTIONS "LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>")
