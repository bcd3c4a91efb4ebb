//! Operations: what a stage leaves behind, to be replayed on every later scan.

use core::ops::Range;

use super::{FindBoundary, Lent};
use crate::history::History;
use crate::kernel::{Entries, Kernel};
use crate::lists::Lists;

/// What operations may read.
pub(crate) struct Context<'a> {
    pub kernel: Kernel,
    pub search: FindBoundary,
    pub history: History<'a>,
    pub lists: Lists<'a>,
    pub lent: &'a Lent<'a>,
}

/// One kind of operation. Its fields are declared with [`arguments!`].
pub(crate) trait Operation: Arguments {
    /// Whether most scores change, so that the raw logits no longer hint at a floor.
    const REWRITES_ALL: bool = false;

    /// Edits scores, or removes candidates. It never revives one that is marked as removed.
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>);

    /// A score below which a token cannot come out of `apply` at `floor` or above, unless
    /// `next_raised` names it.
    fn floor_before(&self, floor: f32) -> f32 {
        if Self::REWRITES_ALL { f32::MIN } else { floor }
    }

    /// The first token at or after `from` whose score `apply` may raise.
    fn next_raised(&self, _context: &Context<'_>, _from: u32) -> Option<u32> {
        None
    }

    /// The next run of `tokens` that is worth reading: `apply` removes all those before it.
    fn next_run(&self, _context: &Context<'_>, tokens: Range<usize>) -> Range<usize> {
        tokens
    }

    /// The operation in the form that the log keeps.
    fn op(&self) -> Op {
        Op { rule: &const { Rule::of::<Self>() }, words: self.to_words() }
    }
}

/// An operation of any kind.
#[derive(Clone, Copy)]
pub(crate) struct Op {
    rule: &'static Rule,
    words: Words,
}

/// The code of one kind of operation. Only its stage names it, so firmware links only the rules
/// of its chain.
struct Rule {
    apply: fn(&Words, &Context<'_>, &mut Entries<'_>),
    floor_before: fn(&Words, f32) -> f32,
    next_raised: fn(&Words, &Context<'_>, u32) -> Option<u32>,
    next_run: fn(&Words, &Context<'_>, Range<usize>) -> Range<usize>,
    rewrites_all: bool,
}

impl Rule {
    const fn of<T: Operation>() -> Self {
        Self {
            apply: |words, context, entries| T::from_words(words).apply(context, entries),
            floor_before: |words, floor| T::from_words(words).floor_before(floor),
            next_raised: |words, context, from| T::from_words(words).next_raised(context, from),
            next_run: |words, context, tokens| T::from_words(words).next_run(context, tokens),
            rewrites_all: T::REWRITES_ALL,
        }
    }
}

impl Op {
    pub(super) fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        (self.rule.apply)(&self.words, context, entries);
    }

    pub(super) fn floor_before(&self, floor: f32) -> f32 {
        (self.rule.floor_before)(&self.words, floor)
    }

    pub(super) fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        (self.rule.next_raised)(&self.words, context, from)
    }

    pub(super) fn next_run(&self, context: &Context<'_>, tokens: Range<usize>) -> Range<usize> {
        (self.rule.next_run)(&self.words, context, tokens)
    }

    pub(super) fn rewrites_all(&self) -> bool {
        self.rule.rewrites_all
    }

    /// What the operation makes of one score, if it does not depend on the token.
    pub(super) fn map(&self, context: &Context<'_>, score: f32) -> f32 {
        let mut scores = [score];
        self.apply(context, &mut Entries { ids: &mut [0], scores: &mut scores });
        let [score] = scores;
        score
    }
}

/// An operation's fields, as the log stores them.
pub(crate) type Words = [u32; 6];

/// Implemented by [`arguments!`].
pub(crate) trait Arguments: Sized + 'static {
    fn to_words(&self) -> Words;
    fn from_words(words: &Words) -> Self;
}

/// Declares an operation's struct, of up to six fields that are each a [`Word`].
macro_rules! arguments {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        struct $name { $($(#[$about])* $field: $type),* }

        impl $crate::candidates::Arguments for $name {
            #[inline]
            fn to_words(&self) -> $crate::candidates::Words {
                $crate::candidates::padded([$($crate::candidates::Word::to_word(self.$field)),*])
            }

            #[inline]
            fn from_words(&[$($field,)* ..]: &$crate::candidates::Words) -> Self {
                Self { $($field: $crate::candidates::Word::from_word($field)),* }
            }
        }
    };
}

pub(crate) use arguments;

#[inline]
pub(crate) fn padded<const N: usize>(fields: [u32; N]) -> Words {
    let mut words = Words::default();
    if let Some(first) = words.first_chunk_mut() {
        *first = fields;
    }
    words
}

/// A field of an operation.
pub(crate) trait Word {
    fn to_word(self) -> u32;
    fn from_word(word: u32) -> Self;
}

impl Word for u32 {
    fn to_word(self) -> u32 {
        self
    }

    fn from_word(word: u32) -> Self {
        word
    }
}

impl Word for f32 {
    fn to_word(self) -> u32 {
        self.to_bits()
    }

    fn from_word(word: u32) -> Self {
        Self::from_bits(word)
    }
}

impl Word for bool {
    fn to_word(self) -> u32 {
        self.into()
    }

    fn from_word(word: u32) -> Self {
        word != 0
    }
}
