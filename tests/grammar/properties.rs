//! Random grammars against the oracle.

use std::sync::LazyLock;

use picosampler::grammar::{Cause, Grammar, MatchError, Matcher};
use picosampler::vocabulary::Vocabulary;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::cases;
use crate::oracle::{Item, Oracle};
use crate::support::{self, allowed, saved};

pub const RULES: usize = 3;
const END: u32 = 0;
/// Past this many parses the oracle is too slow, and the walk stops.
const MOST_PARSES: usize = 30;

/// Enough tokens of every shape that whole groups are decided at once, and awkward ones.
static TOKENS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut tokens = vec![b"a".to_vec(), vec![], b"a\0".to_vec(), b"ab".to_vec(), b"\"".to_vec()];
    let alphabets = [["0", "1"], ["a", "b"], ["A", "b"], ["a", "!"], ["é", "€"]];
    for (lead, letters) in ["", " "].iter().flat_map(|lead| alphabets.map(|it| (lead, it))) {
        for bits in 2..26_usize {
            let word: String = (0..bits.ilog2()).map(|place| letters[bits >> place & 1]).collect();
            tokens.push(format!("{lead}{word}").into());
        }
    }
    for text in ["é", "€", "😀a", "\u{D7FF}", "\u{800}", "\u{10FFFF}"] {
        for cut in 1..text.len() {
            let (start, end) = text.as_bytes().split_at(cut);
            tokens.extend([start.to_vec(), end.to_vec(), [b"a", start].concat()]);
        }
    }
    let malformed: [&[u8]; 6] =
        [b"\xC0\x80", b"\xC1", b"\xE0\x82", b"\xED\xA0", b"\xF0\x8F", b"\xF4\x90"];
    tokens.extend(malformed.map(Vec::from));
    tokens.extend([" ", "a\"", "😀"].map(Vec::from));
    tokens.extend(["", "b", "\"", "\"b"].map(|end| ("a".repeat(33) + end).into()));
    tokens
});
pub static VOCABULARY: LazyLock<Vocabulary<'_>> =
    LazyLock::new(|| support::vocabulary(&TOKENS, &[END]));

pub fn item() -> impl Strategy<Value = Item> {
    const CODES: &[u32] = &[
        0x20, 0x22, 0x30, 0x39, 0x41, 0x61, 0x62, 0x7A, 0x7F, 0x80, 0xE9, 0x7FF, 0x800, 0x20AC,
        0xD7FF, 0xD900, 0xE000, 0x10000, 0x1F600, 0x10FFFF, 0x110000,
    ];
    let range = prop_oneof![
        (select(CODES), select(CODES)),
        select(&[(0x61, 0x7A), (0x30, 0x39), (0x20, 0x7E), (0x22, 0x22)]),
    ];
    let leaf = prop_oneof![
        3 => select(&["a", "b", "ab", " ", "0", "é", "€a", "\""]).prop_map(|it| Item::Literal(it.into())),
        4 => (any::<bool>(), vec(range, 1..4)).prop_map(|(negated, ranges)| Item::Class { negated, ranges }),
        1 => (any::<bool>(), select(&[0, 1, 2, 3, 9999])).prop_map(|(negated, id)| Item::Token { negated, id }),
        1 => (any::<bool>(), vec((0..300_u32, select(&[0, 1, 40, 1 << 24])), 1..4)).prop_map(|(negated, spans)| {
            Item::TokenSet { negated, ranges: spans.iter().map(|&(low, more)| (low, low + more)).collect() }
        }),
        1 => (0..RULES).prop_map(Item::Rule),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let counts = (0..3_u32, proptest::option::of(0..4_u32));
        prop_oneof![
            vec(vec(inner.clone(), 0..4), 1..3).prop_map(Item::Group),
            (inner, counts).prop_map(|(item, (min, more))| {
                Item::Repeat(item.into(), min, more.map(|more| (min + more).max(1)))
            }),
        ]
    })
}

proptest! {
    #![proptest_config(support::seeded(120))]

    #[test]
    fn matchers_agree_with_the_oracle(
        rules in vec(item(), RULES),
        choices in vec(any::<Index>(), 5),
        small in 100..500_usize,
    ) {
        check(&Oracle(rules), &choices, small);
    }
}

fn check(oracle: &Oracle, choices: &[Index], small: usize) {
    let compiled = support::compile(oracle.text());
    let expected_cause = oracle.is_left_recursive().then_some(Cause::LeftRecursion);
    assert_eq!(compiled.err().map(|error| error.cause), expected_cause);
    let Ok(grammar) = compiled else { return };
    assert_eq!(Grammar::from_bytes(grammar.as_bytes()), Ok(grammar));

    let fresh = |words| Matcher::new(grammar, *VOCABULARY, vec![7; words]);
    let (mut roomy, mut cramped) = (fresh(65_535).unwrap(), fresh(small).ok());
    let mut parses = oracle.start();
    for choice in choices {
        let mut after = Vec::new();
        for (id, bytes) in (0..).zip(&*TOKENS) {
            after.push(match id {
                END if Oracle::is_complete(&parses) => parses.clone(),
                END => Default::default(),
                // A long token can multiply the parses of an ambiguous grammar beyond all use.
                _ if bytes.len() > 20 && is_ambiguous(oracle, &parses, &bytes[..8]) => return,
                _ => oracle.accept(&parses, id, bytes),
            });
            if after[id as usize].len() > MOST_PARSES {
                return;
            }
        }
        let ids = || 0..TOKENS.len() as u32;
        let expected: Vec<_> = ids().filter(|&id| !after[id as usize].is_empty()).collect();
        assert_eq!(allowed(&mut roomy), expected);
        assert_eq!(ids().filter(|&id| roomy.allows(id).unwrap()).collect::<Vec<_>>(), expected);
        assert_eq!(support::found_by_runs(&mut roomy), expected);
        assert_eq!(roomy.is_complete(), Oracle::is_complete(&parses));

        if let Some(cramped) = &mut cramped {
            let mut mask = vec![0; VOCABULARY.mask_words()];
            match cramped.fill_mask(&mut mask) {
                Ok(()) => assert_eq!(cases::allowed_ids(&mask).collect::<Vec<_>>(), expected),
                Err(error) => assert!(matches!(error, MatchError::StorageFull { .. })),
            }
            assert_eq!(saved(cramped), saved(&roomy));
        }
        if expected.is_empty() {
            return;
        }
        let token = *choice.get(&expected);
        parses = after.swap_remove(token as usize);
        cramped.take_if(|cramped| cramped.accept(token).is_err());
        roomy.accept(token).unwrap();

        let position = saved(&roomy);
        roomy = fresh(65_535).unwrap();
        roomy.restore(&position).unwrap();
    }
}

fn is_ambiguous(oracle: &Oracle, parses: &crate::oracle::Parses, bytes: &[u8]) -> bool {
    oracle.accept(parses, u32::MAX, bytes).len() > MOST_PARSES / 2
}
