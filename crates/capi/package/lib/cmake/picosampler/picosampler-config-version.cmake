# A later version only adds, so it serves whoever asks for an earlier one.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../../include/picosampler.h" _line
     REGEX "^#define PICOSAMPLER_VERSION ")
string(REGEX MATCH "[0-9]+" _number "${_line}")
math(EXPR _major "${_number} / 10000")
math(EXPR _minor "${_number} / 100 % 100")
math(EXPR _patch "${_number} % 100")
set(PACKAGE_VERSION "${_major}.${_minor}.${_patch}")

if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
