//! Sees from a single parse how much plain text is allowed, as it is inside most strings.
//!
//! Trying the texts would tell too, but slowly where each leads to a state of its own: under a count
//! of characters, or beside a list of keys.

use super::arena::{BOTTOM, Full, Parse, State, UNCOUNTED};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::grammar::node::{self, Node, RETURN};
use crate::vocabulary::group::{LONGEST_SHAPED, PLAIN, PLAIN_CODES};

/// How many forks and calls may lie between a repetition and its class.
const DEEPEST: u8 = 5;
/// With fewer rounds left than this, too many tokens are longer for a stand-in to pay.
const FEWEST_ROUNDS: u16 = 4;

impl Automaton<'_> {
    /// As [`Self::allowed_length`] for plain text, from the position. States may move.
    pub fn allowed_plain_length(&mut self) -> Option<u32> {
        let by_one_parse = (0..self.arena.parse_count(self.position())).find_map(|index| {
            let parse = self.arena.parse(self.position(), index);
            match self.grammar.node(parse.node) {
                Node::Class { ranges, next: RETURN } if parse.count == 0 => {
                    let ranges = node::ranges_of(self.grammar.nodes, parse.node, ranges);
                    let holds = |&(first, last): &(u32, u32)| {
                        node::range_from(ranges, first)
                            .is_some_and(|it| it.0 <= first && last <= it.1)
                    };
                    PLAIN_CODES.iter().all(holds).then(|| self.rounds_of(parse))?
                }
                // No plain text closes a key, so each stays among the keys or leaves them.
                Node::OtherKey { next, .. }
                    if matches!(self.fits(Cursor::lone(parse)), Ok(true)) =>
                {
                    let state = self.expand(Parse::new(next, parse.parent)).ok()?;
                    self.allowed_length(state, PLAIN).filter(|&length| length == LONGEST_SHAPED)
                }
                _ => None,
            }
        });
        by_one_parse.or_else(|| self.allowed_length(self.position(), PLAIN))
    }

    /// How often the class of `parse` can come in a row, if no plain text can be longer.
    fn rounds_of(&mut self, parse: Parse) -> Option<u32> {
        let frame = self.arena.members(parse.parent).next().filter(|&frame| frame != BOTTOM)?;
        let then = self.arena.frame(frame);
        let Node::Repeat { max, body, next, .. } = self.grammar.node(then.node) else {
            return None;
        };
        // More rounds leave no more to be finished, so the first is the test for the limit.
        if !self.offers(body, parse.node, DEEPEST) || !self.fits(Cursor::lone(then)).ok()? {
            return None;
        }
        let rounds = max.map(|max| u32::from(max.saturating_sub(then.count)) + 1);
        let Some(rounds @ ..LONGEST_SHAPED) = rounds else { return Some(LONGEST_SHAPED) };

        // Nothing else may take plain text: now, in a later round, or after the last.
        let later = self.expand(Parse::new(body, frame)).ok()?;
        let after = self.expand(Parse::new(next, then.parent)).ok()?;
        let mut parses =
            [self.position(), later, after].into_iter().flat_map(|it| self.arena.parses(it));
        let is_alone = parses.all(|other| other == parse || self.is_at_a_quote_or_escape(other));
        (is_alone && frame == parse.parent).then_some(rounds)
    }

    fn is_at_a_quote_or_escape(&self, parse: Parse) -> bool {
        match self.grammar.node(parse.node) {
            Node::Byte { low: low @ (b'"' | b'\\'), high, otherwise: RETURN, .. } => low == high,
            Node::Text { start, otherwise: RETURN, .. } => {
                matches!(self.grammar.text(start + u32::from(parse.count), 1), b"\"" | b"\\")
            }
            _ => false,
        }
    }

    /// Whether `class` alone is a way through the sequence at `index`.
    fn offers(&self, index: u16, class: u16, depth: u8) -> bool {
        let offers = |index| depth > 0 && self.offers(index, class, depth - 1);
        match self.grammar.node(index) {
            Node::Fork { body, next } => offers(body) || offers(next),
            Node::Call { body, next: RETURN }
            | Node::Repeat { min: ..=1, max: Some(1), body, next: RETURN } => offers(body),
            _ => index == class,
        }
    }

    /// The position without the upper count of the repetition that it is in, and the bytes for which
    /// that makes no difference. It refuses nothing that the position allows, and stays the same
    /// from token to token, so its transitions are cached. No state moves.
    pub fn stand_in(&mut self) -> Option<(State, usize)> {
        let position = self.position();
        let (frame, rounds) =
            self.arena.parses(position).find_map(|Parse { parent, .. }| {
                let Parse { node, count, .. } = self.arena.frame(parent);
                let Node::Repeat { min, max: Some(max), .. } = self.grammar.node(node) else {
                    return None;
                };
                let rounds = max.checked_sub(count).filter(|&it| it >= FEWEST_ROUNDS)?;
                (parent != BOTTOM && count >= min).then_some((parent, rounds))
            })?;
        Some((self.without_count(position, frame).ok()?, rounds.into()))
    }

    fn without_count(&mut self, state: State, frame: u16) -> Result<State, Full> {
        self.arena.truncate_draft(0);
        let uncounted =
            self.arena.intern_frame(Parse { count: UNCOUNTED, ..self.arena.frame(frame) })?;
        for index in 0..self.arena.parse_count(state) {
            let parse = self.arena.parse(state, index);
            let parent = if parse.parent == frame { uncounted } else { parse.parent };
            self.arena.push_draft(Parse { parent, ..parse })?;
        }
        self.arena.intern_draft()
    }
}
