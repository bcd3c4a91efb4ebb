//! ECMAScript patterns as automata.

mod classes;
mod dialect;
mod subsets;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use regex_syntax::ast::parse::ParserBuilder;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassSetItem, GroupKind, RepetitionKind, RepetitionRange,
};

use self::classes::{Classes, READINGS, WIDE_WORDS};
use self::dialect::Respelling;
use super::chars::Chars;
use super::dfa::Dfa;
use crate::Compiler;
use crate::budget::Budget;
use crate::error::{Departure, ErrorKind, Fault, Outcome};

const MAX_NESTING: u32 = 128;
/// If an automaton is too large, its counts are held to each of these in turn.
const LONGEST_REPETITIONS: [u32; 4] = [u32::MAX, 256, 32, 8];

/// Which texts to take where dialects differ, or where the exact automaton is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Those that match for certain.
    Sure,
    /// All that might match.
    Possible,
}

impl Side {
    fn opposite_if(self, is_opposite: bool) -> Self {
        if (self == Self::Sure) == is_opposite { Self::Possible } else { Self::Sure }
    }
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    dot_matches_all: bool,
    /// Without `u`, a class takes half of a character past U+FFFF.
    counts_halves: bool,
    /// A schema's pattern matches anywhere in a text, and Python or Rust may be the judge.
    is_in_schema: bool,
}

enum Tree {
    /// For each [`Side`].
    Chars([Chars; 2]),
    Sequence(Vec<Tree>),
    Choice(Vec<Tree>),
    Repeat(Box<Tree>, u32, Option<u32>),
    Start,
    End,
    Boundary {
        is_negated: bool,
    },
    Ahead {
        is_negated: bool,
        body: Box<Tree>,
    },
}

pub struct Pattern {
    tree: Tree,
    flags: Flags,
    has_boundary: bool,
    /// Whether letters past ASCII, which ECMAScript would match, are not sure to.
    doubts_words: bool,
}

impl Pattern {
    pub fn in_schema(source: &str, budget: &Budget) -> Outcome<Self> {
        Self::parse(source, Flags { is_in_schema: true, ..Flags::default() }, budget)
    }

    /// One that the whole text must match, with the flags of a `RegExp`.
    pub fn whole(source: &str, letters: &str, budget: &Budget) -> Outcome<Self> {
        if !letters.chars().all(|letter| "dgisuy".contains(letter)) {
            return Err(Fault::unsupported("a pattern's flags can be d, g, i, s, u and y"));
        }
        let [ignores_case, dot_matches_all, is_unicode] =
            ['i', 's', 'u'].map(|it| letters.contains(it));
        let flags = Flags {
            ignores_case,
            dot_matches_all,
            counts_halves: !is_unicode,
            is_in_schema: false,
        };
        Self::parse(source, flags, budget)
    }

    fn parse(source: &str, flags: Flags, budget: &Budget) -> Outcome<Self> {
        if source.len() > Compiler::MAX_PATTERN_BYTES {
            return Err(Fault::new(ErrorKind::TooLarge, "the pattern is over 64 KiB; shorten it"));
        }
        let Respelling { text, highest, has_braced_code, .. } = Respelling::of(source)?;
        if flags.ignores_case && highest > 0x7F {
            return Err(Fault::unsupported("the i flag is for ASCII alone; write out both cases"));
        } else if flags.counts_halves && (highest > 0xFFFF || has_braced_code) {
            return Err(Fault::invalid(
                "\\p{…}, \\u{…} and characters past U+FFFF need the u flag",
            ));
        }
        let ast = ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(&text);
        let ast = ast.map_err(|it| {
            Fault::new(ErrorKind::Invalid, format!("in the pattern: {}", it.kind()))
        })?;
        let mut this = Self { tree: Tree::Start, flags, has_boundary: false, doubts_words: false };
        this.tree = this.tree(&ast, budget)?;
        Ok(this)
    }

    pub fn automaton(&self, side: Side, budget: &Budget) -> Outcome<(Dfa, Option<Departure>)> {
        let mut departure =
            (self.doubts_words && side == Side::Sure).then_some(Departure::WordCharacters);
        for longest in LONGEST_REPETITIONS {
            if let Ok(dfa) = subsets::automaton(self, side, longest, budget) {
                return Ok((dfa, departure));
            }
            departure = Some(Departure::Repetitions);
        }
        Err(Budget::exceeded())
    }

    fn tree(&mut self, ast: &Ast, budget: &Budget) -> Outcome<Tree> {
        let mut trees =
            |asts: &[Ast]| asts.iter().map(|it| self.tree(it, budget)).collect::<Outcome<_>>();
        let item = match ast {
            Ast::Empty(_) | Ast::Flags(_) => return Ok(Tree::Sequence(Vec::new())),
            Ast::Concat(concat) => return Ok(Tree::Sequence(trees(&concat.asts)?)),
            Ast::Alternation(choice) => return Ok(Tree::Choice(trees(&choice.asts)?)),
            Ast::Assertion(assertion) => return Ok(self.assertion(&assertion.kind)),
            Ast::Repetition(repetition) => {
                if matches!(*repetition.ast, Ast::Repetition(_)) {
                    return Err(Fault::invalid("the pattern repeats a repetition; add a group"));
                }
                let (min, max) = counts(&repetition.op.kind);
                return Ok(Tree::Repeat(self.tree(&repetition.ast, budget)?.into(), min, max));
            }
            Ast::Group(group) => {
                let body = self.tree(&group.ast, budget)?;
                let GroupKind::CaptureName { name, .. } = &group.kind else { return Ok(body) };
                let is_negated = name.name.starts_with(dialect::NOT_AHEAD);
                return Ok(Tree::Ahead { is_negated, body: body.into() });
            }
            Ast::Dot(_) => None,
            Ast::Literal(it) => Some(ClassSetItem::Literal((**it).clone())),
            Ast::ClassPerl(it) => Some(ClassSetItem::Perl((**it).clone())),
            Ast::ClassUnicode(it) => Some(ClassSetItem::Unicode((**it).clone())),
            Ast::ClassBracketed(it) => Some(ClassSetItem::Bracketed(it.clone())),
        };
        self.class(item.as_ref(), budget)
    }

    fn assertion(&mut self, kind: &AssertionKind) -> Tree {
        match kind {
            AssertionKind::StartLine => Tree::Start,
            AssertionKind::EndLine => Tree::End,
            _ => {
                self.has_boundary = true;
                self.doubts_words |= self.flags.is_in_schema;
                Tree::Boundary { is_negated: *kind == AssertionKind::NotWordBoundary }
            }
        }
    }

    /// `None` is the dot.
    fn class(&mut self, item: Option<&ClassSetItem>, budget: &Budget) -> Outcome<Tree> {
        let mut classes = Classes { flags: self.flags, reading: 0, consulted: 0 };
        let read = |classes: &mut Classes| match item {
            Some(item) => classes.item(item),
            None => Ok(classes.dot()),
        };
        let mut exact = read(&mut classes)?;
        budget.spend(4 + exact.edges().len())?;
        if self.flags.counts_halves {
            exact = exact.and(&Chars::range(0, 0xFFFF));
        }
        if self.flags.ignores_case {
            // Whether these are an s and a k depends on the u flag.
            exact = exact.minus(&Chars::of(&[('\u{17f}', '\u{17f}'), ('\u{212a}', '\u{212a}')]));
        }
        let [mut sure, mut possible] = [exact.clone(), exact.clone()];
        let disputed = if self.flags.is_in_schema { classes.consulted } else { 0 };
        for reading in READINGS.skip(1).filter(|reading| reading & !disputed == 0) {
            classes.reading = reading;
            let chars = read(&mut classes)?;
            self.doubts_words |=
                reading == WIDE_WORDS && exact.contains('é'.into()) && !chars.contains('é'.into());
            (sure, possible) = (sure.and(&chars), possible.or(&chars));
        }
        Ok(Tree::Chars([sure, possible]))
    }
}

fn counts(kind: &RepetitionKind) -> (u32, Option<u32>) {
    match *kind {
        RepetitionKind::ZeroOrOne => (0, Some(1)),
        RepetitionKind::ZeroOrMore => (0, None),
        RepetitionKind::OneOrMore => (1, None),
        RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
        RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
        RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
    }
}
