//! Remembers which irregular tokens one state allows.
//!
//! Inside a string the state is the same from token to token, and walking these tokens is most of a
//! mask's work. The record is part of the arena's cache: a head, and then a bit for each rank.

use super::arena::{State, UNKNOWN};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::vocabulary::group::IRREGULAR;

/// The state, the longest token's bytes, and in two halves the fewest tokens that may be left.
const HEAD: usize = 4;
/// Under a limit, a record is made only if it would hold for this many more tokens.
const LIFETIME: u32 = 16;
/// It takes at most one word in this many.
const SHARE: usize = 16;

impl Automaton<'_> {
    /// Shows `allow` the recorded tokens, if they are those of `state` and none is over `longest`.
    pub fn replay(
        &mut self,
        state: State,
        longest: usize,
        allow: &mut dyn FnMut(usize, u32) -> bool,
    ) -> Option<()> {
        let words = self.record_words()?;
        let (&mut [recorded, length, low, high], bits) =
            self.arena.record(words)?.split_first_chunk_mut()?;
        let fewest = u32::from(low) | u32::from(high) << 16;
        let is_in_time = self.limit.is_none_or(|limit| limit.left >= fewest);
        (recorded == state && usize::from(length) <= longest && is_in_time).then_some(())?;
        let walk = self.vocabulary.walk(IRREGULAR);
        for (first, &mut mut word) in (0..).step_by(16).zip(bits) {
            while word != 0 {
                if !allow(IRREGULAR, walk.id_ahead(first + word.trailing_zeros() as usize)) {
                    return Some(());
                }
                word &= word - 1;
            }
        }
        Some(())
    }

    /// Clears the record, or makes room for one, and returns its words.
    pub fn begin_record(&mut self) -> Option<usize> {
        let words = self.record_words()?;
        self.arena.make_record(words);
        self.arena.record(words)?.fill(UNKNOWN);
        Some(words)
    }

    /// Notes a token that the state takes as text, and that leads to `cursor`. `None` ends the record.
    #[inline]
    pub fn note(&mut self, words: usize, rank: usize, length: usize, cursor: Cursor) -> Option<()> {
        self.fits_before(cursor, LIFETIME).ok()?.then_some(())?;
        let ([_, longest, ..], bits) = self.arena.record(words)?.split_first_chunk_mut::<HEAD>()?;
        *longest = (length as u16).max(*longest);
        *bits.get_mut(rank / 16)? |= 1 << (rank % 16);
        Some(())
    }

    pub fn seal_record(&mut self, words: usize, state: State) {
        let fewest = self.limit.map_or(0, |limit| limit.left.saturating_sub(LIFETIME - 1));
        if let Some([recorded, _, low, high, ..]) = self.arena.record(words) {
            (*recorded, *low, *high) = (state, fewest as u16, (fewest >> 16) as u16);
        }
    }

    fn record_words(&self) -> Option<usize> {
        let words = HEAD + self.vocabulary.walk(IRREGULAR).remaining()?.div_ceil(16);
        (SHARE * words <= self.arena.size()).then_some(words)
    }
}
