//! The tokens that spell the shortest text from a place to the end of its sequence.
//!
//! Each is the longest that fits. It may run into a body and out again, but never past the end of
//! the sequence that it starts in, so that the count does not depend on the stack.

use super::bytes::{Costs, NEVER, Place};
use crate::grammar::node::{Node, RETURN};

/// The most bytes of a token that is counted on, and the most bodies that it may stand in.
const LONGEST_TOKEN: usize = 24;
const DEEPEST: usize = 6;

/// The node whose count must be known first.
struct Needs(u16);

/// A way along the shortest text, and the bodies that it has entered.
#[derive(Clone, Copy)]
struct Trail {
    top: Place,
    below: [Place; DEEPEST],
    depth: usize,
}

impl Trail {
    fn enter(&mut self, body: u16, then: Place) -> Option<Place> {
        if then.node != RETURN {
            *self.below.get_mut(self.depth)? = then;
            self.depth += 1;
        }
        Some(Place::at(body))
    }
}

impl Costs<'_> {
    pub fn tokens_from(&mut self, place: Place) -> u16 {
        loop {
            match self.try_place(place) {
                Ok(count) => return count,
                Err(Needs(node)) => self.count_tokens(node),
            }
        }
    }

    /// Counts for `start` and all that it needs. In place of a stack, a node that waits holds the one
    /// that needed it, plus 1. None needs itself: a way on is shorter, or is left recursion.
    fn count_tokens(&mut self, start: u16) {
        let mut at = start;
        self.set(start, [self.bytes(start), NEVER]);
        // Only a forged table, whose links to follow back are then wrong, could take more turns.
        for _ in 0..2 * self.counts.len() {
            match self.try_node(at) {
                Err(Needs(node)) => {
                    self.set(node, [self.bytes(node), at + 1]);
                    at = node;
                }
                Ok(count) => {
                    let [bytes, link] = self.get(at);
                    self.set(at, [bytes, count.max(1)]);
                    if at == start {
                        return;
                    }
                    at = link.wrapping_sub(1);
                }
            }
        }
    }

    fn known(&self, node: u16) -> Result<u16, Needs> {
        match self.get(node) {
            [bytes @ (0 | NEVER), _] => Ok(bytes),
            [_, 0] => Err(Needs(node)),
            [_, tokens] => Ok(tokens),
        }
    }

    fn try_node(&self, index: u16) -> Result<u16, Needs> {
        match self.grammar.node(index) {
            Node::Fork { body, next } => self.known(self.shorter(body, next)),
            Node::Call { body, next } => Ok(self.known(body)?.saturating_add(self.known(next)?)),
            Node::Repeat { .. } => self.try_place(Place::at(index)),
            node if node.is_token_item() => {
                Ok(self.known(self.grammar.next(index))?.saturating_add(1))
            }
            _ => self.try_text(Place::at(index)),
        }
    }

    fn try_place(&self, place: Place) -> Result<u16, Needs> {
        if self.is_inside_an_item(place) { self.try_text(place) } else { self.try_between(place) }
    }

    fn is_inside_an_item(&self, Place { node, count }: Place) -> bool {
        count > 0 && matches!(self.grammar.node(node), Node::Text { .. } | Node::Class { .. })
    }

    fn try_between(&self, Place { node, count }: Place) -> Result<u16, Needs> {
        match self.grammar.node(node) {
            Node::Repeat { min, body, next, .. } if count < min => {
                let rounds = self.known(body)?.saturating_mul(min - count);
                Ok(rounds.saturating_add(self.known(next)?))
            }
            Node::Repeat { next, .. } => self.known(next),
            _ => self.known(node),
        }
    }

    /// Takes tokens until one ends between two items.
    fn try_text(&self, mut place: Place) -> Result<u16, Needs> {
        let mut count = if self.bytes_from(place) == NEVER { NEVER } else { 0 };
        while count != NEVER {
            let Some(Trail { top, below, depth }) = self.past_longest_token(place) else { break };
            count += 1;
            for &frame in below.iter().take(depth) {
                count = count.saturating_add(self.try_between(frame)?);
            }
            if !self.is_inside_an_item(top) {
                return Ok(count.saturating_add(self.try_between(top)?));
            }
            place = top;
        }
        Ok(NEVER)
    }

    fn past_longest_token(&self, top: Place) -> Option<Trail> {
        let mut trail = Trail { top, below: [top; DEEPEST], depth: 0 };
        let (mut text, mut past) = ([0; LONGEST_TOKEN], None);
        for length in 1..LONGEST_TOKEN + 1 {
            let (Some(byte), Some(prefix)) = (self.follow(&mut trail), text.get_mut(..length))
            else {
                break;
            };
            *prefix.last_mut()? = byte;
            match self.vocabulary.begins(prefix) {
                Some(true) => past = Some(trail),
                None if past.is_some() => break,
                _ => {}
            }
        }
        past
    }

    fn shorter(&self, first: u16, second: u16) -> u16 {
        if self.bytes(first) <= self.bytes(second) { first } else { second }
    }

    /// Moves past the next byte of the shortest text, if a token can go on to it.
    fn follow(&self, trail: &mut Trail) -> Option<u8> {
        for _ in 0..self.counts.len() + DEEPEST + 1 {
            let Place { node: index, count } = trail.top;
            trail.top = match self.grammar.node(index) {
                _ if index == RETURN => {
                    trail.depth = trail.depth.checked_sub(1)?;
                    *trail.below.get(trail.depth)?
                }
                Node::Fork { body, next } => Place::at(self.shorter(body, next)),
                Node::Call { body, next } if self.bytes(body) > 0 => {
                    trail.enter(body, Place::at(next))?
                }
                Node::Repeat { min, body, .. } if count < min => {
                    trail.enter(body, Place { node: index, count: count + 1 })?
                }
                Node::Call { next, .. } | Node::Repeat { next, .. } => Place::at(next),
                Node::Byte { otherwise, .. } | Node::Text { otherwise, .. }
                    if count == 0
                        && otherwise != RETURN
                        && self.bytes(otherwise) == self.bytes(index) =>
                {
                    Place::at(otherwise)
                }
                Node::Text { start, length, next, .. } => {
                    let is_last = count + 1 >= length.into();
                    let inside = Place { node: index, count: count + 1 };
                    trail.top = if is_last { Place::at(next) } else { inside };
                    return self
                        .grammar
                        .text(start, length.into())
                        .get(usize::from(count))
                        .copied();
                }
                Node::OtherKey { .. } => {
                    let (byte, past) = self.way_out(index)?;
                    trail.top = past;
                    return Some(byte);
                }
                Node::Byte { next, .. } | Node::Class { next, .. } => {
                    let (_, byte, count) = self.lightest_byte(trail.top)?;
                    trail.top = Place { node: if count == 0 { next } else { index }, count };
                    return Some(byte);
                }
                _ => return None,
            };
        }
        None
    }
}
