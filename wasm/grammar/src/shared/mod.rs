//! What it takes to follow a compiled grammar.
//!
//! The modules of `picosampler/grammar` and `picosampler/schema` each have a copy, so that a page
//! with schemas downloads no compiler for GBNF.

mod keeper;
mod parsed;
pub mod position;
mod runtime;
mod table;

use alloc::string::ToString;
use core::fmt::Display;

pub use table::Table;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/grammar/error.js")]
extern "C" {
    pub fn failure(code: &str, option: &str, reason: &str) -> JsValue;
}

/// Turns an error into the refusal of `option`.
pub fn refuse<E: Display>(option: &str) -> impl Fn(E) -> JsValue {
    move |error| failure("invalid_config", option, &error.to_string())
}
