//! The WebAssembly halves of `picosampler/grammar` and `picosampler/schema`, each built with its
//! feature alone. Only their JavaScript calls them, after checking types.
//!
//! They are modules of their own, so that only those who use grammars download them. Masks reach
//! the sampler's module as arrays.

#![no_std]

extern crate alloc;

#[cfg(feature = "gbnf")]
mod gbnf;
#[cfg(feature = "schema")]
mod schema;
mod shared;
