//! Any bytes are refused as a grammar, a vocabulary or a position, or else work as one.
#![no_main]

use std::sync::LazyLock;

use picosampler::grammar::Grammar;
use picosampler::vocabulary::Vocabulary;
use testkit::grammar::invariants;

static GRAMMAR: LazyLock<Grammar<'_>> = LazyLock::new(|| {
    Grammar::from_bytes(include_bytes!("../../tests/data/grammar/grammar.v1.bin")).unwrap()
});
static VOCABULARY: LazyLock<Vocabulary<'_>> = LazyLock::new(|| {
    Vocabulary::from_bytes(include_bytes!("../../tests/data/grammar/vocabulary.v1.bin")).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let table = invariants::reseal(bytes.to_vec());
    if let Ok(grammar) = Grammar::from_bytes(&table) {
        invariants::drive(grammar, *VOCABULARY, &[0, 1, 0, 3], false);
    }
    if let Ok(vocabulary) = Vocabulary::from_bytes(&table) {
        invariants::drive(*GRAMMAR, vocabulary, &[0, 1, 0, 3], true);
        vocabulary.dry_breakers("abé(", |breaker| assert!(!breaker.is_empty()));
    }
    invariants::restore(*GRAMMAR, *VOCABULARY, &table);
});
