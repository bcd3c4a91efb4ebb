//! Finishing within a number of tokens.

use std::collections::BTreeSet;

use picosampler::grammar::{Grammar, JSON, MatchError, Matcher, PositionError, Shortage};
use picosampler::vocabulary::Vocabulary;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};

use crate::oracle::{Oracle, Parses};
use crate::sharing::tangled_rules;
use crate::support::{self, TestMatcher, allowed, saved};
use crate::{cases, invariants, properties};

const END: u32 = 0;
const LETTERS: [&str; 4] = ["", "a", "b", "c"];
const WORDS: [&str; 12] = ["a", "b", "c", "aa", "ab", "ba", "bc", "ca", "cc", "aab", "abc", "abca"];
/// Past this many parses the oracle is too slow.
const MOST_PARSES: usize = 40;

fn fresh(grammar: Grammar<'static>, vocabulary: Vocabulary<'static>, words: usize) -> TestMatcher {
    Matcher::new(grammar, vocabulary, vec![7; words + grammar.limit_words()]).unwrap()
}

/// The least limit that a matcher takes.
pub fn least_limit(matcher: &mut TestMatcher) -> Option<u32> {
    let Err(MatchError::LimitTooSmall { needed, .. }) = matcher.set_limit(Some(0)) else {
        panic!()
    };
    assert!(matcher.set_limit(Some(needed? - 1)).is_err());
    needed
}

/// Whether any way ends within `left` tokens, by trying them all. `None` if they are too many.
fn can_end(oracle: &Oracle, parses: Parses, tokens: &[&str], left: u32) -> Option<bool> {
    let mut level = BTreeSet::from([parses]);
    for _ in 0..left {
        if level.iter().any(Oracle::is_complete) {
            return Some(true);
        }
        if level.iter().map(Parses::len).sum::<usize>() > MOST_PARSES {
            return None;
        }
        let steps = level.iter().flat_map(|parses| tokens[1..].iter().map(move |it| (parses, it)));
        level = steps.map(|(parses, text)| oracle.accept(parses, END, text.as_bytes())).collect();
    }
    Some(false)
}

/// Writes a text under the limit. Every way of asking agrees, and it never comes to a dead end.
/// `inspect` sees each mask, the tokens before it, and how many are left.
pub fn walk(
    mut roomy: TestMatcher,
    limit: u32,
    choices: &[Index],
    small: usize,
    mut inspect: impl FnMut(&[u32], &[u32], u32),
) {
    let (grammar, vocabulary) = (roomy.grammar(), roomy.vocabulary());
    let (mut free, mut written) = (roomy.clone(), Vec::new());
    let mut cramped =
        Matcher::new(grammar, vocabulary, vec![7; small + grammar.limit_words()]).ok();
    cramped.take_if(|it| it.set_limit(Some(limit)).is_err());
    roomy.set_limit(Some(limit)).unwrap();
    for (left, choice) in (1..=limit).rev().zip(choices.iter().cycle()) {
        assert_eq!(roomy.tokens_left(), Some(left));
        let mask = allowed(&mut roomy);
        assert!(!mask.is_empty(), "a dead end after {written:?}");
        inspect(&mask, &written, left);
        for token in 0..vocabulary.token_count() {
            assert_eq!(roomy.allows(token), Ok(mask.contains(&token)), "{token}");
            assert!(mask.contains(&token) || roomy.accept(token).is_err());
        }
        assert_eq!(support::found_by_runs(&mut roomy), mask);
        let mut bits = vec![0; vocabulary.mask_words()];
        if cramped.as_mut().is_some_and(|it| it.fill_mask(&mut bits).is_ok()) {
            assert_eq!(cases::allowed_ids(&bits).collect::<Vec<_>>(), mask);
        }
        // The end is put off for as long as it can be.
        let others: Vec<_> = mask.into_iter().filter(|&it| !vocabulary.is_end(it)).collect();
        if others.is_empty() {
            return assert!(free.is_complete());
        }
        let token = *choice.get(&others);
        roomy.accept(token).and(free.accept(token)).unwrap();
        cramped.take_if(|it| it.accept(token).is_err());
        written.push(token);

        let position = saved(&roomy);
        roomy = fresh(grammar, vocabulary, 20_000);
        roomy.restore(&position).unwrap();
    }
    panic!("no end in {written:?}");
}

proptest! {
    #![proptest_config(support::seeded(100))]

    /// With any vocabulary, nothing is allowed that cannot end in time. With every letter in it,
    /// nothing is refused that can end in time a letter at a time.
    #[test]
    fn masks_lie_between_the_oracles_for_letters_and_for_tokens(
        rules in tangled_rules(),
        words in prop_oneof![subsequence(&WORDS, 1..12), Just(WORDS.to_vec()), Just(WORDS[..3].to_vec())],
        slack in 0..4_u32,
        choices in vec(any::<Index>(), 7),
        small in 150..900_usize,
    ) {
        let (oracle, tokens) = (Oracle(rules), [&[""][..], &words].concat());
        let grammar = support::compile(oracle.text()).unwrap();
        let mut matcher = fresh(grammar, support::vocabulary(&tokens, &[END]), 30_000);
        let (least, has_letters) = (least_limit(&mut matcher), tokens.starts_with(&LETTERS));
        let refused = least.map_or(8, |least| least - 1);
        prop_assert!(!has_letters || can_end(&oracle, oracle.start(), &LETTERS, refused) != Some(true));
        let Some(least @ ..12) = least else { return Ok(()) };
        walk(matcher, least + slack, &choices, small, |mask, written, left| {
            let after = |parses: Parses, &id: &u32| {
                let is_few = parses.len() <= MOST_PARSES;
                is_few.then(|| oracle.accept(&parses, id, tokens[id as usize].as_bytes()))
            };
            let Some(parses) = written.iter().try_fold(oracle.start(), after) else { return };
            for id in 1..tokens.len() as u32 {
                let Some(parses) = after(parses.clone(), &id) else { return };
                if mask.contains(&id) {
                    assert_ne!(can_end(&oracle, parses, &tokens, left - 1), Some(false));
                } else if has_letters {
                    assert_ne!(can_end(&oracle, parses, &LETTERS, left - 1), Some(true));
                }
            }
        });
    }

    /// This vocabulary lacks most single bytes, and has pieces of characters.
    #[test]
    fn classes_and_token_items_never_come_to_a_dead_end(
        rules in vec(properties::item(), properties::RULES),
        slack in 0..4_u32,
        choices in vec(any::<Index>(), 7),
        small in 150..900_usize,
    ) {
        let Ok(grammar) = support::compile(Oracle(rules).text()) else { return Ok(()) };
        let mut matcher = fresh(grammar, *properties::VOCABULARY, 30_000);
        if let Some(least @ ..12) = least_limit(&mut matcher) {
            walk(matcher, least + slack, &choices, small, |_, _, _| {});
        }
    }

    #[test]
    fn built_grammars_never_come_to_a_dead_end(
        rules in tangled_rules(),
        slack in 0..4_u32,
        choices in vec(any::<Index>(), 7),
    ) {
        let grammar = crate::builder::build(&rules, vec![0; 1 << 14].leak()).unwrap();
        let vocabulary = support::vocabulary(&[&[""][..], &WORDS].concat(), &[END]);
        let mut matcher = fresh(grammar, vocabulary, 30_000);
        if let Some(least @ ..12) = least_limit(&mut matcher) {
            walk(matcher, least + slack, &choices, 400, |_, _, _| {});
        }
    }
}

fn over_real_tokens(text: &str) -> TestMatcher {
    let table = cases::vocabulary_table(&support::data("vocabulary.json")).unwrap();
    fresh(support::compile(text).unwrap(), Vocabulary::from_bytes(table.leak()).unwrap(), 4000)
}

proptest! {
    #![proptest_config(support::seeded(12))]

    #[test]
    fn json_is_never_cut_off_and_is_free_until_the_end_is_near(
        limit in 3..24_u32,
        choices in vec(any::<Index>(), 23),
    ) {
        let mut free = over_real_tokens(&format!("{JSON}root ::= array"));
        let mut generous = free.clone();
        generous.set_limit(Some(1000)).unwrap();
        walk(free.clone(), limit, &choices, 1280, |_, written, _| {
            if let Some(&token) = written.last() {
                free.accept(token).and(generous.accept(token)).unwrap();
            }
            assert_eq!(allowed(&mut generous), allowed(&mut free));
        });
    }
}

#[test]
fn tokens_are_counted_and_not_bytes() {
    let tokens = ["", "{\"", "name", "\":\"", "\"", "}", "\":", " ", "x", "0000", "0"];
    let grammar = r#"root ::= "{\"name\":" " "? string "}"
        string ::= "\"" [0-9x]{9,} "\"""#;
    let mut matcher =
        fresh(support::compile(grammar).unwrap(), support::vocabulary(&tokens, &[END]), 900);
    // Rounds of a repetition that a token does not start in are counted one by one.
    assert_eq!(least_limit(&mut matcher), Some(3 + 9 + 2 + 1));
}

#[test]
fn a_refused_limit_changes_nothing_and_says_what_is_needed() {
    let mut matcher = support::byte_matcher(r#"root ::= "(" root ")" | "abc""#, 300);
    support::feed(&mut matcher, "((");
    let before = saved(&matcher);
    let refusal = matcher.set_limit(Some(5)).unwrap_err();
    assert!(refusal.to_string().ends_with("raise the limit to 6"));
    assert_eq!((saved(&matcher), matcher.tokens_left()), (before.clone(), None));
    matcher.set_limit(Some(7)).unwrap();
    assert_eq!(allowed(&mut matcher), [u32::from(b'a')]);
    assert_eq!((matcher.set_limit(Some(5)), matcher.tokens_left()), (Err(refusal), Some(7)));
    matcher.set_limit(None).unwrap();
    assert_eq!((allowed(&mut matcher).len(), saved(&matcher)), (2, before));

    let mut endless = support::byte_matcher(r#"root ::= "a" root"#, 300);
    assert_eq!(least_limit(&mut endless), None);
    let full = support::byte_matcher(JSON, 400).set_limit(Some(9)).unwrap_err();
    assert!(matches!(full, MatchError::StorageFull { cause: Shortage::Limit, .. }));
}

#[test]
fn a_limit_is_renewed_by_a_reset_and_kept_in_a_position() {
    const FROZEN: &[u8] = include_bytes!("../data/grammar/position.v3.bin");
    let new = || support::byte_matcher(r#"root ::= "(" root ")" | "a""#, 300);
    let (mut matcher, mut other) = (new(), new());
    matcher.set_limit(Some(6)).unwrap();
    support::feed(&mut matcher, "((");
    assert_eq!(saved(&matcher), FROZEN);
    other.restore(FROZEN).unwrap();
    assert_eq!((allowed(&mut other), other.tokens_left()), (vec![u32::from(b'a')], Some(4)));
    support::feed(&mut other, "a))");
    other.accept(256).and(other.accept(256)).unwrap();
    other.reset();
    assert_eq!(other.tokens_left(), Some(6));

    assert!(matches!(other.restore(&FROZEN[..30]), Err(PositionError::Table(_))));
    other.restore(&saved(&new())).unwrap();
    assert_eq!(other.tokens_left(), None);
    for damaged in crate::tables::flips(FROZEN).map(invariants::reseal) {
        invariants::restore(other.grammar(), other.vocabulary(), &damaged);
    }
}
