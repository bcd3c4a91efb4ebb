//! The normal form: for each type of value, a list of rules of which one must hold.
//!
//! A shape never allows a value that its schema refuses. It may allow fewer, and then has a note.

use alloc::vec;
use alloc::vec::Vec;

use crate::collections::{Map, Set};
use crate::decimal::Decimal;
use crate::error::Departure;
use crate::json::NodeId;
use crate::text::Language;

/// Schemas that must each hold or each fail, by their number in the reducer. A shape names its
/// items and members by terms, so that a recursive schema has finitely many shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(pub(super) usize);

impl Term {
    pub const ANY: Self = Self(0);
    pub const NONE: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Note {
    pub node: NodeId,
    pub departure: Departure,
    /// The note matters only while values of this type are allowed.
    pub concerns: Option<Type>,
}

#[derive(Clone, Default)]
pub struct Shape<'a> {
    /// Whether each of [`CONSTANTS`] is allowed.
    pub constants: [bool; 3],
    pub numbers: Vec<Numbers>,
    /// Single strings, beside those of `strings`.
    pub words: Set<&'a str>,
    pub strings: Vec<Strings>,
    pub arrays: Vec<Arrays>,
    pub objects: Vec<Objects<'a>>,
    pub notes: Vec<Note>,
}

pub const CONSTANTS: [&str; 3] = ["null", "false", "true"];

impl Shape<'_> {
    /// Every value, or none.
    pub fn constant(holds: bool) -> Self {
        if !holds {
            return Self::default();
        }
        Self {
            constants: [true; 3],
            numbers: vec![Numbers::default()],
            strings: vec![Strings::ANY],
            arrays: vec![Arrays::ANY],
            objects: vec![Objects::default()],
            ..Self::default()
        }
    }

    pub fn has(&self, kind: Type) -> bool {
        match kind {
            Type::Number => !self.numbers.is_empty(),
            Type::String => !self.words.is_empty() || !self.strings.is_empty(),
            Type::Array => !self.arrays.is_empty(),
            Type::Object => !self.objects.is_empty(),
        }
    }

    pub fn rules(&self) -> usize {
        self.numbers.len() + self.strings.len() + self.arrays.len() + self.objects.len()
    }

    pub fn is_empty(&self) -> bool {
        self.constants == [false; 3] && self.words.is_empty() && self.rules() == 0
    }

    /// Whether each of `other`'s rules is here too.
    pub fn includes(&self, other: &Self) -> bool {
        fn includes<T: PartialEq>(ours: &[T], theirs: &[T]) -> bool {
            theirs.iter().all(|rule| ours.contains(rule))
        }
        self.constants.iter().zip(other.constants).all(|(&ours, theirs)| ours || !theirs)
            && other.words.iter().all(|word| self.words.contains(word))
            && includes(&self.numbers, &other.numbers)
            && includes(&self.strings, &other.strings)
            && includes(&self.arrays, &other.arrays)
            && includes(&self.objects, &other.objects)
    }

    pub fn noted(mut self, node: NodeId, departure: Departure, concerns: Option<Type>) -> Self {
        self.notes.push(Note { node, departure, concerns });
        self
    }
}

/// Of characters, items or members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Count {
    pub min: u32,
    pub max: Option<u32>,
}

impl Count {
    pub const ANY: Self = Self::at_least(0);

    pub const fn at_least(min: u32) -> Self {
        Self { min, max: None }
    }

    pub const fn at_most(max: u32) -> Self {
        Self { min: 0, max: Some(max) }
    }

    pub fn and(self, other: Self) -> Option<Self> {
        let both =
            Self { min: self.min.max(other.min), max: self.max.into_iter().chain(other.max).min() };
        both.contains(both.min).then_some(both)
    }

    pub fn contains(self, count: u32) -> bool {
        self.min <= count && self.max.is_none_or(|max| count <= max)
    }

    /// This count, or those outside it.
    pub fn or_outside(self, holds: bool) -> impl Iterator<Item = Self> {
        let below = self.min.checked_sub(1).map(Self::at_most);
        let above = self.max.and_then(|max| max.checked_add(1)).map(Self::at_least);
        if holds { [Self::ANY.and(self), None] } else { [below, above] }.into_iter().flatten()
    }

    /// The count after one more, if there is room. Past the last bound, counts are not told apart.
    pub fn after(self, count: u32) -> Option<u32> {
        match self.max {
            Some(max) => (count < max).then(|| count + 1),
            None => Some(count.saturating_add(1).min(self.min)),
        }
    }

    /// What is left once `used` are there.
    pub fn less(self, used: u32) -> Self {
        Self {
            min: self.min.saturating_sub(used),
            max: self.max.map(|max| max.saturating_sub(used)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: Decimal,
    pub is_exclusive: bool,
    /// A large number with a point or an exponent, which even a parser of big integers rounds.
    pub is_rounded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Divisor {
    pub step: Decimal,
    /// Whether a number must be a multiple, or must not.
    pub divides: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Numbers {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    /// Written with neither a point nor an exponent.
    pub is_integer: bool,
    pub divisors: Vec<Divisor>,
}

impl Numbers {
    pub fn only(&self) -> Option<&Bound> {
        self.min.as_ref().filter(|min| self.max.as_ref().is_some_and(|max| max.value == min.value))
    }

    pub fn contains(&self, value: &Decimal) -> bool {
        let touches = |bound: &Bound| !bound.is_exclusive && bound.value == *value;
        self.min.as_ref().is_none_or(|min| min.value < *value || touches(min))
            && self.max.as_ref().is_none_or(|max| *value < max.value || touches(max))
            && (value.is_integer() || !self.is_integer)
            && self.divisors.iter().all(|it| value.is_multiple_of(&it.step) == it.divides)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Strings {
    pub language: Language,
    pub length: Count,
}

impl Strings {
    pub const ANY: Self = Self::of(Language::ALL);

    pub const fn of(language: Language) -> Self {
        Self { language, length: Count::ANY }
    }
}

/// How many of the items from `first` on are of a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub first: u32,
    pub counted: Term,
    /// The items that are surely not counted.
    pub uncounted: Term,
    pub count: Count,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Arrays {
    pub prefix: Vec<Term>,
    pub rest: Term,
    pub length: Count,
    pub tallies: Vec<Tally>,
    /// The `uniqueItems` that applies.
    pub unique: Option<NodeId>,
    /// How many items `unevaluatedItems` would pass over.
    pub evaluated: u32,
}

impl Arrays {
    pub const ANY: Self = Self {
        prefix: Vec::new(),
        rest: Term::ANY,
        length: Count::ANY,
        tallies: Vec::new(),
        unique: None,
        evaluated: 0,
    };

    pub fn item(&self, index: usize) -> Term {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Member {
    /// All that the rule asks of this key's value.
    pub term: Term,
    /// Listed in `properties`, so that it has a place in the order.
    pub is_declared: bool,
    pub is_required: bool,
}

/// Something that is true of an object or is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact<'a> {
    Lacks(&'a str),
    Has(&'a str, Term),
    /// It has some key of the language, with such a value.
    HasSome(Language, Term),
}

/// Facts of which one must be true. As clauses, `not`, `oneOf` and dependencies add to one rule
/// rather than multiply the rules.
pub type Clause<'a> = Vec<Fact<'a>>;

#[derive(Clone, PartialEq, Eq)]
pub struct Objects<'a> {
    pub members: Map<&'a str, Member>,
    /// For each key that is not in `members`, every entry whose language has it applies.
    pub others: Vec<(Language, Term)>,
    pub clauses: Vec<Clause<'a>>,
    pub size: Count,
    /// The keys that `unevaluatedProperties` would pass over.
    pub evaluated: Language,
}

impl Default for Objects<'_> {
    fn default() -> Self {
        let (members, others, clauses) = Default::default();
        Self { members, others, clauses, size: Count::ANY, evaluated: Language::NONE }
    }
}

impl<'a> Objects<'a> {
    pub fn of_clauses(clauses: Vec<Clause<'a>>) -> Self {
        Self { clauses, ..Self::default() }
    }

    pub fn has_only_clauses(&self) -> bool {
        self.members.is_empty()
            && self.others.is_empty()
            && self.size == Count::ANY
            && self.evaluated == Language::NONE
    }

    pub fn is_closed(&self) -> bool {
        self.others.contains(&(Language::ALL, Term::NONE))
    }

    /// What a copy costs, in steps of the budget.
    pub fn weight(&self) -> usize {
        1 + self.members.len() + self.clauses.iter().map(Vec::len).sum::<usize>()
    }
}
