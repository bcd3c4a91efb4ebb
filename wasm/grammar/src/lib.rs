//! The WebAssembly half of `picosampler/grammar`. Only `js/grammar/` calls it, after checking types.
//!
//! It is a module of its own, so that only those who use grammars download them. Masks reach the
//! sampler's module as arrays.

mod keeper;
mod matcher;
mod stops;
mod vocabulary;

use std::fmt::Display;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/grammar/error.js")]
extern "C" {
    #[wasm_bindgen(js_name = failure)]
    fn failure(code: &str, option: &str, reason: &str) -> JsValue;

    #[wasm_bindgen(js_name = syntaxFailure)]
    fn syntax_failure(reason: &str, line: u32, column: u32, offset: usize) -> JsValue;
}

/// Turns an error into the refusal of `option`.
fn refuse<E: Display>(option: &str) -> impl Fn(E) -> JsValue {
    move |error| failure("invalid_config", option, &error.to_string())
}
