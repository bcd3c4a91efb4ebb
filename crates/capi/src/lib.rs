//! picosampler's C interface. `include/picosampler.h` is made from this, and `docs/c.md` is the guide.
//!
//! Every exported function has one contract, which the header opens with: each pointer is null or
//! reaches as far as its count says, and what is kept stays as it is. That is the reason for each
//! `unsafe` operation in their bodies, and for each `'static`. `pointer` and `object` check all
//! that can be checked.
//!
//! The archive is compiled before the firmware is known, so what the firmware does not name must
//! not be reachable: optional work goes through a function pointer that only its own call stores.
#![no_std]
#![allow(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn, reason = "one contract, as above")]
#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

// In the header's order.
mod message;

mod chain;
#[rustfmt::skip]
#[allow(dead_code, reason = "its constants are for the header")]
mod stages;

mod sampler;

mod vocabulary;

mod grammar;

mod stops;

mod fault;
mod format;
mod object;
mod pointer;

/// This header's version: 10,000 × major + 100 × minor + patch. A later one only adds to it.
pub const PICOSAMPLER_VERSION: u32 = 101;

#[cfg(not(target_os = "none"))]
extern crate std;

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
