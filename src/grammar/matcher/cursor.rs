//! Tries tokens without moving the position.
//!
//! Inside a literal or a trie, each byte leads to a place that is seldom met again. Making a state
//! for it would cost more than it saves and crowd the cache, so a lone parse reads the grammar itself.

use super::arena::{DEAD, Full, Parse, State, UNKNOWN};
use super::automaton::Automaton;
use crate::grammar::node::{Node, RETURN};
use crate::vocabulary::group;

/// Where some bytes have led.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    kind: Kind,
    parse: Parse,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A set of parses, whose state is the parse's `parent`.
    Set,
    /// The only parse, which has not been looked at.
    Lone,
    /// The only parse, at a literal or `RETURN`, after a word that may also end here.
    WordEnd,
}

impl Cursor {
    pub const fn of(state: State) -> Self {
        Self { kind: Kind::Set, parse: Parse::new(RETURN, state) }
    }

    pub const fn lone(parse: Parse) -> Self {
        Self { kind: Kind::Lone, parse }
    }

    /// The state or else the only parse, of a cursor that a byte has just led to.
    pub fn place(self) -> Result<State, Parse> {
        if self.kind == Kind::Set { Ok(self.parse.parent) } else { Err(self.parse) }
    }
}

impl Automaton<'_> {
    /// Whether `token` may come next. States may move.
    pub fn allows(&mut self, token: u32) -> Result<bool, Full> {
        let Some(bytes) = self.vocabulary.bytes(token) else {
            return Ok(false);
        };
        if self.vocabulary.is_end(token) {
            return Ok(self.is_complete());
        }
        let as_text = match self.follow(bytes, 0, &mut [Cursor::of(self.position())]) {
            Ok((taken, cursor)) if taken == bytes.len().max(1) => self.fits(cursor),
            outcome => outcome.map(|_| false),
        };
        match as_text {
            Ok(true) => Ok(!self.vocabulary.is_in(token, group::BARRED)),
            Ok(false) if !self.has_item_for(token) => Ok(false),
            _ => Ok(self.after_token(token)? != DEAD),
        }
    }

    /// How many of `bytes` can be taken, going on from `path[taken]`, and where they lead if that
    /// is all of them. No state moves.
    ///
    /// A cursor in the path forgets the bytes below the last that it was tried with, so texts that
    /// share a path must ascend.
    // Inlining this and `past_literal` saves a seventh of the instructions of a walk through a trie.
    #[inline(always)]
    pub fn follow(
        &mut self,
        bytes: &[u8],
        mut taken: usize,
        path: &mut [Cursor],
    ) -> Result<(usize, Cursor), Full> {
        let mut cursor = path.get(taken).copied().ok_or(Full)?;
        while let Some(&byte) = bytes.get(taken) {
            cursor = match cursor.kind {
                Kind::Set => {
                    match self.arena.transition(cursor.parse.parent, self.grammar.class_of(byte)) {
                        DEAD => break,
                        UNKNOWN => match self.past_uncached(cursor.parse.parent, byte)? {
                            past if past.place() == Ok(DEAD) => break,
                            past => past,
                        },
                        state => Cursor::of(state),
                    }
                }
                Kind::Lone
                    if cursor.parse.count == 0 && !self.grammar.is_literal(cursor.parse.node) =>
                {
                    cursor = self.look_at(cursor.parse)?;
                    if cursor.place() == Ok(DEAD) {
                        break;
                    }
                    continue;
                }
                kind => {
                    let past =
                        self.grammar.past_literal(&mut cursor.parse.node, cursor.parse.count, byte);
                    let past = past.map(|(node, count)| Parse { node, count, ..cursor.parse });
                    if let Some(place) = path.get_mut(taken) {
                        *place = cursor;
                    }
                    match past {
                        _ if kind == Kind::WordEnd => {
                            match self.past_word(cursor.parse.parent, past, byte)? {
                                past if past.place() == Ok(DEAD) => break,
                                past => past,
                            }
                        }
                        Some(past) => Cursor::lone(past),
                        None => break,
                    }
                }
            };
            taken += 1;
            if let Some(place) = path.get_mut(taken) {
                *place = cursor;
            }
        }
        Ok((taken, cursor))
    }

    #[cold]
    fn past_uncached(&mut self, state: State, byte: u8) -> Result<Cursor, Full> {
        let Parse { mut node, count, parent } = self.arena.parse(state, 0);
        if self.arena.parse_count(state) == 1
            && let Some((node, count)) = self.grammar.past_literal(&mut node, count, byte)
            && self.grammar.is_literal(node)
        {
            return Ok(Cursor::lone(Parse { node, count, parent }));
        }
        self.step(state, byte).map(Cursor::of)
    }

    /// The cursor for a lone parse that is not at a literal.
    #[inline]
    fn look_at(&mut self, parse: Parse) -> Result<Cursor, Full> {
        let node = match self.grammar.node(parse.node) {
            _ if parse.node == RETURN => RETURN,
            Node::Fork { body: RETURN, next: longer }
            | Node::Fork { body: longer, next: RETURN }
                if self.grammar.is_literal(longer) =>
            {
                longer
            }
            _ => return self.expand(parse).map(Cursor::of),
        };
        Ok(Cursor { kind: Kind::WordEnd, parse: Parse { node, ..parse } })
    }

    /// `byte` starts what follows a word, or it has led to a `longer` word, or both.
    #[inline]
    fn past_word(&mut self, parent: u16, longer: Option<Parse>, byte: u8) -> Result<Cursor, Full> {
        let after_word = self.expand(Parse::new(RETURN, parent))?;
        Ok(match (self.step(after_word, byte)?, longer) {
            (state, None) => Cursor::of(state),
            (DEAD, Some(longer)) => Cursor::lone(longer),
            (state, Some(longer)) => Cursor::of(self.join(state, longer)?),
        })
    }
}
