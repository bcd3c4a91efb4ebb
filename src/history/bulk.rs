//! Changes of many tokens at once, in time that grows in step with the history.
//!
//! Firmware that only accepts a token at a time links none of this.

use super::{History, move_gap};
use crate::kernel::{ROOMY, THRIFTY};

/// A change of one token moves much of the history. For more than this many, indexing all of it
/// anew is quicker.
const FEW: usize = 32;
/// The bits of a token that one pass of the sort orders by. Each value takes a counter on the stack.
const DIGIT_BITS: usize = if ROOMY { 8 } else { 4 };
const DIGITS: usize = 1 << DIGIT_BITS;

impl History<'_> {
    pub fn extend(&mut self, tokens: &[u32]) {
        if tokens.len() <= FEW {
            return tokens.iter().for_each(|&token| self.push(token));
        }
        let (len, capacity) = (self.recent.len(), self.recent.capacity());
        let kept = len.min(capacity.saturating_sub(tokens.len()));
        for to in 0..kept {
            if let Some(&token) = self.recent.get(to + len - kept)
                && let Some(slot) = self.recent.get_mut(to)
            {
                *slot = token;
            }
        }
        self.recent.truncate(kept);
        let newest = tokens.iter().skip(tokens.len().saturating_sub(capacity));
        self.append(newest.copied(), self.progress.accepted.wrapping_add(tokens.len() as u64));
    }

    /// Remembers these tokens, which must fit, as the last of `accepted`.
    pub fn append(&mut self, tokens: impl Iterator<Item = u32>, accepted: u64) {
        tokens.for_each(|token| _ = self.recent.push(token));
        self.progress.accepted = accepted;
        self.index();
    }

    /// Becomes the history of some start of `transcript`, and returns the rest of that.
    pub fn rewind<'t>(&mut self, transcript: &'t [u32]) -> &'t [u32] {
        self.take_back(transcript).unwrap_or_else(|| {
            self.clear();
            transcript
        })
    }

    /// [`Self::rewind`], if few tokens need to change.
    fn take_back<'t>(&mut self, transcript: &'t [u32]) -> Option<&'t [u32]> {
        let len = self.recent.len();
        let forgotten = usize::try_from(self.progress.accepted.checked_sub(len as u64)?).ok()?;
        let (older, newer) = transcript.split_at_checked(forgotten)?;
        let kept =
            self.recent.iter().zip(newer).take_while(|(ours, theirs)| ours == theirs).count();
        // The room that this makes goes to tokens that had been forgotten.
        let recalled = older.len().min(self.recent.capacity() - kept);
        if THRIFTY || len - kept + recalled > FEW {
            return None;
        }
        (kept..len).for_each(|_| self.pop());
        older.iter().rev().take(recalled).for_each(|&token| self.push_oldest(token));
        newer.get(kept..)
    }

    fn pop(&mut self) {
        let Some(&token) = self.recent.last() else { return };
        let row = self.first_row(token + 1).saturating_sub(1);
        self.recent.pop();
        move_gap(self.stamps, row, self.recent.len(), 0);
        self.progress.accepted = self.progress.accepted.wrapping_sub(1);
    }

    fn push_oldest(&mut self, token: u32) {
        let (len, row) = (self.recent.len(), self.first_row(token));
        if self.recent.push(token).is_ok() {
            move_gap(self.recent, len, 0, token);
            move_gap(self.stamps, len, row, self.oldest_stamp());
        }
    }

    fn oldest_stamp(&self) -> u16 {
        (self.progress.accepted as u16).wrapping_sub(self.recent.len() as u16)
    }

    /// Sorts the stamps by a digit of their tokens at a time, lowest first, which keeps equal
    /// tokens oldest first. It works in `repeats`, which holds nothing between steps.
    fn index(&mut self) {
        let (oldest, tokens) = (self.oldest_stamp(), self.recent.as_slice());
        let stamps = self.stamps.get_mut(..tokens.len()).unwrap_or_default();
        (0..).zip(&mut *stamps).for_each(|(place, stamp): (u32, _)| {
            *stamp = oldest.wrapping_add(place as u16);
        });
        let used_bits = u32::BITS - tokens.iter().fold(0, |all, token| all | token).leading_zeros();
        for pass in 0..(used_bits as usize).div_ceil(DIGIT_BITS) {
            let digit = |token: u32| (token >> (pass * DIGIT_BITS)) as usize % DIGITS;
            let mut next_rows = [0_u16; DIGITS];
            for &token in tokens {
                next_rows.get_mut(digit(token)).into_iter().for_each(|count| *count += 1);
            }
            next_rows.iter_mut().fold(0, |row, count| row + core::mem::replace(count, row));
            for &stamp in &*stamps {
                if let Some(&token) = tokens.get(usize::from(stamp.wrapping_sub(oldest)))
                    && let Some(row) = next_rows.get_mut(digit(token))
                    && let Some(slot) = self.repeats.get_mut(usize::from(*row))
                {
                    (*slot, *row) = (stamp, *row + 1);
                }
            }
            stamps.iter_mut().zip(&*self.repeats).for_each(|(stamp, sorted)| *stamp = *sorted);
        }
    }
}
