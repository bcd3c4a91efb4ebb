use std::sync::LazyLock;

use picosampler::grammar::Matcher;
use picosampler::vocabulary::Vocabulary;
use picosampler_schema::{Compiled, Compiler, Error, ErrorKind};
use proptest::test_runner::{Config, RngSeed};
use testkit::grammar::cases::build_table;

/// Each byte is the token of its own number, and 0 ends a text.
static BYTES: LazyLock<Vocabulary<'_>> = LazyLock::new(|| {
    let tokens: Vec<_> = (0..=u8::MAX).map(|byte| [byte]).collect();
    Vocabulary::from_bytes(build_table(&tokens, &[0]).unwrap().leak()).unwrap()
});

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn takes(compiled: &Compiled, text: impl AsRef<[u8]>) -> bool {
    let mut matcher = Matcher::new(compiled.grammar(), *BYTES, vec![0; 8192]).unwrap();
    text.as_ref().iter().all(|&byte| matcher.accept(byte.into()).is_ok()) && matcher.is_complete()
}

#[track_caller]
pub fn check_with(compiled: Result<Compiled, Error>, taken: &[&str], refused: &[&str]) -> Compiled {
    let compiled = compiled.unwrap();
    for (texts, expected) in [(taken, true), (refused, false)] {
        for text in texts {
            assert_eq!(takes(&compiled, text), expected, "{text}");
        }
    }
    compiled
}

#[track_caller]
pub fn check(schema: &str, taken: &[&str], refused: &[&str]) -> Compiled {
    check_with(Compiler::new().schema(schema), taken, refused)
}

pub fn warned(compiled: &Compiled) -> Vec<&str> {
    compiled.warnings().iter().map(|warning| warning.pointer()).collect()
}

#[track_caller]
pub fn assert_refused(schema: &str, kind: ErrorKind, pointer: &str) {
    let error = Compiler::new().schema(schema).unwrap_err();
    assert_eq!((error.kind(), error.pointer()), (kind, pointer), "{error}");
}
