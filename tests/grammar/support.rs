//! Short ways to set a test up. Tables are leaked, so that tests need not hold their storage.

use std::path::{Path, PathBuf};

use picosampler::Mask;
use picosampler::grammar::{CompileError, Grammar, Matcher};
use picosampler::vocabulary::{Token, Vocabulary};
use proptest::test_runner::{Config, RngSeed};

use crate::cases;

pub type TestMatcher = Matcher<'static, Vec<u16>>;

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/grammar").join(name)
}

/// A fixed seed and few cases, unless `PROPTEST_RNG_SEED` and `PROPTEST_CASES` ask for others.
pub fn seeded(cases: u32) -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

pub fn vocabulary(tokens: &[impl AsRef<[u8]>], ends: &[u32]) -> Vocabulary<'static> {
    Vocabulary::from_bytes(cases::build_table(tokens, ends).unwrap().leak()).unwrap()
}

/// Each byte is the token with that id, and 256 ends the sequence.
pub fn byte_vocabulary() -> Vocabulary<'static> {
    let tokens: Vec<_> = (0..=u8::MAX).map(|byte| vec![byte]).chain([vec![]]).collect();
    vocabulary(&tokens, &[256])
}

pub fn compile(text: impl AsRef<[u8]>) -> Result<Grammar<'static>, CompileError> {
    let storage = vec![0xA5; Grammar::storage_bound(text.as_ref().len())];
    Grammar::compile(text, storage.leak())
}

pub fn byte_matcher(text: &str, words: usize) -> TestMatcher {
    Matcher::new(compile(text).unwrap(), byte_vocabulary(), vec![0xA5A5; words]).unwrap()
}

/// Whether a matcher over the byte vocabulary takes all of `text` and is then complete.
pub fn matches(matcher: &mut TestMatcher, text: &str) -> bool {
    matcher.reset();
    text.bytes().all(|byte| matcher.accept(byte.into()).is_ok()) && matcher.is_complete()
}

pub fn allowed(matcher: &mut TestMatcher) -> Vec<u32> {
    let mut mask = vec![!0; matcher.vocabulary().mask_words() + 1];
    matcher.fill_mask(&mut mask).unwrap();
    cases::allowed_ids(&mask).collect()
}

pub fn saved(matcher: &TestMatcher) -> Vec<u8> {
    let mut bytes = vec![0; matcher.saved_size()];
    assert_eq!(matcher.save(&mut bytes), Ok(bytes.len()));
    bytes
}

/// A table with names. A text in angle brackets is a special token.
pub fn named_vocabulary(texts: &[&str], ends: &[u32]) -> Vocabulary<'static> {
    let token = |id: u32| match texts[id as usize].as_bytes() {
        name @ [b'<', .., b'>'] => Token::Special(name),
        bytes => Token::Text(bytes),
    };
    let count = texts.len() as u32;
    let storage = vec![0xA5; Vocabulary::table_size(count, texts.concat().len())].leak();
    Vocabulary::from_bytes(Vocabulary::build_named(count, token, ends, storage).unwrap().as_bytes())
        .unwrap()
}

/// The allowed tokens, as a sampler finds them without a mask buffer.
pub fn found_by_runs(matcher: &mut TestMatcher) -> Vec<u32> {
    let count = matcher.vocabulary().token_count();
    let (lazy, mut from, mut found) = (matcher.lazy_mask(), 0, Vec::new());
    while from < count {
        let run = lazy.next_run(from);
        assert!(from <= run.start && from < run.end);
        found.extend((run.start..run.end.min(count)).filter(|&token| lazy.allows(token)));
        from = run.end;
    }
    lazy.finish().unwrap();
    found
}

pub fn feed(matcher: &mut TestMatcher, text: impl AsRef<[u8]>) {
    text.as_ref().iter().for_each(|&byte| matcher.accept(byte.into()).unwrap());
}
