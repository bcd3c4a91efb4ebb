//! Sees from a single parse that every plain text is allowed, as it is inside most strings.
//!
//! Trying the texts would tell too, but slowly where each leads to a state of its own: under a count
//! of characters, or beside a list of keys.

use super::arena::{BOTTOM, Parse};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::grammar::node::{self, Node, RETURN};
use crate::vocabulary::group::{LONGEST_SHAPED, PLAIN, PLAIN_CODES};

/// How many forks and calls may lie between a repetition and its class.
const DEEPEST: u8 = 5;

impl Automaton<'_> {
    /// `false` says nothing. States may move.
    pub fn surely_allows_plain_text(&mut self) -> bool {
        (0..self.arena.parse_count(self.position())).any(|index| {
            let parse = self.arena.parse(self.position(), index);
            match self.grammar.node(parse.node) {
                Node::Class { ranges, next: RETURN } if parse.count == 0 => {
                    let ranges = node::ranges_of(self.grammar.nodes, parse.node, ranges);
                    let holds = |&(first, last): &(u32, u32)| {
                        node::range_from(ranges, first)
                            .is_some_and(|it| it.0 <= first && last <= it.1)
                    };
                    PLAIN_CODES.iter().all(holds) && self.goes_round(parse)
                }
                // No plain text closes a key, so each stays among the keys or leaves them.
                Node::OtherKey { next, .. } => {
                    matches!(self.fits(Cursor::lone(parse)), Ok(true))
                        && self.expand(Parse::new(next, parse.parent)).is_ok_and(|state| {
                            self.allowed_length(state, PLAIN) == Some(LONGEST_SHAPED)
                        })
                }
                _ => false,
            }
        })
    }

    /// Whether the class of `parse` comes again and again, for as long as a token with a shape is.
    fn goes_round(&mut self, parse: Parse) -> bool {
        let frame = self.arena.members(parse.parent).next().unwrap_or(BOTTOM);
        let then = self.arena.frame(frame);
        let Node::Repeat { max, body, .. } = self.grammar.node(then.node) else { return false };
        // More rounds leave no more to be finished, so the first is the test for the limit.
        frame != BOTTOM
            && max.is_none_or(|max| u32::from(then.count) + LONGEST_SHAPED <= max.into())
            && self.offers(body, parse.node, DEEPEST)
            && matches!(self.fits(Cursor::lone(then)), Ok(true))
    }

    /// Whether `class` alone is a way through the sequence at `index`.
    fn offers(&self, index: u16, class: u16, depth: u8) -> bool {
        let offers = |index| depth > 0 && self.offers(index, class, depth - 1);
        match self.grammar.node(index) {
            Node::Fork { body, next } => offers(body) || offers(next),
            Node::Call { body, next: RETURN }
            | Node::Repeat { min: ..=1, body, next: RETURN, .. } => offers(body),
            _ => index == class,
        }
    }
}
