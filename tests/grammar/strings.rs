//! Quoted texts as schemas have them: counted, or other than some keys.

use picosampler::grammar::{Builder, BuilderError, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{self, allowed};
use crate::{cases, invariants, limit};

/// Enough tokens of one shape that the group is decided at once.
fn tokens() -> Vec<String> {
    let spell =
        |bits: usize| (0..bits.ilog2()).map(|at| ["a", "b"][bits >> at & 1]).collect::<String>();
    let words = (2..32).map(spell).flat_map(|word| [format!("{word}\""), word]);
    let others =
        ["", "\"", "\";", ";", "é", "!", &"a".repeat(30), &"a".repeat(31), &"b".repeat(32)];
    others.map(String::from).into_iter().chain(words).collect()
}

/// Any text without a quote but the keys, then `";`.
fn other_than(keys: &[&str]) -> Result<Grammar<'static>, BuilderError> {
    let mut builder = Builder::new(vec![0xA5; 2000].leak())?;
    let (inside, closed) = (builder.rule()?, builder.rule()?);
    builder.define_state(
        inside,
        &[(1..=b'!', inside), (b'"'..=b'"', closed), (b'#'..=255, inside)],
        false,
    )?;
    builder.define_state(closed, &[], true)?;
    let parts = [builder.other_key(keys, inside)?, builder.text(";")?];
    let root = builder.sequence(parts)?;
    let grammar = builder.finish(root)?;
    // A copy has its nodes and its text elsewhere.
    let mut builder = Builder::new(vec![0xA5; 2000].leak())?;
    let _unused = builder.text("unused")?;
    let root = builder.grammar(grammar)?;
    builder.finish(root)
}

/// Checks masks for a text of which `is_taken` says if it may be closed, or else go on, and then `";`.
fn check(grammar: Grammar<'static>, is_taken: impl Fn(&str, bool) -> bool, choices: &[Index]) {
    let (tokens, mut text) = (tokens(), String::new());
    let fresh = Matcher::new(grammar, support::vocabulary(&tokens, &[0]), vec![0; 20_000]).unwrap();
    let mut matcher = fresh.clone();
    for choice in choices {
        let fits = |&id: &u32| match (text.clone() + &tokens[id as usize]).split_once('"') {
            Some((inside, rest)) => {
                is_taken(inside, true) && (rest == ";" || rest.is_empty() && id > 0)
            }
            None => id > 0 && is_taken(&(text.clone() + &tokens[id as usize]), false),
        };
        let expected: Vec<_> = (0..tokens.len() as u32).filter(fits).collect();
        assert_eq!(allowed(&mut matcher), expected, "{text}");
        let token = *choice.get(&expected);
        matcher.accept(token).unwrap();
        text += &tokens[token as usize];
    }
    if let Some(least) = limit::least_limit(&mut fresh.clone()) {
        limit::walk(fresh, least + choices[0].index(4) as u32, choices, 300, |_, _, _| {});
    }
}

proptest! {
    #![proptest_config(support::seeded(60))]

    #[test]
    fn any_text_but_the_keys_is_taken(keys in btree_set("[ab!]{0,5}", 0..20), choices in vec(any::<Index>(), 4)) {
        let grammar = other_than(&Vec::from_iter(keys.iter().map(String::as_str))).unwrap();
        check(grammar, |text, is_closed| !is_closed || !keys.contains(text), &choices);
    }

    #[test]
    fn counts_hold_around_the_longest_token_with_a_shape(
        (min, max) in (0..4_usize, 28..40_usize),
        choices in vec(any::<Index>(), 4),
    ) {
        let grammar = support::compile(format!(r#"root ::= ([^"\\] | "\\n"){{{min},{max}}} "\";""#));
        let is_taken = |text: &str, is_closed| {
            (if is_closed { min } else { 0 }..=max).contains(&text.chars().count())
        };
        check(grammar.unwrap(), is_taken, &choices);
    }
}

/// Whole masks take shortcuts that single tokens do not, and a limit wears some of them out.
#[test]
fn masks_of_real_tokens_agree_with_single_tests() {
    let table = cases::vocabulary_table(&support::data("gpt2-vocab.json")).unwrap();
    let vocabulary = Vocabulary::from_trusted_bytes(table.leak()).unwrap();
    let searching = (0..12).map(|at| format!("s{at} ::= [a-f] s{} | [^a-f\"] s0\n", at + 1));
    let searching = String::from_iter(searching) + "s12 ::= [^\"]* \"\\\"\"\nroot ::= s0";
    let counted = |max| format!(r#"root ::= [^"\\]{{1,{max}}} "\"" ("," " "? [1-9] [0-9]*)+"#);
    for (text, limit) in [(counted(900), Some(20)), (counted(40), None), (searching, Some(30))] {
        let grammar = support::compile(text).unwrap();
        let mut matcher = Matcher::new(grammar, vocabulary, vec![0; 16_384]).unwrap();
        matcher.set_limit(limit).unwrap();
        for piece in ["a"; 18].into_iter().chain(["\",", "7"]) {
            let is_allowed = |&token: &u32| matcher.allows(token).unwrap();
            let expected: Vec<_> = (0..vocabulary.token_count()).filter(is_allowed).collect();
            assert!(allowed(&mut matcher) == expected, "{limit:?}: {:?}", matcher.tokens_left());
            _ = matcher.accept(vocabulary.find(piece).unwrap());
        }
    }
}

#[test]
fn bad_keys_are_refused_and_damaged_ones_are_harmless() {
    for keys in [&["b", "a"][..], &["é"], &["a\""], &["\\"], &[&"a".repeat(65_535)]] {
        assert_eq!(other_than(keys), Err(BuilderError::BadKeys));
    }
    let vocabulary = support::vocabulary(&tokens()[..14], &[0]);
    let table = other_than(&["a", "ab", "b"]).unwrap().as_bytes();
    for bytes in crate::tables::flips(table).map(invariants::reseal) {
        if let Ok(grammar) = Grammar::from_bytes(&bytes) {
            invariants::drive(grammar, vocabulary, &[9, 0], false);
        }
    }
}
