//! The sorted order, and jumps in it.
//!
//! Each rank has a nibble: how many bytes its token shares with the one before. The tokens under a
//! prefix end at the next nibble below the prefix's length. Sixteen nibbles are searched at once,
//! and each sixteen have their minimum in a second list, so no pointer is stored.

use super::Table;
use super::layout::{self, NIBBLES};
use super::texts::Texts;
use crate::table::read_u32;
use crate::vocabulary::walk::{Entry, MAX_SHARED};

/// Numbers below 16, two to a byte and the low one first.
#[derive(Clone, Copy)]
pub(super) struct Nibbles<'a>(pub &'a [u8]);

impl Nibbles<'_> {
    #[inline]
    pub fn get(self, at: usize) -> usize {
        self.0.get(at / 2).map_or(0, |byte| usize::from(byte >> (at % 2 * 4) & 15))
    }

    pub fn least_of_word(self, word: usize) -> usize {
        (0..NIBBLES).map(|at| self.get(word * NIBBLES + at)).min().unwrap_or(0)
    }

    /// The first place, from `from` to the end of its word, that holds at most `most`.
    #[inline]
    fn find_in_word(self, from: usize, most: usize) -> Option<usize> {
        const ONES: u64 = u64::MAX / 15;
        let word = u64::from_le_bytes(*self.0.as_chunks().0.get(from / NIBBLES)?);
        // A nibble is above `most` if adding 15 - `most` to it carries.
        let addend = ONES * (15 - most as u64);
        let low_sums = (word & (7 * ONES)) + (addend & (7 * ONES));
        let carries = word & addend | (word | addend) & low_sums;
        let found = (!carries & (8 * ONES)) >> (from % NIBBLES * 4);
        (found != 0).then(|| from + found.trailing_zeros() as usize / 4)
    }
}

/// All that follows the texts.
#[derive(Clone, Copy)]
pub(super) struct Sorted<'a> {
    /// Runs on into the nibbles, so that any id can be read as a word.
    order: &'a [u8],
    id_size: usize,
    id_mask: u32,
    pub shared: Nibbles<'a>,
    pub minima: Nibbles<'a>,
}

impl<'a> Sorted<'a> {
    pub fn of(&Table { bytes, count }: &Table<'a>) -> Self {
        let start = bytes.len().wrapping_sub(layout::sorted_size(count));
        let (order, id_size) = (bytes.get(start..).unwrap_or_default(), layout::id_size(count));
        let nibbles = order.get(id_size * count..).unwrap_or_default();
        let (shared, minima) =
            nibbles.split_at_checked(layout::nibbles_size(count)).unwrap_or_default();
        let id_mask = u32::MAX >> (32 - 8 * id_size);
        Self { order, id_size, id_mask, shared: Nibbles(shared), minima: Nibbles(minima) }
    }

    #[inline]
    pub fn id(&self, rank: usize) -> usize {
        (read_u32(self.order, self.id_size * rank) & self.id_mask) as usize
    }
}

#[derive(Clone)]
pub struct Walk<'a> {
    texts: Texts<'a>,
    sorted: Sorted<'a>,
    rank: usize,
    end: usize,
}

impl<'a> Table<'a> {
    pub fn walk(&self, group: usize) -> Walk<'a> {
        let ranks = self.ranks(group);
        Walk { texts: Texts::of(self), sorted: Sorted::of(self), rank: ranks.start, end: ranks.end }
    }

    /// A group's tokens, from the first that does not sort before `bytes`.
    pub fn walk_from(&self, group: usize, bytes: &[u8]) -> Walk<'a> {
        let mut walk = self.walk(group);
        let mut above = walk.end;
        while walk.rank < above {
            let middle = walk.rank.midpoint(above);
            match walk.texts.get(walk.sorted.id(middle)) {
                Some(text) if text < bytes => walk.rank = middle + 1,
                _ => above = middle,
            }
        }
        walk
    }
}

impl<'a> Walk<'a> {
    // See the walk over either version.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Entry<'a>> {
        if self.rank >= self.end {
            return None;
        }
        let (id, shared) = (self.sorted.id(self.rank), self.sorted.shared.get(self.rank));
        self.rank += 1;
        Some(Entry { id: id as u32, shared, bytes: self.texts.get(id)? })
    }

    #[inline]
    pub fn remaining(&self) -> usize {
        self.end.saturating_sub(self.rank)
    }

    #[inline]
    pub fn id_ahead(&self, places: usize) -> u32 {
        self.sorted.id(self.rank + places) as u32
    }

    #[inline]
    pub fn next_under(&mut self, length: usize) -> Option<u32> {
        let rank = self.rank;
        (rank < self.end && self.sorted.shared.get(rank) >= length).then(|| {
            self.rank += 1;
            self.sorted.id(rank) as u32
        })
    }

    #[inline]
    pub fn skip_past(&mut self, taken: usize) {
        if self.sorted.shared.get(self.rank) > taken {
            self.rank = self.next_sharing(taken.min(MAX_SHARED)).unwrap_or(self.end);
        }
    }

    /// The next rank that shares at most `most` bytes with the one before it.
    #[inline]
    fn next_sharing(&self, most: usize) -> Option<usize> {
        let Sorted { shared, minima, .. } = self.sorted;
        if let Some(rank) = shared.find_in_word(self.rank, most) {
            return Some(rank);
        }
        let mut word = self.rank / NIBBLES + 1;
        while word * NIBBLES < self.end {
            match minima.find_in_word(word, most) {
                Some(found) => return shared.find_in_word(found * NIBBLES, most),
                None => word = (word / NIBBLES + 1) * NIBBLES,
            }
        }
        None
    }
}
