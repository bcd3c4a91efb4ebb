//! The conformance cases, cut down to a sample of GPT-2's tokens.

use picosampler::grammar::{Cause, Matcher};
use picosampler::vocabulary::Vocabulary;

use crate::{cases, support};

#[test]
fn masks_are_the_expected_ones_at_any_storage() {
    let all = cases::read(&support::data("cases.jsonl")).unwrap();
    assert_eq!(all.len(), 50);
    let table = cases::vocabulary_table(&all[0].vocabulary).unwrap();
    let vocabulary = Vocabulary::from_bytes(&table).unwrap();
    for case in &all {
        let mut storage = Vec::new();
        let compiled = case.compile(vocabulary, &mut storage);
        let Some(expected) = &case.expect else {
            assert_ne!(compiled.expect_err(&case.name).cause, Cause::StorageFull);
            continue;
        };
        for words in [1280, 65_535] {
            let mut matcher = Matcher::new(compiled.unwrap(), vocabulary, vec![0; words]).unwrap();
            let mut mask = vec![0; vocabulary.mask_words()];
            for (step, expected) in expected.iter().enumerate() {
                matcher.fill_mask(&mut mask).unwrap();
                assert_eq!(cases::summarise(&mask), *expected, "{}, step {step}", case.name);
                if let Some(&token) = case.tokens.get(step) {
                    matcher.accept(token).unwrap();
                }
            }
        }
    }
}
