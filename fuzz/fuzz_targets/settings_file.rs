//! Any text is refused cleanly in every dialect, or gives settings that work and print back.
#![no_main]

use testkit::settings as invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::of_file(&String::from_utf8_lossy(bytes)));
