//! The WebAssembly half of `picosampler/grammar`. Only `js/grammar/` calls it, after checking types.
//!
//! It is a module of its own, so that only those who use grammars download them. Masks reach the
//! sampler's module as arrays.

#![no_std]

extern crate alloc;

mod position;
#[path = "../../shared/mod.rs"]
mod shared;
mod table;
