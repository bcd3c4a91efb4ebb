//! A compiled grammar's table. `docs/grammar.md` describes the format.

use core::fmt;

use super::node::{self, NO_TOKEN, Node, RETURN, RawNode, UNBOUNDED};
use super::utf8::{LAST_CODE, SURROGATES};
use crate::table::{Format, HEADER, TableError};

pub(super) const FORMAT: Format = Format { magic: *b"psGR", version: 1 };
/// The root node and the number of byte classes, then the class of each byte.
pub(super) const BYTE_CLASSES_AT: usize = HEADER + 4;
pub(super) const NODES_AT: usize = BYTE_CLASSES_AT + 256;

/// A checked, compiled grammar. It borrows its table, which can stay in flash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Grammar<'a> {
    table: &'a [u8],
    pub(super) nodes: &'a [RawNode],
    /// Bytes that the grammar never tells apart share a class, and so a cached transition.
    pub(super) byte_classes: &'a [u8; 256],
    pub(super) class_count: u16,
    pub(super) root: u16,
}

impl<'a> Grammar<'a> {
    /// The most bytes in a grammar's text.
    pub const MAX_TEXT_BYTES: usize = 1 << 20;
    /// The most groups that can be open at once in a grammar's text.
    pub const MAX_NESTING: usize = 64;
    /// The largest count in a repetition.
    pub const MAX_COUNT: u16 = 2000;

    /// Checks a compiled table and borrows it. It may have any alignment, and padding after it.
    ///
    /// # Errors
    /// If the bytes are not a whole, undamaged grammar table of a known version.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, TableError> {
        Self::view(FORMAT.open(bytes)?).filter(Self::is_sound).ok_or(TableError::Damaged)
    }

    /// The table, to be stored and later given to [`from_bytes`](Self::from_bytes).
    pub fn as_bytes(&self) -> &'a [u8] {
        self.table
    }

    pub(super) fn view(table: &'a [u8]) -> Option<Self> {
        let (&[r0, r1, c0, c1], rest) = table.get(HEADER..)?.split_first_chunk()?;
        let (byte_classes, rest) = rest.split_first_chunk()?;
        let (nodes, []) = rest.as_chunks() else {
            return None;
        };
        let (root, class_count) = (u16::from_le_bytes([r0, r1]), u16::from_le_bytes([c0, c1]));
        Some(Self { table, nodes, byte_classes, class_count, root })
    }

    #[inline]
    pub(super) fn node(&self, index: u16) -> Node {
        Node::at(self.nodes, index)
    }

    #[inline]
    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    pub(super) fn class_of(&self, byte: u8) -> u8 {
        self.byte_classes[usize::from(byte)]
    }

    /// Whether a parse can stand at `link`.
    pub(super) fn is_link(&self, link: u16) -> bool {
        link == RETURN || !matches!(self.node(link), Node::Range { .. } | Node::Invalid)
    }

    /// Left recursion takes memory to find, so it is not looked for. The compiler never writes it,
    /// and in a forged table it only fills the matcher's storage.
    fn is_sound(&self) -> bool {
        let mut index = 0;
        while let Some(raw) = self.nodes.get(index) {
            let (sound, next) = match Node::decode(raw) {
                Node::Byte { next, .. } => (true, next),
                Node::Token { id, next, .. } => (id <= NO_TOKEN, next),
                Node::Class { ranges, next } => {
                    let found = node::ranges_of(self.nodes, index as u16, ranges);
                    index += usize::from(ranges);
                    (found.len() == usize::from(ranges) && are_scalar_ranges(found), next)
                }
                Node::Fork { body, next } | Node::Call { body, next } => (self.is_link(body), next),
                Node::Repeat { min, max, body, next } => {
                    let max_is_sound = max == UNBOUNDED || (1..=Self::MAX_COUNT).contains(&max);
                    (max_is_sound && min <= max.min(Self::MAX_COUNT) && self.is_link(body), next)
                }
                Node::Range { .. } | Node::Invalid => (false, RETURN),
            };
            if !sound || !self.is_link(next) {
                return false;
            }
            index += 1;
        }
        self.nodes.len() <= usize::from(RETURN)
            && self.is_link(self.root)
            && self.class_count <= 256
            && self.byte_classes.iter().all(|&class| u16::from(class) < self.class_count)
    }
}

fn are_scalar_ranges(ranges: &[RawNode]) -> bool {
    let mut least = 0;
    ranges.iter().all(|raw| {
        let Node::Range { low, high } = Node::decode(raw) else {
            return false;
        };
        let ascends = least <= low && low <= high && high <= LAST_CODE;
        least = high.saturating_add(2);
        ascends && (high < SURROGATES.0 || low > SURROGATES.1)
    })
}

impl fmt::Debug for Grammar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grammar").field("bytes", &self.table.len()).finish_non_exhaustive()
    }
}
