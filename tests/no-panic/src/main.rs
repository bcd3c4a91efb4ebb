//! Calls the whole API on values that the compiler cannot see.
//!
//! The panic handler calls a function that does not exist, and there is no allocator. So this
//! links only if the optimiser has removed every path to a panic and to an allocation.

#![no_std]
#![no_main]

#[cfg(feature = "add-allocation")]
extern crate alloc;

mod flags;
mod grammar;
mod pushed;
mod sampler;

use core::hint::black_box;
use core::panic::PanicInfo;

/// Any value of its type, as far as the compiler knows.
fn any<T: Default>() -> T {
    black_box(T::default())
}

/// Makes the compiler keep the work that gave `value`.
fn keep<T>(value: T) {
    black_box(value);
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    loop {
        sampler::exercise();
        flags::exercise();
        grammar::exercise();
        #[cfg(feature = "add-panic")]
        keep(any::<&[u32]>()[any::<usize>()]);
        #[cfg(feature = "add-allocation")]
        keep(alloc::vec![any::<u32>()]);
    }
}

#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_path_is_reachable() -> !;
    }
    a_panic_path_is_reachable()
}
