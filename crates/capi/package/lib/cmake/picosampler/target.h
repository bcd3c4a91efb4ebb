/* Preprocess this with the firmware's flags, and it names the archive's folder in lib. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(__ARM_BIG_ENDIAN)
#if defined(__ARM_PCS_VFP) && __ARM_ARCH >= 8
picosampler_target "thumbv8m.main-none-eabihf"
#elif defined(__ARM_PCS_VFP)
picosampler_target "thumbv7em-none-eabihf"
#elif __ARM_ARCH >= 8 && defined(__ARM_FP) && defined(__ARM_FEATURE_DSP)
picosampler_target "thumbv8m.main-none-eabi-softfp"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_ISA_THUMB >= 2
picosampler_target "thumbv8m.main-none-eabi"
#else
picosampler_target "thumbv6m-none-eabi" /* It runs on every Cortex-M. */
#endif
#elif defined(__riscv) && __riscv_xlen == 32 && !defined(__riscv_32e) && defined(__riscv_mul)
#if defined(__riscv_float_abi_single)
picosampler_target "riscv32imafc-unknown-none-elf"
#elif defined(__riscv_float_abi_soft)
picosampler_target "riscv32imc-unknown-none-elf"
#endif
#endif
