//! Any text is refused cleanly in every dialect, or gives settings that work and print back.
#![no_main]

#[expect(dead_code, reason = "the other target checks the rest")]
#[path = "../../tests/settings/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::of_file(&String::from_utf8_lossy(bytes)));
