//! Works out a state: all that some parses lead to without input.
//!
//! As in an Earley chart, a body is entered once however many parses call it. Its callers are not
//! all known until the end, so meanwhile the parses inside have as their `parent` the draft's address
//! of the first caller. Then the callers of each body become one frame, or one union of frames, and
//! parses with the same top become one parse. So a state never has more parses than the grammar has
//! places, and a byte adds at most a frame for each caller.

use super::arena::{Arena, BOTTOM, DEAD, Full, Parse, State, UNCOUNTED};
use crate::grammar::Grammar;
use crate::grammar::node::{Node, RETURN};

/// The `count` of a body's first call, once the body has been seen to match the empty text.
const RETURNED: u16 = 1;

/// A caller whose body has been given its frame, which is the `parent`.
const fn settled(frame: u16) -> Parse {
    Parse { node: RETURN, count: 1, parent: frame }
}

/// A set of nodes that may hold more than were put in. It spares most searches of the draft.
#[derive(Default)]
struct Filter([u32; 8]);

#[expect(clippy::indexing_slicing, reason = "the index is taken modulo the length")]
impl Filter {
    fn insert(&mut self, node: u16) {
        self.0[usize::from(node / 32 % 8)] |= 1 << (node % 32);
    }

    fn may_hold(&self, node: u16) -> bool {
        self.0[usize::from(node / 32 % 8)] >> (node % 32) & 1 == 1
    }
}

pub(super) struct Closure<'c, 'w> {
    grammar: &'c Grammar<'c>,
    pub arena: &'c mut Arena<&'w mut [u16]>,
    drafted: Filter,
    /// The bodies that have more than one caller.
    shared: Filter,
}

impl<'c, 'w> Closure<'c, 'w> {
    pub fn new(grammar: &'c Grammar<'c>, arena: &'c mut Arena<&'w mut [u16]>) -> Self {
        arena.truncate_draft(0);
        let (drafted, shared) = Default::default();
        Self { grammar, arena, drafted, shared }
    }

    /// Drafts `parse`, or the one that it resumes if its sequence is over.
    pub fn reach(&mut self, mut parse: Parse) -> Result<(), Full> {
        let Parse { node, parent, .. } = parse;
        if node == RETURN && parent != BOTTOM && self.arena.drafted_at(parent).is_none() {
            let resumed = self.arena.frame(parent);
            parse = if resumed.node == RETURN { parse } else { resumed };
        }
        if self.drafted.may_hold(parse.node) && self.arena.draft().any(|it| it == parse) {
            return Ok(());
        }
        self.drafted.insert(parse.node);
        self.arena.push_draft(parse)
    }

    pub fn reach_all(&mut self, state: State) -> Result<(), Full> {
        (0..self.arena.parse_count(state))
            .try_for_each(|it| self.reach(self.arena.parse(state, it)))
    }

    /// The state of the parses reached so far. The draft is its own work list and holds no parse
    /// twice, so this ends even on a cycle.
    pub fn finish(&mut self) -> Result<State, Full> {
        if self.arena.draft_len() == 0 {
            return Ok(DEAD);
        }
        let mut index = 0;
        while index < self.arena.draft_len() {
            self.expand(index)?;
            index += 1;
        }
        self.settle_bodies()?;
        self.keep_waiting()?;
        self.arena.intern_draft()
    }

    fn expand(&mut self, index: usize) -> Result<(), Full> {
        let Parse { node, count, parent } = self.arena.drafted(index);
        let (goes_on, next) = match self.grammar.node(node) {
            Node::Fork { body, next } => {
                self.reach(Parse::new(body, parent))?;
                (true, next)
            }
            Node::Call { body, next } => (self.enter(body, index)?, next),
            Node::Repeat { min, body, next, .. } => {
                // An empty round leads nowhere new: the compiler has lowered `min` to zero.
                self.enter(body, index)?;
                (count >= min, next)
            }
            _ if node == RETURN => return self.leave(parent),
            _ => return Ok(()),
        };
        if goes_on { self.reach(Parse::new(next, parent)) } else { Ok(()) }
    }

    /// Returns whether the body is already known to match the empty text.
    fn enter(&mut self, body: u16, caller: usize) -> Result<bool, Full> {
        if body == RETURN {
            return Ok(true);
        }
        if self.drafted.may_hold(body) {
            let mut entries = self.arena.draft().filter(|parse| parse.node == body);
            if let Some(first_caller) = entries.find_map(|it| self.arena.drafted_at(it.parent)) {
                self.shared.insert(body);
                return Ok(first_caller.count == RETURNED);
            }
        }
        self.drafted.insert(body);
        self.arena.push_draft(Parse::new(body, self.arena.draft_address(caller)))?;
        Ok(false)
    }

    /// Goes on after a sequence whose `parent` is a union, or a call of this same draft.
    fn leave(&mut self, parent: u16) -> Result<(), Full> {
        let Some(caller) = self.arena.drafted_at(parent) else {
            let Some((first, rest)) = self.arena.split_union(parent) else { return Ok(()) };
            self.reach(Parse::new(RETURN, first))?;
            return self.reach(Parse::new(RETURN, rest));
        };
        let Node::Call { body, next } = self.grammar.node(caller.node) else { return Ok(()) };
        self.arena.set_parse(parent.into(), Parse { count: RETURNED, ..caller });
        self.reach(Parse::new(next, caller.parent))?;
        if self.shared.may_hold(body) {
            for index in 0..self.arena.draft_len() {
                let Parse { node, parent, .. } = self.arena.drafted(index);
                if let Node::Call { body: other, next } = self.grammar.node(node)
                    && other == body
                {
                    self.reach(Parse::new(next, parent))?;
                }
            }
        }
        Ok(())
    }

    /// The body that `parse` enters, if any, and the top of what is left to match after that.
    #[inline]
    fn call_of(&self, parse: Parse) -> Option<(u16, Parse)> {
        let (body, then) = match self.grammar.node(parse.node) {
            Node::Repeat { body, .. } if parse.count == UNCOUNTED => (body, parse),
            Node::Repeat { min, max: None, body, .. } => {
                (body, Parse { count: min.min(parse.count + 1), ..parse })
            }
            Node::Repeat { max: Some(max), body, .. } if parse.count + 1 < max => {
                (body, Parse { count: parse.count + 1, ..parse })
            }
            Node::Repeat { body, next, .. } | Node::Call { body, next } => {
                (body, Parse::new(next, parse.parent))
            }
            _ => return None,
        };
        (body != RETURN).then_some((body, then))
    }

    /// The frame that a `parent` stands for, unless that is still to be settled.
    #[inline]
    fn frame_of(&self, parent: u16) -> Option<u16> {
        match self.arena.drafted_at(parent) {
            Some(caller) => (caller.node == RETURN).then_some(caller.parent),
            None => Some(parent),
        }
    }

    /// With nothing to resume, a call takes no frame, so right recursion takes no depth.
    fn frame_for(&mut self, then: Parse) -> Result<u16, Full> {
        if then.node == RETURN { Ok(then.parent) } else { self.arena.intern_frame(then) }
    }

    /// Gives each body its frame, after the bodies that its callers are in. One pass does it, unless
    /// a body has a caller that was drafted late.
    fn settle_bodies(&mut self) -> Result<(), Full> {
        loop {
            let (mut has_settled, mut has_waited) = (false, false);
            for index in 0..self.arena.draft_len() {
                let Some((body, then)) = self.call_of(self.arena.drafted(index)) else { continue };
                let is_settled = match self.frame_of(then.parent) {
                    None => false,
                    Some(_) if self.shared.may_hold(body) => self.settle_shared(body)?,
                    Some(parent) => {
                        let frame = self.frame_for(Parse { parent, ..then })?;
                        self.arena.set_drafted(index, settled(frame));
                        true
                    }
                };
                (has_settled, has_waited) = (has_settled | is_settled, has_waited | !is_settled);
            }
            match (has_waited, has_settled) {
                (false, _) => return Ok(()),
                // Only left recursion, in a forged table, can wait for ever.
                (true, false) => return Err(Full),
                (true, true) => {}
            }
        }
    }

    /// Gives a body the union of its callers' frames. Returns false if one of them has to wait.
    fn settle_shared(&mut self, body: u16) -> Result<bool, Full> {
        // What the callers resume is gathered after the draft's end, one parse for each top.
        let end = self.arena.draft_len();
        let then_of = |this: &Self, index| {
            let (_, then) =
                this.call_of(this.arena.drafted(index)).filter(|call| call.0 == body)?;
            Some(then)
        };
        for index in 0..end {
            let Some(then) = then_of(self, index) else { continue };
            let Some(parent) = self.frame_of(then.parent) else {
                self.arena.truncate_draft(end);
                return Ok(false);
            };
            let then = Parse { parent, ..then };
            if !self.is_outdone(self.arena.drafted(index), end) {
                let gathered = end..self.arena.draft_len();
                self.arena.push_draft(then)?;
                let gathered_end = self.arena.merge(gathered, then)?;
                self.arena.truncate_draft(gathered_end);
            }
        }
        let mut union = self.frame_for(self.arena.drafted(end))?;
        for index in end + 1..self.arena.draft_len() {
            let frame = self.frame_for(self.arena.drafted(index))?;
            union = self.arena.unite(union, frame)?;
        }
        self.arena.truncate_draft(end);
        for index in 0..end {
            if then_of(self, index).is_some() {
                self.arena.set_drafted(index, settled(union));
            }
        }
        Ok(true)
    }

    /// Past its minimum, a repetition with fewer rounds can do all that one with more can.
    fn is_outdone(&self, parse: Parse, end: usize) -> bool {
        let Node::Repeat { min, .. } = self.grammar.node(parse.node) else { return false };
        self.arena.draft().take(end).any(|other| {
            (other.node, other.parent) == (parse.node, parse.parent)
                && (min..parse.count).contains(&other.count)
        })
    }

    /// Leaves in the draft only the parses that wait for input or are complete, one for each top.
    fn keep_waiting(&mut self) -> Result<(), Full> {
        let is_kept = |this: &Self, parse: Parse| match parse.node {
            RETURN => parse == Parse::COMPLETE,
            node => this.grammar.node(node).waits(),
        };
        // The settled callers are read before any is overwritten.
        for index in 0..self.arena.draft_len() {
            let parse = self.arena.drafted(index);
            if let Some(parent) = self.frame_of(parse.parent).filter(|_| parse.node != RETURN) {
                self.arena.set_drafted(index, Parse { parent, ..parse });
            }
        }
        let mut kept = 0;
        for index in 0..self.arena.draft_len() {
            let parse = self.arena.drafted(index);
            if is_kept(self, parse) {
                kept = self.arena.merge(0..kept, parse)?;
            }
        }
        self.arena.truncate_draft(kept);
        Ok(())
    }
}
