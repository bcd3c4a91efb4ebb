//! Free text, and the grammars that triggers start.

use picosampler::grammar::{Builder, BuilderError, Grammar, Matcher, Trigger};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{self, TestMatcher, allowed, saved};

fn triggered(text: &str, triggers: &[Trigger<'_>]) -> Result<Grammar<'static>, BuilderError> {
    let grammar = support::compile(text).unwrap();
    grammar.triggered(triggers, vec![0xA5; grammar.triggered_storage_bound(triggers)].leak())
}

/// For the grammar `"c"+ "b"`: `None` if the text breaks it, or else whether it is in free text.
fn oracle(triggers: &[String], text: &str) -> Option<bool> {
    let fires = |&end: &usize| triggers.iter().any(|it| text[..end].ends_with(it));
    let Some(end) = (0..=text.len()).find(fires) else { return Some(true) };
    match text[end..].trim_start_matches('c') {
        "" => Some(false),
        rest if rest == &text[end..] => None,
        rest => oracle(triggers, rest.strip_prefix('b')?),
    }
}

proptest! {
    #![proptest_config(support::seeded(150))]

    #[test]
    fn masks_agree_with_a_search_of_the_whole_text(
        texts in btree_set("[ab]{1,4}", 1..4).prop_map(Vec::from_iter),
        longer in btree_set("[abc]{2,5}", 20),
        choices in vec(any::<Index>(), 12),
    ) {
        let triggers: Vec<_> = texts.iter().map(|text| Trigger::text(text)).collect();
        let built = triggered(r#"root ::= "c"+ "b""#, &triggers);
        let hides = |text: &String| texts.iter().any(|it| text[..text.len() - 1].contains(it));
        prop_assert_eq!(built.err(), texts.iter().any(hides).then_some(BuilderError::BadTriggers));
        let Ok(grammar) = built else { return Ok(()) };

        let tokens = Vec::from_iter(["", "a", "b", "c"].map(String::from).into_iter().chain(longer));
        let vocabulary = support::vocabulary(&tokens, &[0]);
        let fresh = || Matcher::new(grammar, vocabulary, vec![0; 300]).unwrap();
        let (mut matcher, mut text) = (fresh(), String::new());
        for choice in choices {
            let fits = |&id: &u32| match oracle(&texts, &(text.clone() + &tokens[id as usize])) {
                outcome if id == 0 => outcome == Some(true),
                outcome => outcome.is_some(),
            };
            let expected: Vec<_> = (0..tokens.len() as u32).filter(fits).collect();
            prop_assert_eq!(&allowed(&mut matcher), &expected);
            let token = *choice.get(&expected);
            matcher.accept(token).unwrap();
            text += &tokens[token as usize];
            let position = saved(&matcher);
            matcher = fresh();
            matcher.restore(&position).unwrap();
        }
    }
}

const TOKENS: [&str; 9] = ["<end>", "<go>", "<stop>", "<other>", "1", "x", "<go", ">1", ">x"];

fn over_names(grammar: Grammar<'static>) -> TestMatcher {
    assert_eq!(Grammar::from_bytes(grammar.as_bytes()), Ok(grammar));
    Matcher::new(grammar, support::named_vocabulary(&TOKENS, &[0]), vec![0; 900]).unwrap()
}

fn allowed_after(matcher: &mut TestMatcher, tokens: &[u32]) -> Vec<u32> {
    matcher.reset();
    tokens.iter().for_each(|&token| matcher.accept(token).unwrap());
    assert_eq!(support::found_by_runs(matcher), allowed(matcher));
    allowed(matcher)
}

#[test]
fn a_trigger_fires_by_its_text_or_as_a_special_token() {
    let all = Vec::from_iter(0..9);
    let mut matcher = over_names(triggered("root ::= [0-9]", &[Trigger::text("<go>")]).unwrap());
    assert_eq!(allowed_after(&mut matcher, &[5, 3, 2]), all);
    assert_eq!(allowed_after(&mut matcher, &[5, 1]), [4]);
    assert_eq!(allowed_after(&mut matcher, &[6]), all[..8]);
    assert_eq!(allowed_after(&mut matcher, &[6, 7, 1, 4]), all);

    let vocabulary = matcher.vocabulary();
    assert_eq!([0, 9].map(|id| Trigger::token(id, vocabulary)), [None; 2]);
    let by_id = [3, 6].map(|id| Trigger::token(id, vocabulary).unwrap());
    let mut matcher = over_names(triggered("root ::= [0-9]", &by_id).unwrap());
    assert_eq!(allowed_after(&mut matcher, &[1]), all);
    assert_eq!([3, 6].map(|id| allowed_after(&mut matcher, &[id])), [[4], [4]]);
}

/// Thinking that must be closed, and then an answer in which other triggers are at work.
fn thinking() -> Result<Grammar<'static>, BuilderError> {
    let mut builder = Builder::new(vec![0; 4000].leak())?;
    let answer = builder.rule()?;
    let inner = triggered("root ::= [0-9]", &[Trigger::text("<other>")])?;
    let parts = [builder.text("1")?, builder.tag("<stop>")?, builder.grammar(inner)?];
    let body = builder.sequence(parts)?;
    builder.define(answer, body)?;
    let root = builder.free_text(&[(Trigger::text("<go>"), answer)], false)?;
    builder.finish(root)
}

#[test]
fn a_limit_closes_thinking_in_time_for_the_answer() {
    let mut matcher = over_names(thinking().unwrap());
    assert_eq!(allowed_after(&mut matcher, &[5]), Vec::from_iter(1..9));
    assert_eq!(allowed_after(&mut matcher, &[1, 4]), [2]);
    assert_eq!(allowed_after(&mut matcher, &[1, 4, 2, 3]), [4]);
    matcher.reset();
    matcher.set_limit(Some(5)).unwrap();
    assert_eq!(allowed_after(&mut matcher, &[5]), [1]);
    assert_eq!(allowed_after(&mut matcher, &[5, 1, 4, 2]), [0]);
}

#[test]
fn the_frozen_sample_with_names_still_works() {
    const FROZEN: &[u8] = include_bytes!("../data/grammar/thinking.v2.bin");
    let mut matcher = over_names(Grammar::from_bytes(FROZEN).unwrap());
    assert_eq!(allowed_after(&mut matcher, &[3, 1, 4]), [2]);
    for bytes in crate::tables::flips(FROZEN).step_by(3).map(crate::invariants::reseal) {
        if let Ok(grammar) = Grammar::from_bytes(&bytes) {
            crate::invariants::drive(grammar, matcher.vocabulary(), &[0, 0, 0], false);
        }
    }
}

#[test]
fn bad_triggers_are_refused_and_the_longest_are_taken() {
    let long: String =
        (0..Trigger::MAX_BYTES).map(|it| char::from(1 + (it * 37 % 127) as u8)).collect();
    for texts in [&[""][..], &["a", "a"], &["<a>", "a"], &[&long, "é"]] {
        let triggers: Vec<_> = texts.iter().map(|text| Trigger::text(text)).collect();
        assert_eq!(triggered("root ::= [0-9]", &triggers), Err(BuilderError::BadTriggers));
    }
    assert!(triggered("root ::= [0-9]", &[Trigger::text(&long)]).is_ok());
}
