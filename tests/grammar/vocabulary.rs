//! Building tables, and turning text into tokens.

use picosampler::vocabulary::{BuildError, EncodeError, Vocabulary};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{self, vocabulary};

proptest! {
    #![proptest_config(support::seeded(100))]

    #[test]
    fn a_table_gives_back_what_it_was_built_from(
        tails in vec((select(&[0, 0, 0, 0, 14, 30, 254, 600]), vec(select(b"ab 1\"\0\xC3\xA9"), 0..4)), 1..80),
    ) {
        let tokens: Vec<_> = tails.into_iter().map(|(run, tail)| [vec![b'a'; run], tail].concat()).collect();
        let table = vocabulary(&tokens, &[0, 0]);
        assert_eq!(Vec::from_iter(table.end_tokens()), [0]);
        assert_eq!(table.bytes(tokens.len() as u32), None);
        for (id, token) in (0..).zip(&tokens) {
            assert_eq!((table.bytes(id), table.is_end(id)), (Some(&token[..]), id == 0));
            for bytes in [token, &[token, &b"b"[..]].concat()] {
                let first = tokens.iter().position(|it| it == bytes);
                assert_eq!(table.find(bytes), first.map(|id| id as u32));
            }
        }
    }
}

#[test]
fn building_refuses_bad_input() {
    let build = |count, bytes: &[u8], ends: &[u32], size| {
        Vocabulary::build(count, |_| bytes, ends, &mut vec![0; size]).err()
    };
    assert_eq!(build(0, b"a", &[], 999), Some(BuildError::BadSize));
    assert_eq!(build(u32::MAX, b"a", &[], 999), Some(BuildError::BadSize));
    assert_eq!(build(2, b"a", &[2], 999), Some(BuildError::UnknownEndToken(2)));
    assert_eq!(build(2, &[1; 65_536], &[], 999), Some(BuildError::TokenTooLong(0)));
    let size = Vocabulary::table_size(2, 2);
    assert_eq!(build(2, b"a", &[], size), None);
    let error = build(2, b"a", &[], size - 1);
    assert!(matches!(error, Some(BuildError::StorageFull { needed, .. }) if needed == size));

    let calls = std::cell::Cell::new(0);
    let growing = |_| &[b'a'; 99][..calls.replace(calls.get() + 1)];
    assert_eq!(Vocabulary::build(3, growing, &[], &mut [0; 999]), Err(BuildError::Inconsistent));
}

#[test]
fn text_is_merged_in_the_order_of_the_ids() {
    let table = vocabulary(&["a", "b", "c", "bc", "ab", "abc", "é", "c"], &[]);
    let encode = |text: &str| table.encode(text.as_bytes(), &mut [0; 8]).map(<[_]>::to_vec);
    assert_eq!(encode(""), Ok(vec![]));
    assert_eq!(encode("ab"), Ok(vec![4]));
    assert_eq!(encode("babcéabc"), Ok(vec![1, 5, 6, 5]));
    assert_eq!(encode("c"), Ok(vec![7]), "a byte fallback yields to the ordinary token");
    assert_eq!(encode("abx"), Err(EncodeError::NoToken(2)));
    assert_eq!(encode(&"a".repeat(257)), Err(EncodeError::TooLong));
    assert!(matches!(encode(&"a".repeat(9)), Err(EncodeError::StorageFull { needed: 9, .. })));
}

#[test]
fn breakers_are_the_tokens_that_hold_or_begin_the_text() {
    let table = vocabulary(&["", "a", "b", "c", "xa", "ab", "bc", "xabcx", "abca"], &[0]);
    let breakers = |text: &str| {
        let mut found = Vec::new();
        table.dry_breakers(text, |breaker| found.push(breaker.to_vec()));
        found.sort();
        found
    };
    assert_eq!(breakers("abc"), [&[1, 6][..], &[4, 6], &[5, 3], &[7], &[8]]);
    assert!(breakers("").is_empty());
    assert_eq!(breakers(&"c".repeat(99))[0], [3; 21]);
}
