//! The WebAssembly half of the npm package. Only `js/` calls it.
//!
//! Everything crosses as numbers, which keeps the download small. JavaScript checks types, puts
//! arrays and samplers into blocks of memory that it hands out itself, and passes their addresses.
//! `js/host.ts` has the exports' types.
//!
//! # Safety
//!
//! Every export trusts `js/` on three points: an address is that of a live block holding what its
//! type says, no sampler is entered while it runs, and no import throws. Beyond naming exports and
//! imports, `unsafe` serves only to read and write those blocks.

#![no_std]

mod callbacks;
mod chain;
mod failure;
mod lifecycle;
mod memory;
mod questions;
mod sample;
mod widen;

/// About 120 KB. The browser guide states these capacities.
type Sampler = picosampler::Sampler<1024, 4096, 16384>;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
