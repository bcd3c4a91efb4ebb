//! The readers that need no allocator: a console's line, and a chain through serde.
#![no_main]

#[expect(dead_code, reason = "the other target checks the rest")]
#[path = "../../tests/settings/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    invariants::of_line(bytes);
    invariants::of_encoded_chain(bytes);
});
