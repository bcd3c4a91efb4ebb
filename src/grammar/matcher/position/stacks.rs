//! Version 1 of a position: each parse as a change to the stack of the one before.

use crate::grammar::matcher::arena::{Arena, BOTTOM, DEAD, Full, Parse, State};
use crate::grammar::matcher::automaton::Automaton;
use crate::table;

const PAIR: usize = 4;

/// Whether every parse has just one stack.
pub(super) fn can_write(arena: &Arena<&[u16]>) -> bool {
    arena.parses(arena.layout.position).all(|parse| {
        let mut frame = parse.parent;
        while frame != BOTTOM && arena.split_union(frame).is_none() {
            frame = arena.frame(frame).parent;
        }
        frame == BOTTOM
    })
}

fn write_pair(buffer: &mut [u8], at: usize, first: u16, second: u16) {
    table::write_u32(buffer, at, u32::from(first) | u32::from(second) << 16);
}

fn read_pair(&[a0, a1, b0, b1]: &[u8; PAIR]) -> (u16, u16) {
    (u16::from_le_bytes([a0, a1]), u16::from_le_bytes([b0, b1]))
}

/// Writes as much of the parses as fits, and returns the size of them all.
pub(super) fn write(arena: &Arena<&[u16]>, buffer: &mut [u8]) -> usize {
    let (mut at, mut previous) = (0, BOTTOM);
    for parse in arena.parses(arena.layout.position) {
        // Of two different frames, the one at the lower address is not the other's ancestor.
        let (mut old, mut new, mut pops, mut pushes) = (previous, parse.parent, 0, 0);
        while old != new {
            if old.wrapping_sub(1) < new.wrapping_sub(1) {
                (old, pops) = (arena.frame(old).parent, pops + 1);
            } else {
                (new, pushes) = (arena.frame(new).parent, pushes + 1);
            }
        }
        write_pair(buffer, at, pops, pushes);
        let mut entry = parse;
        for height in (1..usize::from(pushes) + 2).rev() {
            write_pair(buffer, at + PAIR * height, entry.node, entry.count);
            entry = arena.frame(entry.parent);
        }
        (at, previous) = (at + PAIR * (usize::from(pushes) + 2), parse.parent);
    }
    at
}

impl Automaton<'_> {
    /// The saved state, or `DEAD` if it makes no sense in this grammar.
    pub(super) fn read_stacks(&mut self, body: &[u8]) -> Result<State, Full> {
        let (mut pairs, []) = body.as_chunks() else {
            return Ok(DEAD);
        };
        let mut parent = BOTTOM;
        while let Some((change, rest)) = pairs.split_first() {
            let (pops, pushes) = read_pair(change);
            let Some((frames, [top, rest @ ..])) = rest.split_at_checked(pushes.into()) else {
                return Ok(DEAD);
            };
            for _ in 0..pops {
                if parent == BOTTOM {
                    return Ok(DEAD);
                }
                parent = self.arena.frame(parent).parent;
            }
            for (node, count) in frames.iter().map(read_pair) {
                if !self.can_resume(node, count) {
                    return Ok(DEAD);
                }
                parent = self.arena.intern_frame(Parse { node, count, parent })?;
            }
            let (node, count) = read_pair(top);
            let parse = Parse { node, count, parent };
            if !self.can_wait(parse) {
                return Ok(DEAD);
            }
            self.arena.push_draft(parse)?;
            pairs = rest;
        }
        self.arena.intern_draft()
    }
}
