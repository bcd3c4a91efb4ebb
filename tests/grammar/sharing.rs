//! Grammars whose parses share their stacks: shared prefixes, and ambiguity.

use std::sync::LazyLock;

use picosampler::grammar::{Grammar, MatchError, Matcher};
use picosampler::vocabulary::Vocabulary;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::oracle::{Item, Oracle};
use crate::support::{self, allowed, byte_matcher, feed, matches, saved};

pub const SUMS: &str = include_str!("../data/grammar/sums.gbnf");
pub const LISTS: &str = include_str!("../data/grammar/lists.gbnf");
const FACTORED_SUMS: &str = include_str!("../data/grammar/sums-factored.gbnf");
const FACTORED_LISTS: &str = include_str!("../data/grammar/lists-factored.gbnf");

const RULES: usize = 4;
const END: u32 = 0;
/// Past this many stacks the oracle is too slow, and the walk stops.
const MOST_STACKS: usize = 100;

/// Every text of up to two of these letters, and some longer ones.
static TOKENS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let pairs = "abc".chars().flat_map(|a| ["", "a", "b", "c"].map(|b| format!("{a}{b}")));
    ["", "aab", "aabc", "abc", "abca"].map(String::from).into_iter().chain(pairs).collect()
});
static VOCABULARY: LazyLock<Vocabulary<'_>> =
    LazyLock::new(|| support::vocabulary(&TOKENS, &[END]));

fn word() -> impl Strategy<Value = Item> {
    "[abc]{1,4}".prop_map(Item::Literal)
}

/// Rules over three letters, whose alternatives often start alike. Half have long lists of words.
pub fn tangled_rules() -> impl Strategy<Value = Vec<Item>> {
    let leaf = prop_oneof![
        3 => select(&["a", "a", "b", "c", "ab"]).prop_map(|it| Item::Literal(it.into())),
        1 => select(&[(97, 98), (97, 99)]).prop_map(|it| Item::Class { negated: false, ranges: vec![it] }),
        3 => (0..RULES).prop_map(Item::Rule),
    ];
    let item = leaf.prop_recursive(2, 5, 2, |inner| {
        prop_oneof![
            vec(vec(inner.clone(), 0..3), 1..3).prop_map(Item::Group),
            (inner, 0..3_u32, proptest::option::of(1..4_u32)).prop_map(|(item, min, more)| {
                Item::Repeat(item.into(), min, more.map(|it| min + it))
            }),
        ]
    });
    let alternative = (0..3_usize, vec(item.clone(), 0..3));
    let rule = (vec(item, 3), vec(alternative, 1..4)).prop_map(|(prefix, alternatives)| {
        let with_prefix = |(shared, rest): (usize, Vec<Item>)| [&prefix[..shared], &rest].concat();
        alternatives.into_iter().map(with_prefix).collect::<Vec<_>>()
    });
    let words = prop_oneof![Just(vec![]), vec((0..RULES, word()), 34..40)];
    (vec(rule, RULES), words).prop_map(|(mut rules, words)| {
        words.into_iter().for_each(|(rule, word)| rules[rule].push(vec![word]));
        let rules = rules.into_iter().map(Item::Group).enumerate();
        rules.map(|(number, body)| without_left_recursion(number, body, true)).collect()
    })
}

/// Puts a letter before each call that could come first and is not of a later rule.
fn without_left_recursion(number: usize, item: Item, may_lead: bool) -> Item {
    match item {
        Item::Rule(called) if may_lead && called <= number => {
            Item::Group(vec![vec![Item::Literal("a".into()), item]])
        }
        Item::Repeat(item, min, max) => {
            Item::Repeat(without_left_recursion(number, *item, may_lead).into(), min, max)
        }
        Item::Group(alternatives) => {
            let mend = |items: Vec<Item>| {
                let mut may_lead = may_lead;
                let next = |item: Item| {
                    let consumes = matches!(item, Item::Literal(_) | Item::Class { .. });
                    let mended = without_left_recursion(number, item, may_lead);
                    may_lead &= !consumes;
                    mended
                };
                items.into_iter().map(next).collect()
            };
            Item::Group(alternatives.into_iter().map(mend).collect())
        }
        _ => item,
    }
}

proptest! {
    #![proptest_config(support::seeded(150))]

    #[test]
    fn tangled_grammars_agree_with_the_oracle(
        rules in tangled_rules(),
        choices in vec(any::<Index>(), 8),
        small in 150..900_usize,
    ) {
        let oracle = Oracle(rules);
        check(&oracle, support::compile(oracle.text()).unwrap(), &choices, small);
    }
}

/// Follows the choices with a warm cache, with little storage, and from each saved position.
pub fn check(oracle: &Oracle, grammar: Grammar<'static>, choices: &[Index], small: usize) {
    assert_eq!(Grammar::from_bytes(grammar.as_bytes()), Ok(grammar));
    let fresh = |words| Matcher::new(grammar, *VOCABULARY, vec![7; words]);
    let (mut roomy, mut restored) = (fresh(30_000).unwrap(), fresh(20_000).unwrap());
    let (mut cramped, mut parses) = (fresh(small).ok(), oracle.start());
    for choice in choices {
        let mut after = vec![parses.clone()];
        for (id, token) in (0..).zip(&*TOKENS).skip(1) {
            let mut next = parses.clone();
            for byte in token.bytes() {
                if next.len() > MOST_STACKS {
                    return;
                }
                next = oracle.accept(&next, id, &[byte]);
            }
            after.push(next);
        }
        let is_allowed = |&id: &u32| match id {
            END => Oracle::is_complete(&parses),
            _ => !after[id as usize].is_empty(),
        };
        let expected: Vec<_> = (0..TOKENS.len() as u32).filter(is_allowed).collect();
        assert_eq!(allowed(&mut roomy), expected);
        assert_eq!(support::found_by_runs(&mut restored), expected);

        let Some(&token) = expected.get(choice.index(expected.len().max(1))) else { return };
        parses = after.swap_remove(token as usize);
        roomy.accept(token).unwrap();
        let position = saved(&roomy);
        restored.accept(token).unwrap();
        assert_eq!(saved(&restored), position);
        restored.restore(&position).unwrap();
        cramped.take_if(|it| matches!(it.accept(token), Err(MatchError::StorageFull { .. })));
        assert!(cramped.iter().all(|cramped| saved(cramped) == position));
    }
}

#[test]
fn shared_prefixes_nest_fifty_deep_in_32_kb_with_the_masks_of_their_factored_forms() {
    let table = crate::cases::vocabulary_table(&support::data("vocabulary.json")).unwrap();
    let vocabulary = Vocabulary::from_bytes(table.leak()).unwrap();
    let sums = "1+2*(".repeat(50) + "34" + &")/5-6".repeat(50);
    let lists = r#"{ "k" : [1, "#.repeat(25) + "[ ]" + &r#" ] ,"":true}"#.repeat(25);
    for (text, grammars) in [(sums, [SUMS, FACTORED_SUMS]), (lists, [LISTS, FACTORED_LISTS])] {
        let start =
            |text| Matcher::new(support::compile(text).unwrap(), vocabulary, vec![0; 16_384]);
        let [mut shared, mut factored] = grammars.map(|text| start(text).unwrap());
        for token in text.bytes().map(|byte| vocabulary.find([byte]).unwrap()) {
            assert_eq!(allowed(&mut shared), allowed(&mut factored));
            shared.accept(token).unwrap();
            factored.accept(token).unwrap();
        }
        assert!(shared.is_complete());
    }
}

#[test]
fn a_position_grows_in_step_with_the_depth_and_not_with_the_length() {
    let size_after = |grammar, text: String| {
        let mut matcher = byte_matcher(grammar, 65_535);
        feed(&mut matcher, text);
        let position = saved(&matcher);
        matcher.reset();
        matcher.restore(&position).unwrap();
        assert_eq!(saved(&matcher), position);
        position.len()
    };
    for (grammar, opener, item) in [(SUMS, "(", "1+"), (LISTS, "[", "  1 ,")] {
        let [a, b, c] = [100, 200, 300].map(|depth| size_after(grammar, opener.repeat(depth)));
        assert_eq!(b - a, c - b);
        let [a, b] =
            [10, 1000].map(|length| size_after(grammar, opener.to_owned() + &item.repeat(length)));
        assert_eq!(a, b);
    }
}

#[test]
fn exponentially_many_parses_fit() {
    let doubling: String = (0..40).map(|n| format!("r{n} ::= r{0} r{0}\n", n + 1)).collect();
    let cases = [
        (format!("root ::= r0\n{doubling}r40 ::= .?"), "abc".into(), true),
        (r#"root ::= "a" root root | "b" root | """#.into(), "a".repeat(60) + "b", true),
        (
            r#"root ::= "i" root | "i" root "e" | "x""#.into(),
            "i".repeat(200) + "x" + &"e".repeat(200),
            true,
        ),
        (
            r#"root ::= "i" root | "i" root "e" | "x""#.into(),
            "i".repeat(200) + "x" + &"e".repeat(201),
            false,
        ),
        (r#"root ::= ([a-z]+ " "?){50}"#.into(), "a".repeat(300), true),
    ];
    for (grammar, text, is_matched) in cases {
        assert_eq!(matches(&mut byte_matcher(&grammar, 16_384), &text), is_matched, "{grammar}");
    }
}
