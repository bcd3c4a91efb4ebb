//! Moves sets of parses over bytes and tokens, remembering each move.

use super::arena::{Arena, BOTTOM, DEAD, Full, Parse, State, UNKNOWN};
use super::closure::Closure;
use super::limit::Limit;
use crate::grammar::keys::{self, Step};
use crate::grammar::node::{self, Node};
use crate::grammar::{Grammar, utf8};
use crate::vocabulary::{Vocabulary, group};

/// A matcher's parts, borrowed for one call, so that its code is compiled once for any storage.
pub(super) struct Automaton<'m> {
    pub grammar: &'m Grammar<'m>,
    pub vocabulary: &'m Vocabulary<'m>,
    pub arena: Arena<&'m mut [u16]>,
    pub limit: Option<&'m Limit>,
    /// The words of the storage that the limit takes.
    pub limit_words: &'m mut [u16],
}

impl<'m> Automaton<'m> {
    pub fn position(&self) -> State {
        self.arena.layout.position
    }

    /// The state before any text.
    pub fn start(&mut self) -> Result<State, Full> {
        self.expand(Parse::new(self.grammar.root, BOTTOM))
    }

    /// The state of all that one parse leads to without input. No state moves.
    #[inline]
    pub fn expand(&mut self, parse: Parse) -> Result<State, Full> {
        match self.arena.layout.expanded {
            (last, state) if last == parse && state != UNKNOWN => Ok(state),
            _ => self.work_out_expansion(parse),
        }
    }

    fn work_out_expansion(&mut self, parse: Parse) -> Result<State, Full> {
        let mut closure = self.closure();
        closure.reach(parse)?;
        let state = closure.finish()?;
        self.arena.layout.expanded = (parse, state);
        Ok(state)
    }

    pub fn is_complete(&self) -> bool {
        self.arena.parses(self.position()).any(|parse| parse == Parse::COMPLETE)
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
        self.read_on(if bytes.is_empty() { DEAD } else { self.position() }, bytes)
    }

    pub fn read_on(&mut self, mut state: State, bytes: &[u8]) -> Result<(State, usize), Full> {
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
        if self.vocabulary.is_end(token) {
            return Ok(if self.is_complete() { self.position() } else { DEAD });
        }
        let usable = !self.vocabulary.is_in(token, group::BARRED);
        let Some(bytes) = self.vocabulary.bytes(token).filter(|_| usable) else {
            return Ok(DEAD);
        };
        let (mut state, _) = self.read(bytes)?;
        if self.has_item_for(token) {
            state = self.with_room(state, |this, as_text| this.add_token_items(as_text, token))?;
        }
        self.if_it_fits(state)
    }

    /// Whether a parse stands at a token item that matches.
    pub fn has_item_for(&self, token: u32) -> bool {
        let mut parses = self.arena.parses(self.position());
        self.grammar.has_token_items
            && parses.any(|it| self.grammar.past_token(it.node, self.vocabulary, token).is_some())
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

    fn closure(&mut self) -> Closure<'_, 'm> {
        Closure::new(self.grammar, &mut self.arena)
    }

    /// The state of the parses of `state` and one more. No state moves.
    pub fn join(&mut self, state: State, parse: Parse) -> Result<State, Full> {
        let mut closure = self.closure();
        closure.reach_all(state)?;
        closure.reach(parse)?;
        closure.finish()
    }

    fn add_token_items(&mut self, as_text: State, token: u32) -> Result<State, Full> {
        let (grammar, vocabulary) = (self.grammar, self.vocabulary);
        let (position, mut closure) = (self.position(), self.closure());
        closure.reach_all(as_text)?;
        for index in 0..closure.arena.parse_count(position) {
            let parse = closure.arena.parse(position, index);
            if let Some(next) = grammar.past_token(parse.node, vocabulary, token) {
                closure.reach(Parse::new(next, parse.parent))?;
            }
        }
        closure.finish()
    }

    /// Out of line, so that the loops around [`Self::step`] stay small.
    #[inline(never)]
    fn work_out_step(&mut self, state: State, byte: u8) -> Result<State, Full> {
        let (grammar, count) = (self.grammar, self.arena.parse_count(state));
        let past = |index| past_byte(grammar, self.arena.parse(state, index), byte);
        let mut takers = (0..count).filter_map(past);
        let target = match (takers.next(), takers.next()) {
            (None, _) => {
                self.cache_refusals(state, byte);
                DEAD
            }
            // The bytes of a class all lead to one parse, whose expansion is remembered.
            (Some(only), None) => self.expand(only)?,
            (Some(_), _) => self.step_all(state, byte)?,
        };
        self.arena.set_transition(state, grammar.class_of(byte), target);
        Ok(target)
    }

    /// Out of line, so that no two closures are on the stack at once: see the `json` budget.
    #[inline(never)]
    fn step_all(&mut self, state: State, byte: u8) -> Result<State, Full> {
        let (grammar, mut closure) = (self.grammar, self.closure());
        for index in 0..closure.arena.parse_count(state) {
            let past = past_byte(grammar, closure.arena.parse(state, index), byte);
            past.map_or(Ok(()), |parse| closure.reach(parse))?;
        }
        closure.finish()
    }
}

/// What `parse` is after `byte`, if it takes it.
fn past_byte(grammar: &Grammar<'_>, parse: Parse, byte: u8) -> Option<Parse> {
    let Parse { node: mut index, mut count, parent } = parse;
    match grammar.node(index) {
        Node::Class { ranges, next } => {
            let count = utf8::advance(node::ranges_of(grammar.nodes, index, ranges), count, byte)?;
            return Some(Parse { node: if count == 0 { next } else { index }, count, parent });
        }
        Node::OtherKey { start, length, next } => {
            match keys::advance(grammar.text(start, length.into()), count, byte) {
                Step::Within(count) => return Some(Parse { count, ..parse }),
                Step::IsAKey => return None,
                Step::IsNoKey => (index, count) = (next, 0),
            }
        }
        _ => {}
    }
    let (node, count) = grammar.past_literal(&mut index, count, byte)?;
    Some(Parse { node, count, parent })
}
