//! A compiled grammar's table. `docs/grammar.md` describes the format.

use core::fmt;

use super::node::{self, NO_TOKEN, Node, RETURN, RawNode};
use super::utf8::{LAST_CODE, SURROGATES};
use crate::table::{self, Format, HEADER, TableError};

/// A table is written as version 1 unless it needs what version 2 adds.
pub(super) const VERSION_1: Format = Format { magic: *b"psGR", version: 1 };
pub(super) const VERSION_2: Format = Format { magic: *b"psGR", version: 2 };
/// The root node and the number of byte classes, then the class of each byte.
pub(super) const BYTE_CLASSES_AT: usize = HEADER + 4;
pub(super) const NODES_AT: usize = BYTE_CLASSES_AT + 256;
/// Version 2 ends with the length of its text and the checksum of its ancestor.
pub(super) const TRAILER: usize = 8;

fn is_version_2(bytes: &[u8]) -> bool {
    table::read_u32(bytes, 4) == VERSION_2.version
}

/// A checked, compiled grammar. It borrows its table, which can stay in flash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Grammar<'a> {
    table: &'a [u8],
    pub(super) nodes: &'a [RawNode],
    /// The bytes of the literals that are packed, names and keys.
    pub(super) text: &'a [u8],
    /// Bytes that the grammar never tells apart share a class, and so a cached transition.
    pub(super) byte_classes: &'a [u8; 256],
    pub(super) class_count: u16,
    pub(super) root: u16,
    /// Without any, a token that fails as text needs no second look.
    pub(super) has_token_items: bool,
}

impl<'a> Grammar<'a> {
    /// The most bytes in a grammar's text.
    pub const MAX_TEXT_BYTES: usize = 1 << 20;
    /// Groups nest this deep at no cost in storage. Past that, each `(` takes 10 bytes of it.
    pub const MAX_NESTING: usize = 64;
    /// The largest that the least count of a repetition can be.
    pub const MAX_COUNT: u16 = 2000;

    /// Checks a compiled table and borrows it. It may have any alignment, and padding after it.
    ///
    /// # Errors
    /// If the bytes are not a whole, undamaged grammar table of a known version.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, TableError> {
        let format = if is_version_2(bytes) { VERSION_2 } else { VERSION_1 };
        Self::view(format.open(bytes)?).filter(Self::is_sound).ok_or(TableError::Damaged)
    }

    /// The table, to be stored and later given to [`from_bytes`](Self::from_bytes).
    pub fn as_bytes(&self) -> &'a [u8] {
        self.table
    }

    pub(super) fn view(table: &'a [u8]) -> Option<Self> {
        let (&[r0, r1, c0, c1], rest) = table.get(HEADER..)?.split_first_chunk()?;
        let (byte_classes, rest) = rest.split_first_chunk()?;
        let (nodes, text) = if is_version_2(table) {
            let (rest, trailer) = rest.split_last_chunk::<TRAILER>()?;
            rest.split_at_checked(rest.len().checked_sub(table::read_u32(trailer, 0) as usize)?)?
        } else {
            (rest, &[][..])
        };
        let (nodes, []) = nodes.as_chunks() else {
            return None;
        };
        let (root, class_count) = (u16::from_le_bytes([r0, r1]), u16::from_le_bytes([c0, c1]));
        let has_token_items = nodes.iter().any(|raw| Node::decode(raw).is_token_item());
        Some(Self { table, nodes, text, byte_classes, class_count, root, has_token_items })
    }

    #[inline]
    pub(super) fn node(&self, index: u16) -> Node {
        Node::at(self.nodes, index)
    }

    /// The `next` of any node that has one.
    pub(super) fn next(&self, index: u16) -> u16 {
        self.nodes.get(usize::from(index)).map_or(RETURN, node::next_of)
    }

    pub(super) fn text(&self, start: u32, length: usize) -> &'a [u8] {
        self.text.get(start as usize..).and_then(|rest| rest.get(..length)).unwrap_or_default()
    }

    #[inline]
    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    pub(super) fn class_of(&self, byte: u8) -> u8 {
        self.byte_classes[usize::from(byte)]
    }

    /// Whether positions that were saved under the table with this checksum hold here too. They do
    /// for a table's ancestor: the same nodes, before their choices were factored.
    pub(super) fn takes_positions_of(&self, checksum: u32) -> bool {
        let ancestor = table::read_u32(self.table, self.table.len().wrapping_sub(4));
        checksum == table::checksum(self.table)
            || (is_version_2(self.table) && checksum == ancestor)
    }

    #[inline]
    pub(super) fn is_literal(&self, index: u16) -> bool {
        self.nodes.get(usize::from(index)).is_some_and(node::is_literal)
    }

    /// The node and the offset in it after `byte`, from `offset` in the literal at `index`. Leaves
    /// `index` at the last literal of its chain that was tried.
    // The gain from inlining is stated at `follow`, its hot caller.
    #[inline(always)]
    pub(super) fn past_literal(
        &self,
        index: &mut u16,
        offset: u16,
        byte: u8,
    ) -> Option<(u16, u16)> {
        loop {
            let otherwise = match Node::decode_literal(self.nodes.get(usize::from(*index))?) {
                Node::Byte { high, otherwise, .. } if byte > high => otherwise,
                Node::Byte { low, next, .. } => return (byte >= low).then_some((next, 0)),
                Node::Text { start, length, otherwise, next } => {
                    let wanted = *self.text.get(start as usize + usize::from(offset))?;
                    if byte == wanted {
                        let is_last = offset + 1 >= length.into();
                        return Some(if is_last { (next, 0) } else { (*index, offset + 1) });
                    }
                    (byte > wanted && offset == 0).then_some(otherwise)?
                }
                _ => return None,
            };
            if otherwise == RETURN {
                return None;
            }
            *index = otherwise;
        }
    }

    /// Whether a parse can stand at `link`.
    pub(super) fn is_link(&self, link: u16) -> bool {
        link == RETURN || !matches!(self.node(link), Node::Range { .. } | Node::Invalid)
    }

    /// Left recursion takes memory to find, so it is not looked for. The compiler never writes it,
    /// and in a forged table it only makes the matcher fail.
    pub(super) fn is_sound(&self) -> bool {
        let mut index = 0;
        while let Some(raw) = self.nodes.get(index) {
            let node = Node::decode(raw);
            let is_sound = match node {
                Node::Byte { otherwise, .. } | Node::Text { otherwise, .. } => {
                    let ascends = |high| self.first_bytes(otherwise).is_some_and(|it| it.0 > high);
                    self.first_bytes(index as u16)
                        .is_some_and(|(_, high)| otherwise == RETURN || ascends(high))
                }
                Node::Token { id, .. } => id <= NO_TOKEN,
                Node::Class { ranges, .. } | Node::TokenSet { ranges, .. } => {
                    let found = node::ranges_of(self.nodes, index as u16, ranges);
                    index += usize::from(ranges);
                    found.len() == usize::from(ranges)
                        && are_sound_ranges(found, matches!(node, Node::Class { .. }))
                }
                Node::Special { entries, .. } => {
                    let found = node::ranges_of(self.nodes, index as u16, entries);
                    index += usize::from(entries);
                    let is_entry = |raw: &&_| matches!(Node::decode(raw), Node::Range { .. });
                    found.iter().filter(is_entry).count() == usize::from(entries)
                }
                Node::OtherKey { next, .. } => self.is_literal(next),
                Node::Fork { body, .. } | Node::Call { body, .. } => self.is_link(body),
                Node::Repeat { min, max, body, .. } => {
                    let max_is_sound = max.is_none_or(|max| max >= min.max(1));
                    max_is_sound && min <= Self::MAX_COUNT && self.is_link(body)
                }
                Node::Range { .. } | Node::Invalid => false,
            };
            if !is_sound || !self.is_link(node::next_of(raw)) {
                return false;
            }
            index += 1;
        }
        self.nodes.len() <= usize::from(RETURN)
            && self.is_link(self.root)
            && self.class_count <= 256
            && self.byte_classes.iter().all(|&class| u16::from(class) < self.class_count)
    }

    /// The lowest and highest byte that start the literal at `index`, if it is a sound one.
    fn first_bytes(&self, index: u16) -> Option<(u8, u8)> {
        match self.node(index) {
            Node::Byte { low, high, .. } if low <= high => Some((low, high)),
            Node::Text { start, length, .. } => {
                let &first = self.text(start, length.into()).first()?;
                Some((first, first))
            }
            _ => None,
        }
    }
}

fn are_sound_ranges(ranges: &[RawNode], are_characters: bool) -> bool {
    let mut least = 0;
    ranges.iter().all(|raw| {
        let Node::Range { low, high } = Node::decode(raw) else {
            return false;
        };
        let ascends = least <= low && low <= high && high < NO_TOKEN;
        least = high.saturating_add(2);
        let are_scalars = high < SURROGATES.0 || (low > SURROGATES.1 && high <= LAST_CODE);
        ascends && (are_scalars || !are_characters)
    })
}

impl fmt::Debug for Grammar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grammar").field("bytes", &self.table.len()).finish_non_exhaustive()
    }
}
