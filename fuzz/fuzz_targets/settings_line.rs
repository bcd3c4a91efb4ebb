//! The readers that need no allocator: a console's line, and a chain through serde.
#![no_main]

use testkit::settings as invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    invariants::of_line(bytes);
    invariants::of_encoded_chain(bytes);
});
