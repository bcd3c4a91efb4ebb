//! Bit sets over the ids, which settle a group of tokens without reading any.

use core::ops::Range;

use super::group::{LENGTH_BITS, SHAPED};
use super::{Version, Vocabulary};

/// Words of a mask that are compared by length at a time.
const TILE: usize = if cfg!(target_os = "none") { 32 } else { 128 };

/// A bit for each token, in the words of a mask.
#[derive(Clone, Copy)]
pub(super) struct Plane<'a>(&'a [[u8; 4]]);

impl<'a> Plane<'a> {
    pub fn at(table: &'a [u8], place: Range<usize>) -> Self {
        Self(table.get(place).unwrap_or_default().as_chunks().0)
    }

    pub fn word(self, word: usize) -> u32 {
        self.0.get(word).map_or(0, |word| u32::from_le_bytes(*word))
    }

    pub fn words_from(self, word: usize) -> impl Iterator<Item = u32> + use<'a> {
        self.0.get(word..).unwrap_or_default().iter().map(|word| u32::from_le_bytes(*word))
    }
}

impl Vocabulary<'_> {
    /// Sets the bits of each shaped group's tokens that have at most its limit of characters.
    /// `mask` holds the words from `first_word` on.
    pub(crate) fn allow_shaped(&self, limits: &[u32; SHAPED], first_word: usize, mask: &mut [u32]) {
        let mut settled = 0;
        for (group, &limit) in limits.iter().enumerate() {
            if limit == 0 || settled >> group & 1 == 1 {
                continue;
            }
            // Groups with one limit go together. Inside a string, that is all of them.
            let groups = limits.iter().rfold(0, |set, &other| set << 1 | u8::from(other == limit));
            settled |= groups;
            for (tile, words) in mask.chunks_mut(TILE).enumerate() {
                let (at, mut longer) = (first_word + tile * TILE, [0; TILE]);
                let longer = longer.get_mut(..words.len()).unwrap_or_default();
                self.mark_longer(limit, at, longer);
                match self.version() {
                    Version::One(table) => table.allow(groups, at, longer, words),
                    Version::Two(table) => table.allow(groups, at, longer, words),
                }
            }
        }
    }

    /// Compares 32 lengths to a word with the limit, from its lowest clear bit up.
    fn mark_longer(&self, limit: u32, first_word: usize, longer: &mut [u32]) {
        for bit in limit.trailing_ones() as usize..LENGTH_BITS {
            let plane = match self.version() {
                Version::One(table) => table.length_plane(bit),
                Version::Two(table) => table.length_plane(bit),
            };
            let pairs = longer.iter_mut().zip(plane.words_from(first_word));
            match limit >> bit & 1 {
                0 => pairs.for_each(|(longer, has_bit)| *longer |= has_bit),
                _ => pairs.for_each(|(longer, has_bit)| *longer &= has_bit),
            }
        }
    }

    /// The tokens without a shape among the 32 of one word of a mask.
    pub(crate) fn unshaped(&self, word: usize) -> u32 {
        match self.version() {
            Version::One(table) => table.unshaped(word),
            Version::Two(table) => table.unshaped(word),
        }
    }
}
