//! A matcher's position as bytes. `docs/grammar.md` describes the format.
//!
//! Each parse is written as a change to the stack of the one before. No address is written, so the
//! bytes depend only on the grammar and the tokens, not on the storage or what is cached.

use core::fmt;

use super::arena::{Arena, BOTTOM, DEAD, Full, Parse, State};
use super::automaton::Automaton;
use crate::grammar::node::{Node, RETURN, UNBOUNDED};
use crate::grammar::{Grammar, utf8};
use crate::table::{self, Format, HEADER, TableError};

const FORMAT: Format = Format { magic: *b"psGP", version: 1 };
/// The grammar's checksum comes first.
const PARSES_AT: usize = HEADER + 4;
const PAIR: usize = 4;
const DAMAGED: PositionError = PositionError::Table(TableError::Damaged);

/// Why a matcher's position could not be saved or restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PositionError {
    /// The buffer to save into is too small.
    #[non_exhaustive]
    BufferTooSmall {
        /// The size of the saved position, in bytes.
        needed: usize,
    },
    /// The bytes are not a whole, undamaged position of a known version.
    Table(TableError),
    /// The position was saved under another grammar.
    OtherGrammar,
    /// The matcher's storage cannot hold the saved position beside its present one.
    StorageFull,
}

impl fmt::Display for PositionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BufferTooSmall { needed } => {
                write!(f, "raise the buffer for the grammar position to {needed} bytes")
            }
            Self::Table(error) => write!(f, "saved grammar position: {error}"),
            Self::OtherGrammar => f.write_str("restore with the grammar that was in use at saving"),
            Self::StorageFull => f.write_str("raise the matcher's storage to hold this position"),
        }
    }
}

impl core::error::Error for PositionError {}

/// Whether `bytes` start as a saved position does.
pub(crate) fn is_position(bytes: &[u8]) -> bool {
    bytes.first_chunk() == Some(&FORMAT.magic)
}

fn write_pair(buffer: &mut [u8], at: usize, first: u16, second: u16) {
    table::write_u32(buffer, at, u32::from(first) | u32::from(second) << 16);
}

fn read_pair(&[a0, a1, b0, b1]: &[u8; PAIR]) -> (u16, u16) {
    (u16::from_le_bytes([a0, a1]), u16::from_le_bytes([b0, b1]))
}

/// Writes as much of the parses as fits, and returns the size of the whole position.
pub(super) fn write_parses(arena: &Arena<&[u16]>, buffer: &mut [u8]) -> usize {
    let (mut at, mut previous) = (PARSES_AT, BOTTOM);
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

pub(super) fn save(
    grammar: &Grammar<'_>,
    arena: &Arena<&[u16]>,
    buffer: &mut [u8],
) -> Result<usize, PositionError> {
    let needed = write_parses(arena, &mut []);
    let saved = buffer.get_mut(..needed).ok_or(PositionError::BufferTooSmall { needed })?;
    table::write_u32(saved, HEADER, table::checksum(grammar.as_bytes()));
    write_parses(arena, saved);
    FORMAT.seal(saved);
    Ok(needed)
}

impl Automaton<'_> {
    pub fn restore(&mut self, bytes: &[u8]) -> Result<usize, PositionError> {
        let saved = FORMAT.open(bytes).map_err(PositionError::Table)?;
        let (pairs, []) = saved.get(PARSES_AT..).ok_or(DAMAGED)?.as_chunks() else {
            return Err(DAMAGED);
        };
        if table::read_u32(saved, HEADER) != table::checksum(self.grammar.as_bytes()) {
            return Err(PositionError::OtherGrammar);
        }
        self.arena.layout.position = match self.with_room(DEAD, |this, _| this.rebuild(pairs)) {
            Ok(DEAD) => return Err(DAMAGED),
            Ok(state) => state,
            Err(Full) => return Err(PositionError::StorageFull),
        };
        Ok(saved.len())
    }

    /// The saved state, or `DEAD` if it makes no sense in this grammar.
    fn rebuild(&mut self, mut pairs: &[[u8; PAIR]]) -> Result<State, Full> {
        self.arena.start_draft();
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
            self.arena.draft(parse)?;
            pairs = rest;
        }
        Ok(self.arena.intern_draft(|_| true))
    }

    fn can_resume(&self, node: u16, count: u16) -> bool {
        match self.grammar.node(node) {
            Node::Repeat { min, max: UNBOUNDED, .. } => count <= min,
            Node::Repeat { max, .. } => count < max,
            _ => count == 0 && node != RETURN && self.grammar.is_link(node),
        }
    }

    fn can_wait(&self, parse: Parse) -> bool {
        match self.grammar.node(parse.node) {
            Node::Class { .. } => utf8::is_progress(parse.count),
            Node::Byte { .. } | Node::Token { .. } => parse.count == 0,
            _ => parse == Parse::COMPLETE,
        }
    }
}
