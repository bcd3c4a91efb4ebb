//! Free text that ends at a trigger, as an automaton that searches for all the triggers at once.

use super::builder::{Builder, BuilderError, Piece, Rule};
use super::output::Chain;
use crate::grammar::Grammar;
use crate::grammar::compiled::{NODES_AT, TRAILER};
use crate::grammar::node::{NODE_SIZE, Node, RETURN};
use crate::vocabulary::Vocabulary;

/// What ends [free text](Builder::free_text) and starts a grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trigger<'t> {
    /// Empty for a special token that is given by its id.
    text: &'t [u8],
    special: Option<u32>,
}

impl<'t> Trigger<'t> {
    /// The most bytes in the triggers of one free text. A special token counts as one.
    pub const MAX_BYTES: usize = 512;

    /// This text, however tokens spell it, or a special token that has it as its name.
    pub const fn text(text: &'t str) -> Self {
        Self { text: text.as_bytes(), special: None }
    }

    /// A token. One that has bytes stands for them, so no other spelling gets past the grammar.
    ///
    /// `None` if the vocabulary lacks the token, or it is an end token.
    pub fn token(token: u32, vocabulary: Vocabulary<'t>) -> Option<Self> {
        let text = vocabulary.bytes(token).filter(|_| vocabulary.can_be_item(token))?;
        Some(Self { text, special: text.is_empty().then_some(token) })
    }

    /// Whether this fires wherever `other` would, and no later.
    fn hides(self, other: Self) -> bool {
        let ends_early = |end| other.text.get(..end).is_some_and(|it| it.ends_with(self.text));
        self == other || (self.special.is_none() && (0..other.text.len()).any(ends_early))
    }
}

/// The triggers of one free text, each with the rule that follows it.
#[derive(Clone, Copy)]
struct Exits<'e, 't> {
    count: usize,
    get: &'e dyn Fn(usize) -> Option<(Trigger<'t>, Rule)>,
}

impl<'t> Exits<'_, 't> {
    fn iter(self) -> impl Iterator<Item = (Trigger<'t>, Rule)> {
        (0..self.count).filter_map(self.get)
    }

    fn are_sound(self) -> bool {
        let triggers = || self.iter().map(|(trigger, _)| trigger);
        let size = triggers().fold(0, |sum, it| it.text.len().max(1).saturating_add(sum));
        size <= Trigger::MAX_BYTES
            && triggers().all(|trigger| {
                trigger != Trigger::text("")
                    && triggers().filter(|other| other.hides(trigger)).count() == 1
            })
    }

    /// The starts of triggers that the text can end in. Each is a state, the empty one first.
    fn starts(self) -> impl Iterator<Item = &'t [u8]> {
        let of = |text: &'t [u8]| (1..text.len()).filter_map(move |end| text.get(..end));
        [&[][..]].into_iter().chain(self.iter().flat_map(move |(trigger, _)| of(trigger.text)))
    }

    /// The longest trigger that `byte` completes after `start`, or else the longest start.
    fn after(self, start: &[u8], byte: u8, first_state: Rule) -> Rule {
        let is_met = |text: &[u8]| {
            text.split_last().is_some_and(|(&last, rest)| last == byte && start.ends_with(rest))
        };
        let fired = self.iter().map(|(trigger, rule)| (trigger.text, rule));
        let begun = self.starts().zip((first_state.0..RETURN).map(Rule));
        let longer = |best: Option<(&'t [u8], Rule)>, (text, rule): (&'t [u8], Rule)| {
            let is_better = is_met(text) && best.is_none_or(|best| best.0.len() < text.len());
            if is_better { Some((text, rule)) } else { best }
        };
        fired.fold(None, longer).or_else(|| begun.fold(None, longer)).map_or(first_state, |it| it.1)
    }
}

impl Builder<'_> {
    /// Any bytes and special tokens up to and including the first trigger, and then its rule. If the
    /// text `may_end`, it also matches without any trigger.
    ///
    /// A trigger can end inside a token, which is then allowed only if its tail fits the rule. Of two
    /// that end together, the longer fires. For more free text afterwards, end the rule with a call.
    ///
    /// # Errors
    /// As [`Self::new`], and [`BuilderError::BadTriggers`].
    pub fn free_text(
        &mut self,
        exits: &[(Trigger<'_>, Rule)],
        may_end: bool,
    ) -> Result<Piece, BuilderError> {
        let exits = Exits { count: exits.len(), get: &|index| exits.get(index).copied() };
        let start = self.searcher(exits, may_end)?;
        self.call(start)
    }

    /// This text, or a special token that has it as its name. Models differ in which their tags are.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn tag(&mut self, text: &str) -> Result<Piece, BuilderError> {
        if text.is_empty() {
            return Ok(Piece::EMPTY);
        }
        let special = self.specials(&mut [Trigger::text(text)].into_iter(), false, RETURN)?;
        let ways = [self.text(text)?, Piece(Chain::of(special))];
        self.choice(ways)
    }

    /// Returns the first state.
    fn searcher(&mut self, exits: Exits<'_, '_>, may_end: bool) -> Result<Rule, BuilderError> {
        if !exits.are_sound() {
            return Err(BuilderError::BadTriggers);
        }
        let first_state = Rule(self.output.nodes().len() as u16);
        exits.starts().try_for_each(|_| self.rule().map(drop))?;

        // What is no byte acts alike in every state.
        let mut others = self.specials(&mut exits.iter().map(|it| it.0), true, first_state.0)?;
        for (trigger, Rule(rule)) in exits.iter() {
            let body = self.specials(&mut [trigger].into_iter(), false, rule)?;
            others = self.output.push(Node::Fork { body, next: others })?;
        }
        if may_end {
            others = self.output.push(Node::Fork { body: RETURN, next: others })?;
        }
        for (start, state) in exits.starts().zip(first_state.0..RETURN) {
            let (mut otherwise, mut high) = (RETURN, u8::MAX);
            let mut target = exits.after(start, high, first_state);
            for low in (0..=u8::MAX).rev() {
                let below = low.checked_sub(1).map(|byte| exits.after(start, byte, first_state));
                if below != Some(target) {
                    otherwise =
                        self.output.push(Node::Byte { low, high, otherwise, next: target.0 })?;
                    (high, target) = (low.wrapping_sub(1), below.unwrap_or(target));
                }
            }
            self.output.replace(state, Node::Fork { body: otherwise, next: others });
        }
        Ok(first_state)
    }

    /// The special tokens that fire these triggers or, if `negated`, all other special tokens.
    fn specials(
        &mut self,
        triggers: &mut dyn Iterator<Item = Trigger<'_>>,
        negated: bool,
        next: u16,
    ) -> Result<u16, BuilderError> {
        let (index, mut entries) = (self.output.push(Node::Invalid)?, 0);
        for Trigger { text, special } in triggers {
            let start = self.output.push_text(text)?;
            self.output
                .push(Node::Range { low: special.unwrap_or(start), high: text.len() as u32 })?;
            entries += 1;
        }
        self.output.replace(index, Node::Special { entries, negated, next });
        Ok(index)
    }
}

impl Grammar<'_> {
    /// Free text until one of the triggers, then this grammar, then free text again, any number of
    /// times. The grammar matches what follows the trigger. [`Builder::free_text`] has the rules.
    ///
    /// # Errors
    /// As [`Builder::free_text`].
    pub fn triggered<'s>(
        &self,
        triggers: &[Trigger<'_>],
        storage: &'s mut [u8],
    ) -> Result<Grammar<'s>, BuilderError> {
        let mut builder = Builder::new(storage)?;
        let rule = builder.rule()?;
        let get = &|index| triggers.get(index).map(|&trigger| (trigger, rule));
        let free = builder.searcher(Exits { count: triggers.len(), get }, true)?;
        let parts = [builder.grammar(*self)?, builder.call(free)?];
        let body = builder.sequence(parts)?;
        builder.define(rule, body)?;
        let root = builder.call(free)?;
        builder.finish(root)
    }

    /// Storage that is enough for [`triggered`](Self::triggered). The table needs less.
    pub fn triggered_storage_bound(&self, triggers: &[Trigger<'_>]) -> usize {
        let sizes = triggers.iter().map(|trigger| trigger.text.len().max(1));
        let bytes = sizes.fold(0, usize::saturating_add).min(Trigger::MAX_BYTES);
        // Each byte of a trigger can split a range of a state in three.
        let states = (bytes + 1) * (1 + (2 * bytes + 1).min(256));
        let nodes = self.nodes.len() + states + 4 * triggers.len().min(bytes) + 8;
        NODES_AT + (NODE_SIZE + 4) * nodes + self.text.len() + 2 * bytes + TRAILER
    }
}
