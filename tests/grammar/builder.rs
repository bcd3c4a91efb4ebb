//! Grammars that are made by calls.

use picosampler::grammar::{Builder, BuilderError, Grammar, Matcher, Piece, Rule};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::oracle::{Item, Oracle};
use crate::sharing::{self, tangled_rules};
use crate::support::{self, TestMatcher, allowed, matches};

type Built<T> = Result<T, BuilderError>;

fn builder() -> Builder<'static> {
    Builder::new(vec![0xA5; 1 << 16].leak()).unwrap()
}

fn over_bytes(grammar: Grammar<'static>) -> TestMatcher {
    Matcher::new(grammar, support::byte_vocabulary(), vec![0; 400]).unwrap()
}

fn piece(builder: &mut Builder<'_>, rules: &[Rule], item: &Item) -> Built<Piece> {
    match item {
        Item::Literal(text) => builder.text(text),
        Item::Class { negated: false, ranges } => {
            let letter = |code| char::from_u32(code).unwrap();
            builder.class(ranges.iter().map(|&(low, high)| letter(low)..=letter(high)))
        }
        Item::Rule(number) => builder.call(rules[*number]),
        Item::Group(alternatives) => {
            let mut built = Vec::new();
            for items in alternatives {
                let pieces: Built<Vec<_>> =
                    items.iter().map(|it| piece(builder, rules, it)).collect();
                built.push(builder.sequence(pieces?)?);
            }
            builder.choice(built)
        }
        Item::Repeat(item, min, max) => {
            let piece = piece(builder, rules, item)?;
            builder.repeat(piece, *min, *max)
        }
        _ => unreachable!("{item} is not generated"),
    }
}

pub fn build<'s>(bodies: &[Item], storage: &'s mut [u8]) -> Built<Grammar<'s>> {
    let mut builder = Builder::new(storage)?;
    let rules = bodies.iter().map(|_| builder.rule()).collect::<Built<Vec<_>>>()?;
    for (&rule, body) in rules.iter().zip(bodies) {
        let body = piece(&mut builder, &rules, body)?;
        builder.define(rule, body)?;
    }
    let root = builder.call(rules[0])?;
    builder.finish(root)
}

proptest! {
    #![proptest_config(support::seeded(100))]

    #[test]
    fn built_grammars_agree_with_the_oracle(rules in tangled_rules(), choices in vec(any::<Index>(), 6)) {
        let grammar = build(&rules, vec![0xA5; 1 << 14].leak()).unwrap();
        sharing::check(&Oracle(rules), grammar, &choices, 400);
    }

    #[test]
    fn any_storage_gives_the_same_table_or_says_that_it_is_full(rules in tangled_rules(), size in 0..2500_usize) {
        let (mut large, mut small) = (vec![0; 1 << 14], vec![0xFF; size]);
        let built = build(&rules, &mut small);
        prop_assert!(built == Err(BuilderError::StorageFull) || built == build(&rules, &mut large));
    }
}

#[test]
fn an_automaton_takes_the_multiples_of_three() -> Built<()> {
    let mut builder = builder();
    let states = [builder.rule()?, builder.rule()?, builder.rule()?];
    for (remainder, &state) in states.iter().enumerate() {
        let after = |digit: u8| states[(remainder + usize::from(digit - b'0')) % 3];
        let mut edges: Vec<_> = (b'0'..=b'9').map(|digit| (digit..=digit, after(digit))).collect();
        edges.push((b'x'..=b'z', state));
        builder.define_state(state, &edges, remainder == 0)?;
    }
    let parts = [builder.call(states[0])?, builder.text(";")?];
    let root = builder.sequence(parts)?;
    let mut matcher = over_bytes(builder.finish(root)?);
    for number in 0..200 {
        assert_eq!(matches(&mut matcher, &format!("{number}xyz{number};")), number % 3 == 0);
    }
    assert!(matches(&mut matcher, &("12".repeat(3000) + ";")));
    assert!(!matches(&mut matcher, "w;") && !matches(&mut matcher, "{;"));
    Ok(())
}

#[test]
fn long_texts_token_sets_and_empty_choices_mean_what_they_should() -> Built<()> {
    let (long, mut builder) = ("é".repeat(200), builder());
    let alternatives = [
        builder.text(&format!("{long}a"))?,
        builder.text(&long)?,
        builder.tokens([7..=8, 3..=3])?,
        builder.choice([])?,
    ];
    let root = builder.choice(alternatives)?;
    let mut matcher = over_bytes(builder.finish(root)?);
    assert_eq!(allowed(&mut matcher), [3, 7, 8, 0xC3]);
    assert!(matches(&mut matcher, &long) && !matches(&mut matcher, &long[2..]));
    assert!(matches(&mut matcher, &format!("{long}a")));
    Ok(())
}

#[test]
fn faults_are_refused() -> Built<()> {
    let mut faulty = builder();
    let rule = faulty.rule()?;
    for (min, max) in [(2, Some(1)), (2001, None)] {
        assert_eq!(faulty.repeat(Piece::EMPTY, min, max).unwrap_err(), BuilderError::BadCounts);
    }
    let overlapping = [(1..=5, rule), (5..=9, rule)];
    assert_eq!(faulty.define_state(rule, &overlapping, true), Err(BuilderError::BadEdges));
    assert_eq!(faulty.finish(Piece::EMPTY), Err(BuilderError::Undefined(rule)));

    let mut faulty = builder();
    let rule = faulty.rule()?;
    let itself = faulty.call(rule)?;
    faulty.define(rule, itself)?;
    assert_eq!(faulty.define(rule, Piece::EMPTY), Err(BuilderError::Redefined(rule)));
    assert_eq!(faulty.finish(Piece::EMPTY), Err(BuilderError::LeftRecursion));

    let foreign = builder().text("elsewhere")?;
    assert_eq!(builder().finish(foreign), Err(BuilderError::Foreign));
    Ok(())
}
