//! The JSON grammar that ships with the crate.

use picosampler::grammar::{JSON, Matcher};
use picosampler::vocabulary::Vocabulary;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::cases;
use crate::support::{self, byte_matcher, matches};

const SMALL: usize = 1280;

#[test]
fn a_thousand_random_texts_all_parse() {
    let table = cases::vocabulary_table(&support::data("vocabulary.json")).unwrap().leak();
    let vocabulary = Vocabulary::from_bytes(table).unwrap();
    let mut matcher =
        Matcher::new(support::compile(JSON).unwrap(), vocabulary, vec![0; 16_384]).unwrap();
    let bytes = |id: u32| vocabulary.bytes(id).unwrap();
    let any: Vec<_> = (0..vocabulary.token_count()).filter(|&id| !vocabulary.is_end(id)).collect();
    // Drawing mostly from these keeps strings short and reaches escapes and nesting.
    let mut structural = any.clone();
    structural.retain(|&id| bytes(id).iter().any(|byte| br#"{}[]"\,:"#.contains(byte)));

    let mut containers = 0;
    for seed in 0..1000 {
        let mut random = Xoshiro128PlusPlus::seed_from_u64(seed);
        let mut text = Vec::new();
        matcher.reset();
        while !matcher.is_complete() {
            let pool = if random.next_u32() % 3 == 0 { &any } else { &structural };
            let token = pool[random.next_u32() as usize % pool.len()];
            if matcher.accept(token).is_ok() {
                text.extend(bytes(token));
            }
        }
        let parsed = serde_json::from_slice::<serde_json::Value>(&text);
        let value = parsed.unwrap_or_else(|it| panic!("{it}: {}", text.escape_ascii()));
        containers += usize::from(value.is_array() || value.is_object());
    }
    assert!(containers > 200, "only {containers} arrays and objects");
}

#[test]
fn takes_what_parsers_take_and_no_more() {
    let mut matcher = byte_matcher(JSON, SMALL);
    let value = serde_json::json!({"a": [1, -2.5e-30, null, {}], "é\n": {"b": true, "c": []}});
    for text in [&value.to_string(), &format!("{value:#}"), r#""\uD83D\ude00\u00e9""#, " 0"] {
        assert!(matches(&mut matcher, text), "{text}");
    }
    for text in ["", "01", "[1,]", "{1:2}", "1e999", "\"\n\"", r#""\uD83D""#, r#""\uDE00""#] {
        assert!(!matches(&mut matcher, text), "{text}");
    }
}

#[test]
fn deep_nesting_fits_in_little_memory() {
    assert!(size_of::<Matcher<'_, [u16; SMALL]>>() < 2750);
    let text = r#"{"a":["#.repeat(32) + "1" + &"]}".repeat(32);
    assert!(matches(&mut byte_matcher(JSON, SMALL), &text));
}
