//! Where things are in a vocabulary table. `docs/grammar.md` describes the format.

use super::group::{GROUPS, LENGTH_BITS, SHAPED};
use crate::table::{Format, HEADER};

pub(super) const FORMAT: Format = Format { magic: *b"psVO", version: 1 };
pub(super) const COUNT_AT: usize = HEADER;
/// Where each group's records start, and then where the last group ends.
pub(super) const STARTS_AT: usize = COUNT_AT + 4;
/// Where each token's record starts, by id.
pub(super) const INDEX_AT: usize = STARTS_AT + 4 * (GROUPS + 1);
/// Bit sets over the ids: one per shape, then one per bit of the length.
pub(super) const PLANES: usize = SHAPED + LENGTH_BITS;
pub(super) const RECORD_HEADER: usize = 10;
/// Longer common prefixes are recorded as this long, which bounds the memory of a walk.
pub(crate) const MAX_SHARED: usize = 31;

pub(super) const fn plane_at(tokens: usize, plane: usize) -> usize {
    INDEX_AT + 4 * tokens + 4 * tokens.div_ceil(32) * plane
}

pub(super) const fn records_at(tokens: usize) -> usize {
    plane_at(tokens, PLANES)
}

/// A token's bit in each plane, the first plane lowest.
pub(super) fn plane_bits(group: usize, length: u32) -> u32 {
    if group < SHAPED { 1 << group | length << SHAPED } else { 0 }
}

pub(super) fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take(MAX_SHARED).take_while(|(a, b)| a == b).count()
}

/// One token. A group's records are sorted by their bytes, so they can be walked like a trie.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub id: u32,
    /// How many bytes it has in common with the record before it.
    pub shared: usize,
    /// The next record that shares no more than this one does, or the end of the group.
    pub skip: usize,
    /// The record after this one.
    pub next: usize,
    pub bytes: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline]
    pub(super) fn read(table: &'a [u8], at: usize) -> Option<Self> {
        let (header, rest) = table.get(at..)?.split_first_chunk::<RECORD_HEADER>()?;
        let [i0, i1, i2, shared, s0, s1, s2, s3, l0, l1] = *header;
        let bytes = rest.get(..usize::from(u16::from_le_bytes([l0, l1])))?;
        Some(Self {
            id: u32::from_le_bytes([i0, i1, i2, 0]),
            shared: usize::from(shared),
            skip: u32::from_le_bytes([s0, s1, s2, s3]) as usize,
            next: at + RECORD_HEADER + bytes.len(),
            bytes,
        })
    }
}
