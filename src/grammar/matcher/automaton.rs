//! Moves sets of parses over bytes and tokens, remembering each move.

use super::arena::{Arena, BOTTOM, DEAD, Full, Parse, State, UNKNOWN};
use crate::grammar::node::{self, Node, RETURN, UNBOUNDED};
use crate::grammar::{Grammar, utf8};
use crate::vocabulary::{Vocabulary, group};

/// A matcher's parts, borrowed for one call, so that its code is compiled once for any storage.
pub(super) struct Automaton<'m> {
    pub grammar: &'m Grammar<'m>,
    pub vocabulary: &'m Vocabulary<'m>,
    pub arena: Arena<&'m mut [u16]>,
}

impl Automaton<'_> {
    pub fn position(&self) -> State {
        self.arena.layout.position
    }

    /// The state before any text.
    pub fn start(&mut self) -> Result<State, Full> {
        self.arena.start_draft();
        self.reach(self.grammar.root, BOTTOM)?;
        self.close()
    }

    /// The state after `byte`. No state moves, so addresses stay good.
    #[inline]
    pub fn step(&mut self, state: State, byte: u8) -> Result<State, Full> {
        match self.arena.transition(state, self.grammar.class_of(byte)) {
            UNKNOWN => self.work_out_step(state, byte),
            known => Ok(known),
        }
    }

    /// The state after `bytes` from the position, and how many of them were taken. States may move.
    pub fn read(&mut self, bytes: &[u8]) -> Result<(State, usize), Full> {
        let mut state = if bytes.is_empty() { DEAD } else { self.position() };
        for (taken, &byte) in bytes.iter().enumerate() {
            state = self.with_room(state, |this, state| this.step(state, byte))?;
            if state == DEAD {
                return Ok((DEAD, taken));
            }
        }
        Ok((state, bytes.len()))
    }

    /// The state after `token`, which is `DEAD` if the token is forbidden. States may move.
    pub fn after_token(&mut self, token: u32) -> Result<State, Full> {
        let position = self.position();
        if self.vocabulary.is_end(token) {
            let is_complete = self.arena.parses(position).any(|parse| parse == Parse::COMPLETE);
            return Ok(if is_complete { position } else { DEAD });
        }
        let usable = !self.vocabulary.is_in(token, group::BARRED);
        let Some(bytes) = self.vocabulary.bytes(token).filter(|_| usable) else {
            return Ok(DEAD);
        };
        let has_item = self.arena.parses(position).any(|it| self.past_item(it, token).is_some());
        let (as_text, _) = self.read(bytes)?;
        if !has_item {
            return Ok(as_text);
        }
        self.with_room(as_text, |this, as_text| this.add_token_items(as_text, token))
    }

    /// Runs `work` on `state`, and again after dropping the cache if there was no room.
    #[inline]
    pub fn with_room<T>(
        &mut self,
        mut state: State,
        work: impl Fn(&mut Self, State) -> Result<T, Full>,
    ) -> Result<T, Full> {
        let mut collected = false;
        loop {
            match work(self, state) {
                Err(Full) if !collected => (state, collected) = (self.arena.collect(state), true),
                outcome => return outcome,
            }
        }
    }

    /// The node after `parse`, if it stands at a token item that matches.
    fn past_item(&self, parse: Parse, token: u32) -> Option<u16> {
        match self.grammar.node(parse.node) {
            Node::Token { id, negated, next } if (id == token) != negated => Some(next),
            _ => None,
        }
    }

    fn add_token_items(&mut self, as_text: State, token: u32) -> Result<State, Full> {
        self.arena.start_draft();
        for index in 0..self.arena.parse_count(as_text) {
            self.arena.draft(self.arena.parse(as_text, index))?;
        }
        for index in 0..self.arena.parse_count(self.position()) {
            let parse = self.arena.parse(self.position(), index);
            if let Some(next) = self.past_item(parse, token) {
                self.reach(next, parse.parent)?;
            }
        }
        self.close()
    }

    #[inline(never)]
    fn work_out_step(&mut self, state: State, byte: u8) -> Result<State, Full> {
        self.arena.start_draft();
        for index in 0..self.arena.parse_count(state) {
            let parse = self.arena.parse(state, index);
            match self.grammar.node(parse.node) {
                Node::Byte { byte: wanted, next } if wanted == byte => {
                    self.reach(next, parse.parent)?;
                }
                Node::Class { ranges, next } => {
                    let ranges = node::ranges_of(self.grammar.nodes, parse.node, ranges);
                    match utf8::advance(ranges, parse.count, byte) {
                        Some(0) => self.reach(next, parse.parent)?,
                        Some(count) => self.arena.draft(Parse { count, ..parse })?,
                        None => {}
                    }
                }
                _ => {}
            }
        }
        let target = self.close()?;
        self.arena.set_transition(state, self.grammar.class_of(byte), target);
        Ok(target)
    }

    /// Drafts the parse at `node`, or the one that `parent` resumes if the sequence is over.
    fn reach(&mut self, node: u16, parent: u16) -> Result<(), Full> {
        let returns = node == RETURN && parent != BOTTOM;
        self.arena.draft(if returns { self.arena.frame(parent) } else { Parse::new(node, parent) })
    }

    /// Enters `body`. With nothing to resume it takes no frame, so right recursion takes no depth.
    fn call(&mut self, body: u16, then: Parse) -> Result<(), Full> {
        let parent =
            if then.node == RETURN { then.parent } else { self.arena.intern_frame(then)? };
        self.reach(body, parent)
    }

    /// Expands the draft until every parse waits for input or is complete. The draft is its own
    /// work list and holds no parse twice, so this ends even on a cycle.
    fn close(&mut self) -> Result<State, Full> {
        let mut index = 0;
        while let Some(parse) = self.arena.drafted(index) {
            index += 1;
            let Parse { count, parent, .. } = parse;
            match self.grammar.node(parse.node) {
                Node::Fork { body, next } => {
                    self.reach(body, parent)?;
                    self.reach(next, parent)?;
                }
                Node::Call { body, next } => self.call(body, Parse::new(next, parent))?,
                Node::Repeat { min, max, body, next } => {
                    // Past the minimum, one round fewer can do all that this can. That also stops
                    // an operand that can be empty from counting up to the maximum.
                    if count > min && self.arena.is_drafted(Parse { count: count - 1, ..parse }) {
                        continue;
                    }
                    let then = match max {
                        UNBOUNDED => Parse { count: min.min(count + 1), ..parse },
                        _ if count + 1 < max => Parse { count: count + 1, ..parse },
                        _ => Parse::new(next, parent),
                    };
                    self.call(body, then)?;
                    if count >= min {
                        self.reach(next, parent)?;
                    }
                }
                _ => {}
            }
        }
        let grammar = self.grammar;
        Ok(self.arena.intern_draft(|parse| grammar.node(parse.node).waits()))
    }
}
