//! What must hold for any input at all. The tests and the fuzz targets share these.

use picosampler::grammar::{Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;

pub use crate::reseal::reseal;

type SmallMatcher<'a> = Matcher<'a, [u16; 600]>;

/// Generates a token for each choice, without a limit and with one. If the grammar came from the compiler (`genuine`), the mask
/// must agree with single tests; a forged one may disagree with its own byte classes.
pub fn drive(grammar: Grammar<'_>, vocabulary: Vocabulary<'_>, choices: &[u8], genuine: bool) {
    if let Ok(mut matcher) = Matcher::new(grammar, vocabulary, [0; _]) {
        let mut limited = matcher.clone();
        generate(&mut matcher, choices, genuine);
        if limited.set_limit(Some(choices.len() as u32 + 2)).is_ok() {
            generate(&mut limited, choices, genuine);
        }
    }
}

/// Bytes are either refused with no effect, or give a position that works.
pub fn restore(grammar: Grammar<'_>, vocabulary: Vocabulary<'_>, bytes: &[u8]) {
    let mut matcher = Matcher::new(grammar, vocabulary, [0; _]).unwrap();
    let before = saved(&matcher);
    match matcher.restore(bytes) {
        Ok(_) => generate(&mut matcher, &[0, 1, 2], false),
        Err(_) => assert_eq!(saved(&matcher), before),
    }
}

fn saved(matcher: &SmallMatcher<'_>) -> Vec<u8> {
    let mut bytes = vec![0; matcher.saved_size()];
    matcher.save(&mut bytes).unwrap();
    bytes
}

fn generate(matcher: &mut SmallMatcher<'_>, choices: &[u8], genuine: bool) {
    let (grammar, vocabulary) = (matcher.grammar(), matcher.vocabulary());
    let mut mask = vec![0; vocabulary.mask_words()];
    for &choice in choices {
        let before = saved(matcher);
        let filled = matcher.fill_mask(&mut mask).is_ok();
        let mut allowed = Vec::new();
        for token in 0..32 * mask.len() as u32 {
            let Ok(allows) = matcher.allows(token) else {
                continue;
            };
            if filled && genuine {
                assert_eq!(mask[token as usize / 32] >> (token % 32) & 1 == 1, allows, "{token}");
            }
            allowed.extend(allows.then_some(token));
        }
        if let (Ok(&[token]), true) = (matcher.forced_tokens(&mut [0]), filled && genuine) {
            assert_eq!(mask[token as usize / 32] >> (token % 32) & 1, 1, "{token}");
        }
        assert_eq!(saved(matcher), before);
        if genuine {
            let mut other = Matcher::new(grammar, vocabulary, [0; 1200]).unwrap();
            other.restore(&before).unwrap();
        }
        let Some(&token) = allowed.get(usize::from(choice) % allowed.len().max(1)) else {
            return;
        };
        if matcher.accept(token).is_err() {
            assert_eq!(saved(matcher), before);
        }
    }
}
