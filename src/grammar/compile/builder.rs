//! Makes a grammar from calls, for programs that would otherwise print GBNF.

use core::fmt;
use core::ops::RangeInclusive;

use super::choice::Choice;
use super::class::{Members, OpenClass};
use super::error::Cause;
use super::output::{Chain, Output};
use super::recursion;
use crate::grammar::Grammar;
use crate::grammar::keys::QUOTE;
use crate::grammar::node::{Node, RETURN};

/// Why a [`Builder`] refused a call. The pieces that the call was given are used up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BuilderError {
    /// The storage is too small.
    StorageFull,
    /// The grammar has more than 65,535 nodes.
    TooLarge,
    /// The least count is over the most, or over [`Grammar::MAX_COUNT`].
    BadCounts,
    /// A state's ranges of bytes are empty, overlap or do not ascend.
    BadEdges,
    /// Keys do not ascend, are too long or hold more than plain ASCII, or no state follows them.
    BadKeys,
    /// A trigger is empty, is given twice or has another before its end, or all are longer than
    /// [`Trigger::MAX_BYTES`](super::Trigger::MAX_BYTES).
    BadTriggers,
    /// This rule already has a body.
    Redefined(Rule),
    /// This rule was never given a body.
    Undefined(Rule),
    /// A rule can reach itself before matching anything.
    LeftRecursion,
    /// A piece or a rule came from another builder, and the result makes no sense.
    Foreign,
}

impl From<Cause> for BuilderError {
    /// Writing nodes fails only for want of room.
    fn from(cause: Cause) -> Self {
        if cause == Cause::StorageFull { Self::StorageFull } else { Self::TooLarge }
    }
}

impl fmt::Display for BuilderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StorageFull => "raise the builder's storage",
            Self::TooLarge => "the grammar has over 65535 nodes; make it smaller",
            Self::BadCounts => "the least count is over the most or over 2000; lower it",
            Self::BadEdges => "give a state's ranges of bytes in ascending order, without overlap",
            Self::BadKeys => {
                "give under 64 KB of ascending keys in plain ASCII, and a state that is not final"
            }
            Self::BadTriggers => {
                "give triggers of 1 to 512 bytes in all, none twice and none with another before its end"
            }
            Self::Redefined(_) => "a rule is defined twice; join its bodies in a choice",
            Self::Undefined(_) => "a rule is not defined; give it a body",
            Self::LeftRecursion => "a rule is left-recursive; build a = a x | y as a = y x*",
            Self::Foreign => "use pieces and rules only with the builder that made them",
        })
    }
}

impl core::error::Error for BuilderError {}

/// A rule of a [`Builder`]. It can be called any number of times, even before it is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rule(pub(super) u16);

/// A part of a grammar, which can be used in one place. For more, make it the body of a [`Rule`].
#[derive(Debug)]
#[must_use]
pub struct Piece(
    /// A piece that ends in a choice has many last nodes, and its `tail` is `RETURN`.
    pub(super) Chain,
);

impl Piece {
    /// Matches the empty text.
    pub const EMPTY: Self = Self(Chain::EMPTY);
}

/// Makes a [`Grammar`] without GBNF, in storage that you lend.
///
/// A call adds about one node of 8 bytes, and one for each range or edge. The storage needs 280
/// bytes, 12 for each node, and the bytes of the texts. Alternatives share their common starts, so
/// a choice among thousands of texts is as quick to match as one among a few.
///
/// ```
/// use picosampler::grammar::Builder;
///
/// // root ::= ("on" | "off") " " [0-9]{1,3}
/// let mut storage = [0; 512];
/// let mut builder = Builder::new(&mut storage)?;
/// let verbs = [builder.text("on")?, builder.text("off")?];
/// let digit = builder.class(['0'..='9'])?;
/// let parts = [builder.choice(verbs)?, builder.text(" ")?, builder.repeat(digit, 1, Some(3))?];
/// let root = builder.sequence(parts)?;
/// let grammar = builder.finish(root)?;
/// # Ok::<(), picosampler::grammar::BuilderError>(())
/// ```
pub struct Builder<'s> {
    pub(super) output: Output<'s>,
}

impl<'s> Builder<'s> {
    /// Starts a grammar at the start of `storage`, using the rest as scratch space.
    ///
    /// # Errors
    /// Like every call that adds to the grammar, if the storage or the nodes run out.
    pub fn new(storage: &'s mut [u8]) -> Result<Self, BuilderError> {
        Ok(Self { output: Output::new(storage, true)? })
    }

    /// Exactly this text.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn text(&mut self, text: &str) -> Result<Piece, BuilderError> {
        if let &[byte] = text.as_bytes() {
            return self.piece(Node::byte(byte));
        }
        let mut chain = Chain::EMPTY;
        text.bytes().try_for_each(|byte| self.output.append_byte(&mut chain, byte))?;
        Ok(Piece(chain))
    }

    /// One character from any of the ranges, which may come in any order and overlap.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn class(
        &mut self,
        ranges: impl IntoIterator<Item = RangeInclusive<char>>,
    ) -> Result<Piece, BuilderError> {
        let codes =
            |range: RangeInclusive<char>| u32::from(*range.start())..=u32::from(*range.end());
        self.set(Members::Characters, &mut ranges.into_iter().map(codes))
    }

    /// One whole token, with an id in any of the ranges.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn tokens(
        &mut self,
        ranges: impl IntoIterator<Item = RangeInclusive<u32>>,
    ) -> Result<Piece, BuilderError> {
        self.set(Members::Tokens, &mut ranges.into_iter())
    }

    /// What a compiled grammar matches. Its nodes are copied.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn grammar(&mut self, grammar: Grammar<'_>) -> Result<Piece, BuilderError> {
        let body = self.output.copy(&grammar)?;
        self.piece(Node::Call { body, next: RETURN })
    }

    /// Each of the pieces in turn.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn sequence(
        &mut self,
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Result<Piece, BuilderError> {
        pieces.into_iter().try_fold(Piece::EMPTY, |first, second| self.join(first, second))
    }

    /// Any one of the pieces. With none, nothing matches.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn choice(
        &mut self,
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Result<Piece, BuilderError> {
        let mut pieces = pieces.into_iter();
        let Some(Piece(Chain { head, mut tail })) = pieces.next() else {
            return self.class([]);
        };
        let mut choice = Choice { root: head };
        for piece in pieces {
            choice.add(&mut self.output, piece.0.head)?;
            tail = RETURN;
        }
        Ok(Piece(Chain { head: choice.root, tail }))
    }

    /// The piece from `min` to `max` times, or any number from `min` on if `max` is `None`.
    ///
    /// # Errors
    /// As [`Self::new`], and [`BuilderError::BadCounts`].
    pub fn repeat(
        &mut self,
        piece: Piece,
        min: u32,
        max: Option<u32>,
    ) -> Result<Piece, BuilderError> {
        if min > max.unwrap_or(min).min(Grammar::MAX_COUNT.into()) {
            return Err(BuilderError::BadCounts);
        }
        if max == Some(0) {
            return Ok(Piece::EMPTY);
        }
        Ok(Piece(self.output.repeat(piece.0, (min as u16, max))?))
    }

    /// A new rule, to be given its body by [`define`](Self::define) or
    /// [`define_state`](Self::define_state).
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn rule(&mut self) -> Result<Rule, BuilderError> {
        Ok(Rule(self.output.push(Node::Invalid)?))
    }

    /// What the rule matches. A call at the very end of a body takes no depth in the matcher.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn call(&mut self, rule: Rule) -> Result<Piece, BuilderError> {
        self.piece(Node::Call { body: rule.0, next: RETURN })
    }

    /// Gives a rule its body.
    ///
    /// # Errors
    /// If it has one.
    pub fn define(&mut self, rule: Rule, body: Piece) -> Result<(), BuilderError> {
        if self.output.node(rule.0) != Node::Invalid {
            return Err(BuilderError::Redefined(rule));
        }
        self.output.replace(rule.0, Node::Call { body: body.0.head, next: RETURN });
        Ok(())
    }

    /// Makes a rule a state of a deterministic automaton: a byte from one of the `edges` and then
    /// that edge's rule or, if the state `is_final`, the empty text.
    ///
    /// The matcher follows a whole automaton as one parse. Its texts are valid UTF-8 only if your
    /// edges make them so.
    ///
    /// # Errors
    /// As [`Self::new`] and [`Self::define`], and [`BuilderError::BadEdges`].
    pub fn define_state(
        &mut self,
        rule: Rule,
        edges: &[(RangeInclusive<u8>, Rule)],
        is_final: bool,
    ) -> Result<(), BuilderError> {
        let (mut head, mut above) = (RETURN, 256);
        for (bytes, Rule(next)) in edges.iter().rev() {
            let (low, high) = (*bytes.start(), *bytes.end());
            if low > high || u16::from(high) >= above {
                return Err(BuilderError::BadEdges);
            }
            head = self.output.push(Node::Byte { low, high, otherwise: head, next: *next })?;
            above = low.into();
        }
        let body = match (head, is_final) {
            (RETURN, true) => Piece::EMPTY,
            (RETURN, false) => self.class([])?,
            (next, true) => self.piece(Node::Fork { body: RETURN, next })?,
            (head, false) => Piece(Chain::of(head)),
        };
        self.define(rule, body)
    }

    /// The inside of a quoted text that is none of the `keys`, in one node however many they are.
    ///
    /// It follows the keys as far as the text does, and refuses a `"` that would close one. The
    /// first byte that leaves them is taken by `state`, which [`define_state`](Self::define_state)
    /// must define and not make final. So `state` should match the rest of any quoted text.
    ///
    /// # Errors
    /// As [`Self::new`], and [`BuilderError::BadKeys`] unless the keys ascend and are printable
    /// ASCII without `"` or `\`.
    pub fn other_key(&mut self, keys: &[&str], state: Rule) -> Result<Piece, BuilderError> {
        let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != QUOTE && byte != b'\\';
        let length = keys.iter().try_fold(0_u16, |sum, key| {
            let size = u16::try_from(key.len() + 1).ok().filter(|_| key.bytes().all(is_plain));
            sum.checked_add(size?)
        });
        let length = length.filter(|_| keys.iter().is_sorted()).ok_or(BuilderError::BadKeys)?;
        let start = self.output.push_text(&[])?;
        for part in keys.iter().flat_map(|key| [key.as_bytes(), &[QUOTE]]) {
            self.output.push_text(part)?;
        }
        // Its `next` is the state, so what follows it needs a call.
        let head = self.output.place(Node::OtherKey { start, length, next: state.0 })?;
        Ok(Piece(Chain { head, tail: RETURN }))
    }

    /// The grammar that matches `root`.
    ///
    /// # Errors
    /// As [`Self::new`], and if any rule, used or not, is undefined or left-recursive.
    pub fn finish(mut self, root: Piece) -> Result<Grammar<'s>, BuilderError> {
        let mut indices = 0..self.output.nodes().len() as u16;
        if let Some(rule) = indices.clone().find(|&it| self.output.node(it) == Node::Invalid) {
            return Err(BuilderError::Undefined(Rule(rule)));
        }
        recursion::prepare(&mut self.output)?;
        if indices.any(|start| recursion::check(&mut self.output, start).is_err()) {
            return Err(BuilderError::LeftRecursion);
        }
        self.bypass_rules();
        let lacks_state = |raw| matches!(Node::decode(raw), Node::OtherKey { next, .. } if !self.output.node(next).is_literal());
        if self.output.nodes().iter().any(lacks_state) {
            return Err(BuilderError::BadKeys);
        }
        self.output.write_front(root.0.head);
        let size = self.output.seal(None)?;
        let grammar = self.output.into_storage().get(..size).and_then(Grammar::view);
        grammar.filter(Grammar::is_sound).ok_or(BuilderError::Foreign)
    }

    /// Links calls and edges straight to the bodies of their rules.
    fn bypass_rules(&mut self) {
        for index in 0..self.output.nodes().len() as u16 {
            let mut node = self.output.node(index);
            if let Node::Call { body: link, .. }
            | Node::Byte { next: link, .. }
            | Node::OtherKey { next: link, .. } = &mut node
                && let Node::Call { body, next: RETURN } = self.output.node(*link)
            {
                *link = body;
                self.output.replace(index, node);
            }
        }
    }

    fn piece(&mut self, node: Node) -> Result<Piece, BuilderError> {
        Ok(Piece(Chain::of(self.output.place(node)?)))
    }

    fn join(&mut self, Piece(mut chain): Piece, more: Piece) -> Result<Piece, BuilderError> {
        if chain.tail == RETURN && chain != Chain::EMPTY && more.0 != Chain::EMPTY {
            chain = self.piece(Node::Call { body: chain.head, next: RETURN })?.0;
        }
        self.output.append(&mut chain, more.0);
        Ok(Piece(chain))
    }

    fn set(
        &mut self,
        members: Members,
        ranges: &mut dyn Iterator<Item = RangeInclusive<u32>>,
    ) -> Result<Piece, BuilderError> {
        let set = OpenClass::open(&mut self.output, members, false)?;
        for range in ranges {
            set.add(&mut self.output, *range.start(), *range.end())?;
        }
        Ok(Piece(Chain::of(set.close(&mut self.output)?)))
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("nodes", &self.output.nodes().len()).finish_non_exhaustive()
    }
}
