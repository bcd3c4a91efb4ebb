//! Version 1 of the table, which is still read in place. `docs/vocabulary.md` describes it.

mod validate;

use core::ops::Range;

use super::group::{GROUPS, LENGTH_BITS, SHAPED};
use super::planes::Plane;
use super::walk::{Entry, MAX_SHARED, common_prefix};
use crate::table::{Format, HEADER, read_u32};

pub(super) const FORMAT: Format = Format { magic: *b"psVO", version: 1 };
pub(super) const COUNT_AT: usize = HEADER;
/// Where each group's records start, and then where the last group ends.
const STARTS_AT: usize = COUNT_AT + 4;
/// Where each token's record starts, by id.
const INDEX_AT: usize = STARTS_AT + 4 * (GROUPS + 1);
/// Bit sets over the ids: one per shape, then one per bit of the length.
const PLANES: usize = SHAPED + LENGTH_BITS;
const RECORD_HEADER: usize = 10;
/// Longer common prefixes are recorded as this long.
const MAX_RECORDED: usize = 31;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
}

impl<'a> Table<'a> {
    /// The size of all that comes before the records.
    pub fn least_size(&self) -> usize {
        self.plane_at(PLANES)
    }

    fn plane_at(&self, plane: usize) -> usize {
        INDEX_AT + 4 * self.count + 4 * self.count.div_ceil(32) * plane
    }

    fn plane(&self, plane: usize) -> Plane<'a> {
        Plane::at(self.bytes, self.plane_at(plane)..self.plane_at(plane + 1))
    }

    pub fn length_plane(&self, bit: usize) -> Plane<'a> {
        self.plane(SHAPED + bit)
    }

    /// Where a token's record starts.
    fn locate(&self, id: usize) -> Option<usize> {
        (id < self.count).then(|| read_u32(self.bytes, INDEX_AT + 4 * id) as usize)
    }

    /// Where a group's records lie.
    fn span(&self, group: usize) -> Range<usize> {
        let start = |group| read_u32(self.bytes, STARTS_AT + 4 * group) as usize;
        start(group)..start(group + 1)
    }

    pub fn text(&self, id: usize) -> Option<&'a [u8]> {
        Some(Record::read(self.bytes, self.locate(id)?)?.bytes)
    }

    pub fn is_in(&self, id: usize, group: usize) -> bool {
        self.locate(id).is_some_and(|at| self.span(group).contains(&at))
    }

    /// An estimate, from the room that the records take.
    pub fn group_size(&self, group: usize) -> usize {
        self.span(group).len().div_ceil(RECORD_HEADER + 6)
    }

    pub fn walk(&self, group: usize) -> Walk<'a> {
        let Range { start, end } = self.span(group);
        Walk { records: self.bytes.get(..end).unwrap_or_default(), at: start }
    }

    /// A group's tokens, from the first that does not sort before `bytes`.
    pub fn walk_from(&self, group: usize, bytes: &[u8]) -> Walk<'a> {
        let mut walk = self.walk(group);
        while let Some(record) = walk.peek().filter(|record| record.bytes < bytes) {
            walk.at = record.next;
            walk.skip_past(common_prefix(record.bytes, bytes));
        }
        walk
    }

    /// The tokens of one word of a mask that have no shape.
    pub fn unshaped(&self, word: usize) -> u32 {
        !(0..SHAPED).fold(0, |shaped, group| shaped | self.plane(group).word(word))
    }

    /// Sets the bits of the tokens that are in one of these shaped `groups`, and not `refused`.
    pub fn allow(&self, groups: u8, first_word: usize, refused: &[u32], mask: &mut [u32]) {
        for group in (0..SHAPED).filter(|group| groups >> group & 1 == 1) {
            let members = self.plane(group).words_from(first_word);
            for ((word, members), refused) in mask.iter_mut().zip(members).zip(refused) {
                *word |= members & !refused;
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Walk<'a> {
    /// The table, up to the end of the group.
    records: &'a [u8],
    at: usize,
}

impl<'a> Walk<'a> {
    #[inline]
    fn peek(&self) -> Option<Record<'a>> {
        Record::read(self.records, self.at)
    }

    #[inline]
    pub fn next(&mut self) -> Option<Entry<'a>> {
        let Record { id, shared, next, bytes, .. } = self.peek()?;
        self.at = next;
        Some(Entry { id, shared: shared.min(MAX_SHARED), bytes })
    }

    pub fn next_under(&mut self, length: usize) -> Option<u32> {
        let record = self.peek().filter(|record| record.shared >= length)?;
        self.at = record.next;
        Some(record.id)
    }

    pub fn skip_past(&mut self, taken: usize) {
        while let Some(record) = self.peek().filter(|record| record.shared > taken) {
            // A table that was not checked may point backwards.
            self.at = record.skip.max(record.next);
        }
    }
}

/// One token. A group's records are sorted by their bytes.
#[derive(Clone, Copy)]
struct Record<'a> {
    id: u32,
    /// How many bytes it has in common with the record before it.
    shared: usize,
    /// The next record that shares no more than this one does, or the end of the group.
    skip: usize,
    /// The record after this one.
    next: usize,
    bytes: &'a [u8],
}

impl<'a> Record<'a> {
    // Out of line, so that each walk holds only the present version's code.
    #[inline(never)]
    fn read(table: &'a [u8], at: usize) -> Option<Self> {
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
