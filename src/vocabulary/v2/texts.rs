//! Finds a token's text by its id.
//!
//! Each token has the low byte of its text's offset, and each block of tokens a whole offset.

use core::ops::Range;

use super::Table;
use super::layout::{self, BLOCK, LONG, LOWS_AT};

#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    table: &'a [u8],
    /// One for each token, and one for the end of the last.
    lows: &'a [u8],
    bases: &'a [[u8; 4]],
}

impl<'a> Texts<'a> {
    #[inline]
    pub fn of(&Table { bytes, count }: &Table<'a>) -> Self {
        let (lows, bases) = bytes
            .get(LOWS_AT..layout::plane_at(count, 0))
            .and_then(|both| both.split_at_checked(count + 1))
            .unwrap_or_default();
        Self { table: bytes, lows, bases: bases.as_chunks().0 }
    }

    // One copy saves firmware 700 bytes.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn get(&self, id: usize) -> Option<&'a [u8]> {
        self.table.get(self.place(id)?)
    }

    #[inline]
    pub fn place(&self, id: usize) -> Option<Range<usize>> {
        let (&low, &next_low) = (self.lows.get(id)?, self.lows.get(id + 1)?);
        let (next_base, base) = (self.base(id / BLOCK + 1)?, self.base(id / BLOCK)?);
        if next_base.wrapping_sub(base) >= LONG {
            return self.place_by_lengths(id);
        }
        let start = base.wrapping_add(low.wrapping_sub(base as u8).into());
        Some(start..start.wrapping_add(next_low.wrapping_sub(low).into()))
    }

    /// Few blocks are so long as to need this.
    #[cold]
    fn place_by_lengths(&self, id: usize) -> Option<Range<usize>> {
        Some(self.add_up(id)?..self.add_up(id + 1)?)
    }

    #[inline]
    fn base(&self, block: usize) -> Option<usize> {
        self.bases.get(block).map(|base| u32::from_le_bytes(*base) as usize)
    }

    /// A text's offset, from the lengths of those before it in its block.
    fn add_up(&self, id: usize) -> Option<usize> {
        let first = id - id % BLOCK;
        let lows = self.lows.get(first..=id)?;
        let short = lows.iter().zip(lows.get(1..)?).map(|(low, next)| next.wrapping_sub(*low));

        // An entry is an id, above its length's high byte. Unused ones are zero, and come first.
        let longs = self.table.get(layout::longs_at(self.lows.len() - 1)..self.base(0)?)?;
        let (longs, owner) = (longs.as_chunks().0, |entry| u32::from_le_bytes(entry) as usize >> 8);
        let used = |&&entry: &&[u8; 4]| entry != [0; 4];
        let from = longs.partition_point(|entry| !used(&entry) || owner(*entry) < first);
        let long = longs.get(from..)?.iter().take(BLOCK).take_while(|entry| owner(**entry) < id);

        let lengths = short.map(usize::from).chain(long.map(|entry| LONG * usize::from(entry[0])));
        self.base(id / BLOCK)?.checked_add(lengths.sum())
    }
}
