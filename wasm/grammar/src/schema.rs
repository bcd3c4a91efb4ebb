//! What only `picosampler/schema` needs. `js/schema/` calls it.

use alloc::string::String;
use alloc::vec::Vec;

use picosampler_schema::{Calls, Compiled, Compiler, Error};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../js/schema/remarks.js")]
extern "C" {
    fn remark(pointer: &str, message: &str);
}

/// The table, after a remark for each warning; or no table, after a remark for the error.
fn deliver(result: Result<Compiled, Error>) -> Option<Vec<u8>> {
    let compiled = result.map_err(|error| remark(error.pointer(), error.message())).ok()?;
    compiled.warnings().iter().for_each(|warning| remark(warning.pointer(), warning.message()));
    Some(compiled.into_bytes())
}

/// The options that apply to JSON. Those not given are the compiler's.
fn compiler(whitespace: Option<u8>, undeclared_keys: bool, decimal_multiples: bool) -> Compiler {
    let compiler = Compiler::new().undeclared_keys(undeclared_keys);
    whitespace
        .map_or(compiler, |most| compiler.whitespace(most))
        .decimal_multiples(decimal_multiples)
}

#[wasm_bindgen]
pub fn schema(
    json: &str,
    after: Option<String>,
    whitespace: Option<u8>,
    undeclared_keys: bool,
    decimal_multiples: bool,
) -> Option<Vec<u8>> {
    let compiler = compiler(whitespace, undeclared_keys, decimal_multiples);
    deliver(after.map_or_else(|| compiler.schema(json), |tag| compiler.schema_after(&tag, json)))
}

#[wasm_bindgen]
#[expect(clippy::too_many_arguments, reason = "only numbers and strings cross cheaply")]
pub fn tools(
    json: &str,
    begin: &str,
    end: &str,
    is_required: bool,
    is_parallel: bool,
    whitespace: Option<u8>,
    undeclared_keys: bool,
    decimal_multiples: bool,
) -> Option<Vec<u8>> {
    let calls = Calls::between(begin, end).required(is_required).parallel(is_parallel);
    deliver(compiler(whitespace, undeclared_keys, decimal_multiples).tools(json, calls))
}

#[wasm_bindgen]
pub fn pattern(source: &str, flags: &str) -> Option<Vec<u8>> {
    deliver(Compiler::new().pattern(source, flags))
}

/// `joined` holds the texts end to end, and `lengths` their lengths in bytes.
#[wasm_bindgen]
pub fn choice(mut joined: &str, lengths: &[u32]) -> Option<Vec<u8>> {
    let next = |&length: &u32| {
        let text;
        (text, joined) = joined.split_at_checked(length as usize).unwrap_or_default();
        text
    };
    deliver(Compiler::new().choice(&Vec::from_iter(lengths.iter().map(next))))
}
