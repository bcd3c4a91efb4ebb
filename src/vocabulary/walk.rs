//! A group's tokens in sorted order, which can be walked like a trie.

use core::ops::Range;

use super::Vocabulary;
use super::group::{LENGTH_BITS, LONGEST_SHAPED, SHAPED};

/// Longer common prefixes are given as this long, which bounds the memory of a walk.
pub(crate) const MAX_SHARED: usize = 15;
/// Words of a mask that are compared by length at a time.
const TILE: usize = 32;

/// One token of a walk.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub id: u32,
    /// How many bytes it has in common with the entry that the walk gave before it.
    pub shared: usize,
    pub bytes: &'a [u8],
}

/// The tokens of a group, by their bytes and then their ids.
#[derive(Clone)]
pub(crate) struct Walk<'a> {
    vocabulary: Vocabulary<'a>,
    span: Range<usize>,
}

impl<'a> Iterator for Walk<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        let record = self.vocabulary.record(self.span.start).filter(|_| !self.span.is_empty())?;
        self.span.start = record.next;
        Some(Entry { id: record.id, shared: record.shared.min(MAX_SHARED), bytes: record.bytes })
    }
}

impl Walk<'_> {
    /// Passes over the tokens that have more than `taken` bytes in common with the last entry.
    /// From [`MAX_SHARED`] on, it may leave them.
    #[inline]
    pub fn skip_past(&mut self, taken: usize) {
        while let Some(record) = self.vocabulary.record(self.span.start) {
            if record.shared <= taken {
                break;
            }
            self.span.start = record.skip.max(record.next);
        }
    }
}

impl<'a> Vocabulary<'a> {
    pub(crate) fn walk(&self, group: usize) -> Walk<'a> {
        Walk { vocabulary: *self, span: self.span(group) }
    }

    pub(crate) fn ids(&self, group: usize) -> impl Iterator<Item = u32> + use<'a> {
        self.walk(group).map(|entry| entry.id)
    }

    /// About how many tokens a group has; 0 only if it has none.
    pub(crate) fn group_size(&self, group: usize) -> usize {
        self.span(group).len().div_ceil(16)
    }

    /// Sets the bits of each shaped group's tokens that have at most its limit of characters.
    /// `mask` holds the words from `first_word` on.
    pub(crate) fn allow_shaped(&self, limits: &[u32; SHAPED], first_word: usize, mask: &mut [u32]) {
        let plane_from = |plane, start: usize| {
            let words = self.plane(plane).get(first_word + start..).unwrap_or_default();
            words.iter().map(|word| u32::from_le_bytes(*word))
        };
        for (group, &limit) in limits.iter().enumerate().filter(|(_, limit)| **limit > 0) {
            if limit == LONGEST_SHAPED {
                mask.iter_mut().zip(plane_from(group, 0)).for_each(|(word, bits)| *word |= bits);
                continue;
            }
            // Compares 32 lengths to a word with the limit, from the lowest bit up.
            for (tile, words) in mask.chunks_mut(TILE).enumerate() {
                let mut longer = [0; TILE];
                for bit in 0..LENGTH_BITS {
                    let pairs = longer.iter_mut().zip(plane_from(SHAPED + bit, tile * TILE));
                    match limit >> bit & 1 {
                        0 => pairs.for_each(|(longer, has_bit)| *longer |= has_bit),
                        _ => pairs.for_each(|(longer, has_bit)| *longer &= has_bit),
                    }
                }
                let members = plane_from(group, tile * TILE);
                for ((word, members), longer) in words.iter_mut().zip(members).zip(&longer) {
                    *word |= members & !longer;
                }
            }
        }
    }
}
