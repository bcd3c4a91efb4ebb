//! `sampling.h` on the core alone. `main.c` has one thread, and gives valid pointers.
#![no_std]

#[cfg(any(feature = "story", feature = "tool_call"))]
mod sampling;

/// Stands for another Rust library in the same firmware, with a panic path and soft float.
#[cfg(not(any(feature = "story", feature = "tool_call")))]
#[unsafe(no_mangle)]
extern "C" fn bystander(values: &[f32; 4], index: usize) -> f32 {
    values[index] / 3.0
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
