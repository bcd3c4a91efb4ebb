//! Any bytes are refused as saved state, or else work as it.
#![no_main]

use testkit::{forgery, reseal};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    forgery::restore_anything(body);
    forgery::restore_anything(&reseal::reseal([b"psSS\x01\0\0\0........", body].concat()));
});
