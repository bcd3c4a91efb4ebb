//! Choices among thousands of words.

use std::collections::BTreeSet;

use picosampler::grammar::Matcher;
use picosampler::vocabulary::Vocabulary;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::support::{self, allowed, byte_matcher, matches, saved};

/// Words of 1 to `longest` letters, in no order and with repeats. Many are prefixes of others.
fn words(count: usize, longest: u32) -> Vec<String> {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(count as u64);
    let mut below = |bound| random.next_u32() % bound;
    let letter = |at: u32| "etaoinsré".chars().nth(at as usize).unwrap();
    (0..count).map(|_| (0..=below(longest)).map(|_| letter(below(9))).collect()).collect()
}

fn quoted(words: &[String]) -> String {
    words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(" | ")
}

/// The second size is too large for a node to each byte, so its literals are packed.
#[test]
fn masks_follow_the_list_in_2_5_kb() {
    let table = crate::cases::vocabulary_table(&support::data("vocabulary.json")).unwrap();
    let vocabulary = Vocabulary::from_bytes(table.leak()).unwrap();
    for words in [words(3000, 8), words(10_000, 40)] {
        let text = format!("root ::= w (\" \" w)*\nw ::= {}", quoted(&words));
        let grammar = support::compile(text).unwrap();
        let mut matcher = Matcher::new(grammar, vocabulary, vec![0; 1280]).unwrap();
        let list: BTreeSet<&[u8]> = words.iter().map(String::as_bytes).collect();
        let can_go_on = |text: &[u8]| {
            let mut parts = text.rsplit(|&byte| byte == b' ');
            let last = parts.next().unwrap();
            list.range(last..).next().is_some_and(|word| word.starts_with(last))
                && parts.all(|word| list.contains(word))
        };
        let text = words[..6].join(" ").into_bytes();
        for (length, &byte) in text.iter().enumerate() {
            let written = &text[..length];
            let fits = |&id: &u32| match vocabulary.bytes(id).unwrap() {
                _ if vocabulary.is_end(id) => can_go_on(&[written, b" "].concat()),
                bytes => !bytes.is_empty() && can_go_on(&[written, bytes].concat()),
            };
            let expected: Vec<_> = (0..vocabulary.token_count()).filter(fits).collect();
            assert_eq!(allowed(&mut matcher), expected);
            assert_eq!(support::found_by_runs(&mut matcher), expected);
            matcher.accept(vocabulary.find([byte]).unwrap()).unwrap();
            matcher.restore(&saved(&matcher)).unwrap();
        }
    }
}

#[test]
fn a_list_is_one_trie_however_it_is_written() {
    let words = words(2000, 8);
    let each = |spell: &dyn Fn(usize, &String) -> String, separator| {
        words.iter().enumerate().map(|(n, word)| spell(n, word)).collect::<Vec<_>>().join(separator)
    };
    let groups: Vec<_> = words.chunks(5).map(|five| format!("({})", quoted(five))).collect();
    let spellings = [
        groups.join(" | "),
        each(&|n, _| format!("w{n}"), " | ") + &each(&|n, word| format!("\nw{n} ::= {word:?}"), ""),
        each(&|_, word| format!("gap {word:?} gap"), " | ") + "\ngap ::= \" \"?",
        each(&|_, word| word.chars().map(|it| format!("[{it}X]")).collect(), " | "),
    ];
    for body in spellings {
        let mut matcher = byte_matcher(&format!("root ::= {body}"), 1280);
        for word in words.iter().step_by(7) {
            assert!(matches(&mut matcher, word), "{word}");
            let longer = format!("{word}t");
            assert_eq!(matches(&mut matcher, &longer), words.contains(&longer), "{longer}");
        }
    }
}

#[test]
fn a_word_that_fails_does_not_pass_for_one_that_ends() {
    let vocabulary = support::vocabulary(&["", "aa", "ab", "ac", "aac"], &[0]);
    let grammar = support::compile("root ::= w \"c\"\nw ::= \"aa\"").unwrap();
    assert_eq!(allowed(&mut Matcher::new(grammar, vocabulary, vec![0; 200]).unwrap()), [1, 4]);
}
