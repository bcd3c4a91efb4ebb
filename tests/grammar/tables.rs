//! The binary formats: frozen samples, and damaged ones.
//!
//! The `*.v1.bin` files are never rewritten. A change of format takes a new version and a new file.

use picosampler::grammar::{
    Builder, BuilderError, Grammar, JSON, Matcher, PositionError, TableError,
};
use picosampler::vocabulary::Vocabulary;

use crate::support::{self, TestMatcher, allowed, saved};
use crate::{cases, invariants};

const GRAMMAR: &[u8] = include_bytes!("../data/grammar/grammar.v1.bin");
const VOCABULARY: &[u8] = include_bytes!("../data/grammar/vocabulary.v1.bin");
const POSITION: &[u8] = include_bytes!("../data/grammar/position.v1.bin");

const TEXT: &str =
    "root ::= \"(\" item{1,3} \")\"\nitem ::= [a-zé]+ | root | <[1]> | !<[2]> \"!\"\n";
const ACCEPTED: [u32; 3] = [2, 2, 12];

fn frozen_matcher() -> TestMatcher {
    let (grammar, vocabulary) = (Grammar::from_bytes(GRAMMAR), Vocabulary::from_bytes(VOCABULARY));
    Matcher::new(grammar.unwrap(), vocabulary.unwrap(), vec![0; 1000]).unwrap()
}

#[test]
fn the_frozen_samples_are_what_is_written_today() {
    assert_eq!(support::compile(TEXT).unwrap().as_bytes(), GRAMMAR);
    let mut matcher = frozen_matcher();
    ACCEPTED.iter().for_each(|&token| matcher.accept(token).unwrap());
    assert_eq!(saved(&matcher), POSITION);
}

#[test]
fn the_frozen_samples_still_work() {
    let mut matcher = frozen_matcher();
    assert_eq!(allowed(&mut matcher), [2]);
    matcher.accept(2).unwrap();
    assert_eq!(allowed(&mut matcher), Vec::from_iter(1..13));
    matcher.restore(POSITION).unwrap();
    assert_eq!(saved(&matcher), POSITION);
}

#[test]
fn tables_load_at_any_alignment_and_with_padding() {
    for offset in 0..8 {
        let place = |table| [&vec![0; offset][..], table, &[0xFF; 3]].concat();
        assert_eq!(Grammar::from_bytes(&place(GRAMMAR)[offset..]).unwrap().as_bytes(), GRAMMAR);
        let bytes = place(VOCABULARY);
        assert_eq!(Vocabulary::from_bytes(&bytes[offset..]).unwrap().as_bytes(), VOCABULARY);
    }
}

pub fn flips(table: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..8 * table.len()).map(|bit| {
        let mut damaged = table.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        damaged
    })
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let damaged = |table| flips(table).chain((0..table.len()).map(|end| table[..end].to_vec()));
    assert!(damaged(GRAMMAR).all(|bytes| Grammar::from_bytes(&bytes).is_err()));
    assert!(damaged(VOCABULARY).all(|bytes| Vocabulary::from_bytes(&bytes).is_err()));
    let mut matcher = frozen_matcher();
    assert!(damaged(POSITION).all(|bytes| matcher.restore(&bytes).is_err()));
}

/// A saved position names its grammar by that checksum, and JavaScript compiles anew on each load.
#[test]
fn texts_compile_to_tables_with_their_frozen_checksums() {
    let all = cases::read(&support::data("cases.jsonl")).unwrap();
    let table = cases::vocabulary_table(&all[0].vocabulary).unwrap();
    let vocabulary = Vocabulary::from_bytes(&table).unwrap();
    let line = |name: &str, grammar: Grammar<'_>| {
        let checksum = u32::from_le_bytes(grammar.as_bytes()[12..16].try_into().unwrap());
        format!("{checksum:08x} {name}\n")
    };
    let mut found = line("JSON", support::compile(JSON).unwrap());
    for case in all.iter().filter(|case| case.expect.is_some()) {
        found += &line(&case.name, case.compile(vocabulary, &mut Vec::new()).unwrap());
    }
    assert_eq!(found, include_str!("../data/grammar/checksums.v1.txt"));
}

#[test]
fn refusals_say_what_is_wrong() {
    assert_eq!(Grammar::from_bytes(VOCABULARY), Err(TableError::WrongKind));
    assert_eq!(Grammar::from_bytes(&GRAMMAR[..99]), Err(TableError::Truncated));
    let changed = |at: usize| [&GRAMMAR[..at], &[99], &GRAMMAR[at + 1..]].concat();
    assert_eq!(Grammar::from_bytes(&changed(4)), Err(TableError::UnknownVersion(99)));
    assert_eq!(Grammar::from_bytes(&changed(40)), Err(TableError::Damaged));
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    let (grammar, vocabulary) = (frozen_matcher().grammar(), frozen_matcher().vocabulary());
    let mut loaded = 0;
    for bytes in flips(GRAMMAR).map(invariants::reseal) {
        if let Ok(grammar) = Grammar::from_bytes(&bytes) {
            invariants::drive(grammar, vocabulary, &[0, 1, 0], false);
            loaded += 1;
        }
    }
    for bytes in flips(VOCABULARY).map(invariants::reseal) {
        if let Ok(vocabulary) = Vocabulary::from_bytes(&bytes) {
            invariants::drive(grammar, vocabulary, &[0, 1, 0], true);
            loaded += 1;
        }
    }
    for bytes in flips(POSITION).map(invariants::reseal) {
        invariants::restore(grammar, vocabulary, &bytes);
    }
    assert!(loaded > 0);
}

const COMMANDS: &str = include_str!("../data/grammar/commands.gbnf");
const BUILT: &[u8] = include_bytes!("../data/grammar/grammar.v2.bin");
const SHARED_POSITION: &[u8] = include_bytes!("../data/grammar/position.v2.bin");
/// What the positions under `COMMANDS` have taken.
const BEGUN: &str = "((se";

fn over_bytes(grammar: Grammar<'static>) -> TestMatcher {
    Matcher::new(grammar, support::byte_vocabulary(), vec![0; 4000]).unwrap()
}

/// The release kept a parse for each word and each stack, in a table without tries.
#[test]
fn a_released_position_holds_when_its_text_is_compiled_anew() {
    let released = Grammar::from_bytes(include_bytes!("../data/grammar/commands.v1.bin")).unwrap();
    for grammar in [released, support::compile(COMMANDS).unwrap()] {
        let (mut restored, mut followed) = (over_bytes(grammar), over_bytes(grammar));
        restored.restore(include_bytes!("../data/grammar/commands-position.v1.bin")).unwrap();
        support::feed(&mut followed, BEGUN);
        for byte in "ttle&stop)|see)".bytes() {
            assert_eq!(allowed(&mut restored), allowed(&mut followed));
            restored.accept(byte.into()).and(followed.accept(byte.into())).unwrap();
        }
        assert!(restored.is_complete());
    }
    // The other way round, a parse would lose the words that it shares.
    let mut begun = over_bytes(support::compile(COMMANDS).unwrap());
    support::feed(&mut begun, BEGUN);
    assert_eq!(over_bytes(released).restore(&saved(&begun)), Err(PositionError::OtherGrammar));
}

/// Has every kind of node that version 2 adds, but those for special tokens.
fn built_sample() -> Result<Grammar<'static>, BuilderError> {
    let mut builder = Builder::new(vec![0; 1000].leak())?;
    let (word, letters) = (builder.rule()?, builder.rule()?);
    builder.define_state(letters, &[(b'0'..=b'9', letters), (b'a'..=b'z', letters)], true)?;
    let words = [builder.text("settle")?, builder.text("seed")?, builder.tokens([1..=2])?];
    let words = builder.choice(words)?;
    builder.define(word, words)?;
    let (first, again, rest) = (builder.call(word)?, builder.call(word)?, builder.call(letters)?);
    let ways = [builder.sequence([first, rest])?, builder.repeat(again, 2, Some(9000))?];
    let root = builder.choice(ways)?;
    builder.finish(root)
}

#[test]
fn the_samples_of_version_2_still_work() {
    assert_eq!(built_sample().unwrap().as_bytes(), BUILT);
    let mut matcher = over_bytes(Grammar::from_bytes(BUILT).unwrap());
    support::feed(&mut matcher, "se");
    assert_eq!(saved(&matcher), SHARED_POSITION);
    matcher.reset();
    matcher.restore(SHARED_POSITION).unwrap();
    assert_eq!(allowed(&mut matcher), b"et".map(u32::from));
    support::feed(&mut matcher, "ed\u{2}settle");
    assert!(matcher.is_complete());
}

#[test]
fn damage_to_version_2_is_refused_or_harmless() {
    let (grammar, vocabulary) =
        (Grammar::from_bytes(BUILT).unwrap(), frozen_matcher().vocabulary());
    for bytes in flips(BUILT) {
        assert!(Grammar::from_bytes(&bytes).is_err());
        if let Ok(grammar) = Grammar::from_bytes(&invariants::reseal(bytes)) {
            invariants::drive(grammar, vocabulary, &[0, 1, 0], false);
        }
    }
    for bytes in flips(SHARED_POSITION) {
        assert!(over_bytes(grammar).restore(&bytes).is_err());
        invariants::restore(grammar, support::byte_vocabulary(), &invariants::reseal(bytes));
    }
}
