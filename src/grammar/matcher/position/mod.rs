//! A matcher's position as bytes. `docs/grammar.md` describes the formats.
//!
//! No address is written, so the bytes depend only on the grammar and the tokens, not on the storage
//! or what is cached.

mod graph;
mod stacks;

use core::fmt;

use super::arena::{Arena, DEAD, Full, Parse};
use super::automaton::Automaton;
use super::limit::Limit;
use crate::grammar::node::{Node, RETURN};
use crate::grammar::{Grammar, utf8};
use crate::table::{self, Format, HEADER, TableError};

/// Lists whole stacks. It is written whenever no stack has a union in it.
const STACKS: Format = Format { magic: *b"psGP", version: 1 };
/// Lists each frame once.
const GRAPH: Format = Format { magic: *b"psGP", version: 2 };
/// Has a limit on tokens, and then lists each frame once.
const LIMITED: Format = Format { magic: *b"psGP", version: 3 };
const LIMIT_SIZE: usize = 8;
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

pub(super) fn saved_size(arena: &Arena<&[u16]>, limit: Option<Limit>) -> usize {
    BODY_AT + write_body(arena, limit, &mut []).1
}

/// Writes as much as fits, and returns the format and the size of the whole.
fn write_body(arena: &Arena<&[u16]>, limit: Option<Limit>, body: &mut [u8]) -> (Format, usize) {
    if let Some(Limit { whole, left, .. }) = limit {
        table::write_u32(body, 0, whole);
        table::write_u32(body, 4, left);
        (LIMITED, LIMIT_SIZE + graph::write(arena, body.get_mut(LIMIT_SIZE..).unwrap_or_default()))
    } else if stacks::can_write(arena) {
        (STACKS, stacks::write(arena, body))
    } else {
        (GRAPH, graph::write(arena, body))
    }
}

pub(super) fn save(
    grammar: &Grammar<'_>,
    arena: &Arena<&[u16]>,
    limit: Option<Limit>,
    buffer: &mut [u8],
) -> Result<usize, PositionError> {
    let needed = saved_size(arena, limit);
    let saved = buffer.get_mut(..needed).ok_or(PositionError::BufferTooSmall { needed })?;
    table::write_u32(saved, HEADER, table::checksum(grammar.as_bytes()));
    let (format, _) = write_body(arena, limit, saved.get_mut(BODY_AT..).unwrap_or_default());
    format.seal(saved);
    Ok(needed)
}

/// A position that is whole, and was saved under the right grammar.
pub(super) struct Saved<'s> {
    pub size: usize,
    /// The whole limit, and what is left of it.
    pub limit: Option<(u32, u32)>,
    is_graph: bool,
    parses: &'s [u8],
}

pub(super) fn open<'s>(grammar: &Grammar<'_>, bytes: &'s [u8]) -> Result<Saved<'s>, PositionError> {
    let version = table::read_u32(bytes, 4);
    let format = [GRAPH, LIMITED].into_iter().find(|it| it.version == version).unwrap_or(STACKS);
    let saved = format.open(bytes).map_err(PositionError::Table)?;
    let limit = (version == LIMITED.version)
        .then(|| (table::read_u32(saved, BODY_AT), table::read_u32(saved, BODY_AT + 4)));
    let parses = saved.get(BODY_AT + limit.map_or(0, |_| LIMIT_SIZE)..).ok_or(DAMAGED)?;
    if !grammar.takes_positions_of(table::read_u32(saved, HEADER)) {
        return Err(PositionError::OtherGrammar);
    }
    Ok(Saved { size: saved.len(), limit, is_graph: version != STACKS.version, parses })
}

impl Automaton<'_> {
    pub fn restore(&mut self, saved: &Saved<'_>) -> Result<(), PositionError> {
        let &Saved { is_graph, parses: body, .. } = saved;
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
            Ok(_) => Ok(()),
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
            Node::OtherKey { length, .. } => parse.count < length.max(1),
            Node::Text { length, .. } => parse.count < length.into(),
            node if node.is_literal() || node.is_token_item() => parse.count == 0,
            _ => parse == Parse::COMPLETE,
        }
    }
}
