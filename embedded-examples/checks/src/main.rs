//! Prints what a chip makes of the conformance cases and the GPT-2 rows, in 16 KB of RAM.
//! The same program runs on the host, with SIMD, to give the lines to compare with.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod cases;
mod gpt2;

#[cfg(not(target_os = "none"))]
use std::{print, println};

#[cfg(target_os = "none")]
use semihosting::{print, println};

fn report() {
    cases::report();
    gpt2::report();
}

#[cfg(not(target_os = "none"))]
fn main() {
    report();
}

#[cfg(target_os = "none")]
#[measure::chip::entry]
fn main() -> ! {
    // This fails if the stack overflows.
    measure::chip::peak_stack(&mut report);
    semihosting::process::exit(0)
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
