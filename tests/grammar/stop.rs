//! Stop strings and sequences.

use picosampler::stop::{Stop, StopError, StopMatcher};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support;

fn push(stops: &mut StopMatcher<'_>, token: u32, bytes: &[u8]) -> (Option<Stop>, usize) {
    let progress = stops.push(token, bytes);
    (progress.stop, progress.hold)
}

/// The same answer, by searching all of the text so far.
fn search(strings: &[&str], text: &[u8]) -> (Option<Stop>, usize) {
    for end in 0..=text.len() {
        let ending = strings.iter().enumerate().filter(|(_, it)| !it.is_empty());
        let ending = ending.filter(|(_, it)| text[..end].ends_with(it.as_bytes()));
        if let Some((index, string)) = ending.rev().max_by_key(|(_, it)| it.len()) {
            return (Some(Stop::String(index)), text.len() - end + string.len());
        }
    }
    let whole = str::from_utf8(text).map_or_else(|error| error.valid_up_to(), str::len);
    let begins_stop = |&at: &usize| strings.iter().any(|it| it.as_bytes().starts_with(&text[at..]));
    (None, text.len() - (0..whole).find(begins_stop).unwrap_or(whole))
}

proptest! {
    #![proptest_config(support::seeded(300))]

    #[test]
    fn strings_match_however_the_text_is_split(
        strings in vec("[aab€₭😀]{0,4}", 0..4),
        text in "[aab€₭😀]{0,20}",
        lengths in vec(0..6_usize, 30),
    ) {
        let strings: Vec<_> = strings.iter().map(String::as_str).collect();
        let mut stops = StopMatcher::new(&strings, &[]).unwrap();
        let (mut end, mut shown) = (0, 0);
        for length in lengths {
            let start = end;
            end = text.len().min(end + length);
            let answer = push(&mut stops, 0, &text.as_bytes()[start..end]);
            assert_eq!(answer, search(&strings, &text.as_bytes()[..end]));
            assert!(end - answer.1 >= shown && text.is_char_boundary(end - answer.1));
            shown = end - answer.1;
        }
    }
}

#[test]
fn a_sequence_holds_its_tokens_and_restarts_on_an_overlap() {
    let mut stops = StopMatcher::new(&[], &[&[], &[1, 1, 2]]).unwrap();
    assert_eq!(push(&mut stops, 1, b"ab"), (None, 2));
    assert_eq!(push(&mut stops, 1, b"ab"), (None, 4));
    assert_eq!(push(&mut stops, 1, b"ab"), (None, 4));
    assert_eq!(push(&mut stops, 2, b""), (Some(Stop::Sequence(1)), 4));
    stops.reset();
    assert_eq!(push(&mut stops, 2, b""), (None, 0));
}

#[test]
fn a_sequence_that_starts_inside_a_character_holds_all_of_it() {
    let mut stops = StopMatcher::new(&[], &[&[2, 3]]).unwrap();
    assert_eq!(push(&mut stops, 1, b"a\xE2\x82"), (None, 2));
    assert_eq!(push(&mut stops, 2, b"\xAC"), (None, 3));
    assert_eq!(push(&mut stops, 4, b"b"), (None, 0));
}

#[test]
fn of_a_string_and_a_sequence_the_one_that_starts_first_wins() {
    let first = |string| push(&mut StopMatcher::new(&[string], &[&[1]]).unwrap(), 1, b"ab");
    assert_eq!(
        [first("a"), first("b")],
        [(Some(Stop::String(0)), 2), (Some(Stop::Sequence(0)), 2)]
    );
}

#[test]
fn malformed_text_is_not_held() {
    let mut stops = StopMatcher::new(&[], &[]).unwrap();
    for bytes in [&b"\x80"[..], b"\xE2a", b"\xFF", b"\xC3\xA9\xA9"] {
        assert_eq!(push(&mut stops, 0, bytes), (None, 0));
    }
}

#[test]
fn stops_past_the_limits_are_refused() {
    let refusal =
        |bytes, tokens| StopMatcher::new(&[&"a".repeat(bytes)], &[&vec![1; tokens]]).err();
    assert_eq!(refusal(256, 32), None);
    assert_eq!(refusal(257, 32), Some(StopError::TooLong(Stop::String(0))));
    assert_eq!(refusal(256, 33), Some(StopError::TooLong(Stop::Sequence(0))));
}
