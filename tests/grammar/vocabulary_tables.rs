//! Both versions of the vocabulary table: frozen samples, damaged ones, and large ones.

use picosampler::grammar::{JSON, Matcher};
use picosampler::stop::StopMatcher;
use picosampler::vocabulary::{TableError, Token, Vocabulary};
use testkit::reseal::reseal;

use crate::support::{self, allowed};

const VERSION_1: &[u8] = include_bytes!("../data/grammar/vocabulary.v1.bin");
const TINY_VERSION_1: &[u8] = include_bytes!("../data/grammar/tiny-vocabulary.v1.bin");
const VERSION_2: &[u8] = include_bytes!("../data/grammar/vocabulary.v2.bin");

/// Between them they take groups whole, cut them by length, and walk them.
const GRAMMARS: [&str; 5] = [
    JSON,
    r#"root ::= [^"\\]{0,4} "\"" [0-9]{2} [a-z]{1,5} " " [a-zA-Z]{0,6}"#,
    "root ::= [^aeiou1]*",
    r#"root ::= ("the" | " there" | "a"{14,40} "b" | "-"{257} | "3" [5-9]+)+"#,
    r#"root ::= ([a-z]{1,3} | " " [a-zA-Z]{0,9} | [0-9]+) ".""#,
];

fn matcher(text: &str, vocabulary: Vocabulary<'static>) -> support::TestMatcher {
    Matcher::new(support::compile(text).unwrap(), vocabulary, vec![0; 4000]).unwrap()
}

/// The masks along a text of each grammar, which must be what testing each token gives.
fn masks(vocabulary: Vocabulary<'static>, steps: usize) -> Vec<Vec<u32>> {
    let mut masks = Vec::new();
    for text in GRAMMARS {
        let mut matcher = matcher(text, vocabulary);
        for step in 0..steps {
            let mask = allowed(&mut matcher);
            let one_by_one =
                (0..vocabulary.token_count()).filter(|&id| matcher.allows(id).unwrap());
            assert!(one_by_one.eq(mask.iter().copied()), "step {step} of {text}");
            let Some(&token) = mask.get(step * 7 % mask.len().max(1)) else { break };
            matcher.accept(token).unwrap();
            masks.push(mask);
        }
    }
    masks
}

#[test]
fn the_frozen_sample_of_version_2_is_what_is_written_today() {
    let texts: [&[u8]; 15] = [
        b"(",
        b")",
        b"ab",
        b"abc",
        b" a",
        b"1",
        b" 1",
        b"A",
        b" A",
        b"\xC3\xA9",
        b"\xC3",
        b"\0",
        &[b'-'; 257],
        b"",
        b"!",
    ];
    let tokens =
        [&[Token::Special(b"</s>"), Token::Special(b"<s>")], &texts.map(Token::Text)[..]].concat();
    let mut storage = [0xA5; 999];
    let built = Vocabulary::build_named(17, |id| tokens[id as usize], &[0], &mut storage).unwrap();
    assert_eq!(built.as_bytes(), VERSION_2);

    let frozen = Vocabulary::from_bytes(VERSION_2).unwrap();
    assert_eq!(Vec::from_iter((2..).map_while(|id| frozen.bytes(id))), texts);
    assert_eq!((frozen.name(1), frozen.name(15)), (Some(&b"<s>"[..]), None));
    assert_eq!((frozen.is_end(0), frozen.is_end(1)), (true, false));
}

#[test]
fn a_table_of_version_1_answers_as_one_built_anew() {
    for bytes in [VERSION_1, TINY_VERSION_1] {
        let old = Vocabulary::from_bytes(bytes).unwrap();
        assert_eq!(Vocabulary::from_trusted_bytes(bytes), Ok(old));
        let tokens = Vec::from_iter((0..).map_while(|id| old.bytes(id)));
        let new = support::vocabulary(&tokens, &Vec::from_iter(old.end_tokens()));
        assert_eq!(masks(old, 12), masks(new, 12));
        for text in tokens.windows(2).flat_map(|pair| [pair[0].to_vec(), pair.concat()]) {
            assert_eq!(old.find(&text), new.find(&text));
            assert_eq!(old.encode(&text, &mut [0; 64]), new.encode(&text, &mut [0; 64]));
        }
    }
}

#[test]
fn storage_that_held_version_1_holds_version_2() {
    for count in (1..100_usize).chain([65_536, 65_537, 1 << 24]) {
        for total in [0, 255, 256, 9_999, 65_535 * count.min(9_999)] {
            let version_1 = 72 + 14 * count + 52 * count.div_ceil(32) + total;
            assert!(Vocabulary::table_size(count as u32, total) <= version_1, "{count}, {total}");
        }
    }
}

#[test]
fn ids_past_16_bits_and_long_runs_of_one_prefix_are_walked() {
    let token = |id: usize| match id % 500 {
        0 => "a".repeat(id / 500) + "b",
        _ => format!("{}", id * 7919 % 70_001),
    };
    let tokens = Vec::from_iter((0..66_000).map(token));
    let table = support::vocabulary(&tokens, &[65_999]);
    assert!((0..).zip(&tokens).all(|(id, token)| table.bytes(id) == Some(token.as_bytes())));
    assert_eq!(table.find(&tokens[65_998]), Some(65_998));
    masks(table, 2);
}

fn flips(table: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..8 * table.len()).map(|bit| {
        let mut damaged = table.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        damaged
    })
}

#[test]
fn damage_is_refused_or_behind_a_right_checksum_gives_a_sound_table() {
    for end in 0..VERSION_2.len() {
        assert_eq!(Vocabulary::from_bytes(&VERSION_2[..end]), Err(TableError::Truncated));
        assert_eq!(Vocabulary::from_trusted_bytes(&VERSION_2[..end]), Err(TableError::Truncated));
    }
    assert!(flips(VERSION_2).all(|bytes| Vocabulary::from_bytes(&bytes).is_err()));
    let forged = flips(VERSION_2).filter_map(|it| Vocabulary::from_bytes(reseal(it).leak()).ok());
    let walked: Vec<_> = forged.step_by(5).map(|table| masks(table, 1)).collect();
    assert!(!walked.is_empty());
    let newer = [&VERSION_2[..4], &[3], &VERSION_2[5..]].concat();
    assert_eq!(Vocabulary::from_trusted_bytes(&newer), Err(TableError::UnknownVersion(3)));
}

#[test]
fn damage_in_trusted_bytes_causes_no_panic_and_no_endless_loop() {
    let grammar = support::compile(GRAMMARS[2]).unwrap();
    let mut loaded = 0;
    for bytes in flips(VERSION_1).chain(flips(VERSION_2)) {
        let Ok(table) = Vocabulary::from_trusted_bytes(&bytes) else { continue };
        let mut matcher = Matcher::new(grammar, table, [0; 600]).unwrap();
        let mut stops = StopMatcher::new(&["<s>!"], &[]).unwrap();
        _ = matcher.fill_mask(&mut [0; 4]);
        for token in 0..20 {
            _ = (matcher.accept(token), stops.push_token(table, token));
        }
        _ = (table.find(""), table.find("</s>"), table.encode("ab<s>abc A", &mut [0; 9]));
        table.dry_breakers("bc(", |_| ());
        loaded += 1;
    }
    assert!(loaded > 5000, "{loaded}");
}
