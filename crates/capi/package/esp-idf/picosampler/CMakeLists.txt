# RISC-V chips link an archive. Xtensa chips build one from source, with Espressif's Rust.

idf_component_register(INCLUDE_DIRS include)

if(CONFIG_IDF_TARGET_ARCH_XTENSA)
  find_program(PICOSAMPLER_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
  if(NOT PICOSAMPLER_CARGO)
    message(FATAL_ERROR "picosampler needs Espressif's Rust for ${IDF_TARGET}: run `espup install`")
  endif()
  set(PICOSAMPLER_TOOLCHAIN "+esp" CACHE STRING "The toolchain, as Cargo's first argument")
  set(PICOSAMPLER_TARGET "xtensa-${IDF_TARGET}-none-elf" CACHE STRING "Rust's name for the chip")

  # Only the crate's own object, since Cargo's archive also has memcpy and soft float.
  set(object "${CMAKE_CURRENT_BINARY_DIR}/picosampler.o")
  set(archive "${CMAKE_CURRENT_BINARY_DIR}/libpicosampler.a")
  file(GLOB_RECURSE sources "${COMPONENT_DIR}/rust/*.rs")
  add_custom_command(
    OUTPUT "${archive}"
    COMMAND "${PICOSAMPLER_CARGO}" ${PICOSAMPLER_TOOLCHAIN} rustc --release -Zbuild-std=core
            --config "build.rustflags='--cfg=picosampler_c'"
            --target "${PICOSAMPLER_TARGET}" --target-dir "${CMAKE_CURRENT_BINARY_DIR}/target"
            -- "--emit=obj=${object}"
    COMMAND "${CMAKE_AR}" rcs "${archive}" "${object}"
    DEPENDS ${sources}
    WORKING_DIRECTORY "${COMPONENT_DIR}/rust"
    VERBATIM)
  add_custom_target(picosampler_rust DEPENDS "${archive}")
elseif(CONFIG_SOC_CPU_HAS_FPU)
  set(archive "${COMPONENT_DIR}/lib/riscv32imafc-unknown-none-elf/libpicosampler.a")
else()
  set(archive "${COMPONENT_DIR}/lib/riscv32imc-unknown-none-elf/libpicosampler.a")
endif()

add_prebuilt_library(picosampler_archive "${archive}")
if(TARGET picosampler_rust)
  add_dependencies(picosampler_archive picosampler_rust)
endif()
target_link_libraries(${COMPONENT_LIB} INTERFACE picosampler_archive)
