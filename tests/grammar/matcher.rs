//! A matcher's life: refusals, running out of storage, cloning, saving and restoring.

use picosampler::Mask;
use picosampler::grammar::{JSON, MatchError, Matcher, PositionError, Shortage, TableError};

use crate::support::{self, allowed, byte_matcher, feed, matches, saved};

const END: u32 = 256;
const BRACKETS: &str = r#"root ::= "(" root ")" | "x""#;

#[test]
fn a_forbidden_token_changes_nothing() {
    let mut matcher = byte_matcher(BRACKETS, 200);
    feed(&mut matcher, b"((");
    let before = saved(&matcher);
    for token in [b')'.into(), 0, END, 257, u32::MAX] {
        assert_eq!(matcher.allows(token), Ok(false));
        assert_eq!(matcher.accept(token), Err(MatchError::Forbidden(token)));
        assert_eq!(saved(&matcher), before);
    }
}

#[test]
fn an_end_token_leaves_the_text_open() {
    let mut matcher = byte_matcher(r#"root ::= "a"+"#, 200);
    feed(&mut matcher, b"a");
    matcher.accept(END).unwrap();
    assert_eq!(allowed(&mut matcher), [b'a'.into(), END]);
}

#[test]
fn full_storage_is_an_error_and_the_matcher_lives_on() {
    let mut matcher = byte_matcher(BRACKETS, 200);
    let depth = (0..200).take_while(|_| matcher.accept(b'('.into()).is_ok()).count();
    assert!((20..50).contains(&depth));
    let mut mask = [!0; 9];
    let error = matcher.fill_mask(&mut mask).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the text nests too deeply; raise the matcher's storage above 200 words"
    );
    assert_eq!(mask, [0; 9]);

    let lazy = matcher.lazy_mask();
    assert!(lazy.allows(b'x'.into()));
    assert!(!lazy.allows(b'('.into()));
    assert_eq!(lazy.finish(), Err(error));

    let mut emptied = matcher.clone();
    assert!(matches(&mut emptied, "(x)"));
    feed(&mut matcher, ("x".to_owned() + &")".repeat(depth)).as_bytes());
    assert!(matcher.is_complete());
}

#[test]
fn buffers_that_are_too_small_are_refused() {
    let mut matcher = byte_matcher(BRACKETS, 200);
    let (grammar, vocabulary) = (matcher.grammar(), matcher.vocabulary());
    for words in 0..10 {
        let error = Matcher::new(grammar, vocabulary, &mut vec![0; words][..]).unwrap_err();
        assert!(matches!(error, MatchError::StorageFull { .. }));
    }
    assert!(matches!(
        matcher.fill_mask(&mut [0; 8]),
        Err(MatchError::MaskTooShort { needed: 9, .. })
    ));
    let Err(PositionError::BufferTooSmall { needed, .. }) = matcher.save(&mut [0; 20]) else {
        panic!("20 bytes hold no position")
    };
    assert_eq!(needed, matcher.saved_size());
}

#[test]
fn long_repetitions_and_right_recursion_take_no_room() {
    for body in [r#""a"{2000}"#, r#"("a"?){2000}"#, r#"("a"? "b"?){0,2000}"#] {
        let mut matcher = byte_matcher(&format!("root ::= {body}"), 200);
        assert!(matches(&mut matcher, &"a".repeat(2000)), "{body}");
        assert_eq!(matcher.allows(b'a'.into()), Ok(false));
    }
    assert!(matches(&mut byte_matcher(r#"root ::= "a" root?"#, 60), &"a".repeat(5000)));
}

#[test]
fn full_storage_names_what_filled_it() {
    let cause_of = |text: &str, input: &[u8]| {
        let matcher =
            Matcher::new(support::compile(text).unwrap(), support::byte_vocabulary(), [0; 2000]);
        let outcome = matcher.and_then(|mut matcher| {
            input.iter().cycle().take(5000).try_for_each(|&byte| matcher.accept(byte.into()))
        });
        match outcome {
            Err(MatchError::StorageFull { words: 2000, cause, .. }) => cause,
            other => panic!("{text}: {other:?}"),
        }
    };
    assert_eq!(cause_of(JSON, b"["), Shortage::Depth);
    assert_eq!(cause_of(crate::sharing::SUMS, b"("), Shortage::Depth);
    assert_eq!(cause_of(crate::sharing::LISTS, br#"[ {"a": "#), Shortage::Depth);
    assert_eq!(cause_of(r#"root ::= "a" root root | """#, b"a"), Shortage::Ambiguity);
    assert_eq!(cause_of(r#"root ::= ("a" | "aa"){2000}"#, b"a"), Shortage::Ambiguity);
    let classes: Vec<_> = (0..1000).map(|n| format!("[a-\\u{:04X}]", 0x100 + n)).collect();
    assert_eq!(cause_of(&format!("root ::= {}", classes.join("|")), b"a"), Shortage::Alternatives);
}

#[test]
fn large_counts_are_exact() {
    let counts = [(0, 2001), (3, 4095), (0, 65_535), (0, 65_536), (2000, 70_001)];
    for (min, max) in counts {
        let mut matcher = byte_matcher(&format!(r#"root ::= ("a" | "b"){{{min},{max}}}"#), 400);
        for length in 0..max {
            assert_eq!(matcher.is_complete(), length >= min, "{length} of {min} to {max}");
            matcher.accept(b'a'.into()).unwrap();
        }
        assert_eq!(allowed(&mut matcher), [END]);
    }
    let mut matcher = byte_matcher("root ::= [a-z]{1,99999999999}", 400);
    assert!(matches(&mut matcher, &"a".repeat(9000)) && !matches(&mut matcher, ""));
}

#[test]
fn a_position_moves_between_storages_even_inside_a_character() {
    let text = r#"{"a": [1.5, "é€😀\u00e9"]}"#.as_bytes();
    let (mut source, mut target) = (byte_matcher(JSON, 30_000), byte_matcher(JSON, 600));
    for &byte in text {
        source.accept(byte.into()).unwrap();
        target.restore(&saved(&source)).unwrap();
        assert_eq!(allowed(&mut target), allowed(&mut source));
    }
    assert!(target.is_complete());
}

#[test]
fn a_failed_restore_changes_nothing() {
    let mut deep = byte_matcher(BRACKETS, 2000);
    feed(&mut deep, [b'('; 100]);
    let mut matcher = byte_matcher(BRACKETS, 200);
    feed(&mut matcher, b"(x");
    let before = saved(&matcher);
    let refusals = [
        (saved(&deep), PositionError::StorageFull),
        (saved(&byte_matcher(JSON, 600)), PositionError::OtherGrammar),
        (before[..before.len() - 1].to_vec(), PositionError::Table(TableError::Truncated)),
    ];
    for (bytes, error) in refusals {
        assert_eq!(matcher.restore(&bytes), Err(error));
        assert_eq!(saved(&matcher), before);
    }
}

#[test]
fn token_items_add_up_but_never_match_an_end_or_a_zero_byte() {
    let allowed_by = |body| allowed(&mut byte_matcher(&format!("root ::= {body}"), 200));
    assert_eq!(allowed_by("!<[1]>"), Vec::from_iter(2..END));
    for body in ["!<[1]> | !<[2]>", "<[1]> | !<[1]>", "!<[1]> | <[1]>", "!<[99999999999]>"] {
        assert_eq!(allowed_by(body), Vec::from_iter(1..END), "{body}");
    }
    assert_eq!(allowed_by("<[9,0-3,250-99999999999]>"), [1, 2, 3, 9, 250, 251, 252, 253, 254, 255]);
    assert_eq!(allowed_by("!<[3-254,2]>"), [1, 255]);
    assert_eq!(allowed_by("<[0]> | <[256]> | <[257]> | <[4294967297]>"), [0; 0]);
}

#[test]
fn rounds_of_different_lengths_all_count() {
    let mut matcher = byte_matcher(r#"root ::= ("a" | "aa"){4,5}"#, 200);
    let lengths = (0..13).filter(|&length| matches(&mut matcher, &"a".repeat(length)));
    assert_eq!(Vec::from_iter(lengths), Vec::from_iter(4..=10));
}
