//! A matcher's position as bytes. `docs/grammar.md` describes the formats.
//!
//! No address is written, so the bytes depend only on the grammar and the tokens, not on the storage
//! or what is cached.

mod graph;
mod stacks;

use core::fmt;

use super::arena::{Arena, DEAD, Full, Parse};
use super::automaton::Automaton;
use crate::grammar::node::{Node, RETURN};
use crate::grammar::{Grammar, utf8};
use crate::table::{self, Format, HEADER, TableError};

/// Lists whole stacks. It is written whenever no stack has a union in it.
const STACKS: Format = Format { magic: *b"psGP", version: 1 };
/// Lists each frame once.
const GRAPH: Format = Format { magic: *b"psGP", version: 2 };
/// The grammar's checksum comes first.
const BODY_AT: usize = HEADER + 4;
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
    bytes.first_chunk() == Some(&STACKS.magic)
}

pub(super) fn saved_size(arena: &Arena<&[u16]>) -> usize {
    BODY_AT + write_body(arena, &mut []).1
}

/// Writes as much as fits, and returns the format and the size of the whole.
fn write_body(arena: &Arena<&[u16]>, body: &mut [u8]) -> (Format, usize) {
    if stacks::can_write(arena) {
        (STACKS, stacks::write(arena, body))
    } else {
        (GRAPH, graph::write(arena, body))
    }
}

pub(super) fn save(
    grammar: &Grammar<'_>,
    arena: &Arena<&[u16]>,
    buffer: &mut [u8],
) -> Result<usize, PositionError> {
    let needed = saved_size(arena);
    let saved = buffer.get_mut(..needed).ok_or(PositionError::BufferTooSmall { needed })?;
    table::write_u32(saved, HEADER, table::checksum(grammar.as_bytes()));
    let (format, _) = write_body(arena, saved.get_mut(BODY_AT..).unwrap_or_default());
    format.seal(saved);
    Ok(needed)
}

impl Automaton<'_> {
    pub fn restore(&mut self, bytes: &[u8]) -> Result<usize, PositionError> {
        let is_graph = table::read_u32(bytes, 4) == GRAPH.version;
        let format = if is_graph { GRAPH } else { STACKS };
        let saved = format.open(bytes).map_err(PositionError::Table)?;
        let body = saved.get(BODY_AT..).ok_or(DAMAGED)?;
        if !self.grammar.takes_positions_of(table::read_u32(saved, HEADER)) {
            return Err(PositionError::OtherGrammar);
        }
        let rebuilt = self.with_room(DEAD, |this, _| {
            this.arena.truncate_draft(0);
            if is_graph { this.read_graph(body) } else { this.read_stacks(body) }
        });
        if let Ok(state) = rebuilt
            && state != DEAD
        {
            self.arena.layout.position = state;
        }
        if is_graph {
            // Its frames may be twins of older ones, and only one of each pair is still in use.
            self.arena.collect(DEAD);
        }
        match rebuilt {
            Ok(DEAD) => Err(DAMAGED),
            Ok(_) => Ok(saved.len()),
            Err(Full) => Err(PositionError::StorageFull),
        }
    }

    fn can_resume(&self, node: u16, count: u16) -> bool {
        match self.grammar.node(node) {
            Node::Repeat { min, max: None, .. } => count <= min,
            Node::Repeat { max: Some(max), .. } => count < max,
            _ => count == 0 && node != RETURN && self.grammar.is_link(node),
        }
    }

    fn can_wait(&self, parse: Parse) -> bool {
        match self.grammar.node(parse.node) {
            Node::Class { .. } => utf8::is_progress(parse.count),
            Node::Text { length, .. } => parse.count < length.into(),
            Node::Byte { .. } | Node::Token { .. } | Node::TokenSet { .. } => parse.count == 0,
            _ => parse == Parse::COMPLETE,
        }
    }
}
