# picosampler as one of llama.cpp's samplers. `cargo xtask c-check llama` builds and runs it.
cmake_minimum_required(VERSION 3.16)
project(picosampler_llama C CXX)

find_package(llama REQUIRED)
find_package(picosampler REQUIRED)

add_executable(chat main.c adapter.c)
target_compile_options(chat PRIVATE -Wall -Wextra)
target_link_libraries(chat llama picosampler::picosampler)
