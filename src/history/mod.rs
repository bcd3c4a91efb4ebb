//! The newest accepted tokens, in order and indexed by token.

mod bulk;
mod progress;

use core::mem;

use heapless::VecView;
pub(crate) use progress::Progress;

use crate::kernel::{Entries, ROOMY};

/// Ages and match lengths are `u16`.
pub(crate) const MAX_HISTORY: usize = u16::MAX as usize;

/// The sampler's history arrays, without their capacity in the type.
///
/// Beside the tokens in order there is an index: their *stamps*, sorted by token and oldest first
/// among equals. A stamp is the count of tokens accepted before, modulo 2¹⁶. Keeping that sorted costs one move
/// per accept, and spares every step a sort.
pub(crate) struct History<'a> {
    /// Oldest first.
    pub recent: &'a mut VecView<u32>,
    pub stamps: &'a mut [u16],
    /// Scratch for [`Self::find_repeats`], and between steps for sorting the index.
    pub repeats: &'a mut [u16],
    /// The window that `repeats` covers.
    pub repeats_window: usize,
    pub progress: &'a mut Progress,
}

impl History<'_> {
    pub fn reborrow(&mut self) -> History<'_> {
        let Self { recent, stamps, repeats, progress, .. } = self;
        History { recent, stamps, repeats, repeats_window: 0, progress }
    }

    pub fn clear(&mut self) {
        self.recent.clear();
        self.progress.accepted = 0;
    }

    /// What follows the accepted tokens in `transcript`, if it starts with them as far as they are
    /// remembered.
    pub fn rest_of<'t>(&self, transcript: &'t [u32]) -> Option<&'t [u32]> {
        let (old, new) =
            transcript.split_at_checked(usize::try_from(self.progress.accepted).ok()?)?;
        old.iter().rev().zip(self.recent.iter().rev()).all(|(a, b)| a == b).then_some(new)
    }

    pub fn push(&mut self, token: u32) {
        let len = self.recent.len();
        let (mut place, mut vacated) = (self.first_row(token + 1), len);
        if self.recent.push(token).is_err() {
            vacated = self.first_row(self.recent.first().copied().unwrap_or(token));
            place -= usize::from(vacated < place);
            move_gap(self.recent, 0, len.saturating_sub(1), token);
        }
        move_gap(self.stamps, vacated, place, self.progress.accepted as u16);
        self.progress.accepted = self.progress.accepted.wrapping_add(1);
    }

    /// The token of this row of the index.
    #[inline]
    fn token_at(&self, row: usize) -> Option<u32> {
        let len = self.recent.len();
        let age = (self.progress.accepted as u16).wrapping_sub(*self.stamps.get(..len)?.get(row)?);
        self.recent.get(len.wrapping_sub(age.into())).copied()
    }

    /// The first row whose token is at least `token`.
    fn first_row(&self, token: u32) -> usize {
        let (mut row, mut left) = (0, self.recent.len());
        while left > 0 {
            let half = left.div_ceil(2);
            let is_below = self.token_at(row + half - 1).is_some_and(|other| other < token);
            (row, left) = (row + half * usize::from(is_below), left - half);
        }
        row
    }

    pub fn ends_with(&self, tokens: &[u32]) -> bool {
        let mut newest = self.recent.iter().rev();
        tokens.iter().rev().all(|token| newest.next() == Some(token))
    }

    pub fn has_forgotten(&self) -> bool {
        self.progress.accepted > self.recent.len() as u64
    }

    pub fn largest_token(&self) -> Option<u32> {
        self.token_at(self.recent.len().wrapping_sub(1))
    }

    /// The lowest token in the history that is at least `from`.
    pub fn next_token(&self, from: u32) -> Option<u32> {
        self.token_at(self.first_row(from))
    }

    /// How many tokens ago `token` occurred, within the newest `window`; oldest first.
    pub fn ages(&self, token: u32, window: usize) -> Ages<'_> {
        Ages { history: self, row: self.first_row(token), token, window }
    }

    /// The next entry whose token is in the history, and that token's ages. `cursor` starts at
    /// its default, and keeps the place in both.
    pub fn next_seen<'e>(
        &self,
        entries: &'e mut Entries<'_>,
        cursor: &mut Cursor,
        window: usize,
    ) -> Option<(&'e mut f32, Ages<'_>)> {
        let Cursor { mut entry, mut row } = *cursor;
        if entry == 0 {
            row = self.first_row(*entries.ids.first()?);
        }
        let (mut id, mut token) = (*entries.ids.get(entry)?, self.token_at(row)?);
        while id != token {
            if token < id {
                row += 1;
                token = self.token_at(row)?;
            } else {
                entry += 1;
                id = *entries.ids.get(entry)?;
            }
        }
        *cursor = Cursor { entry: entry + 1, row };
        Some((entries.scores.get_mut(entry)?, Ages { history: self, row, token, window }))
    }

    /// Prepares [`Self::repeat_before`] for windows up to `window`, in linear time: it is the
    /// Z-function of the history read backwards.
    pub fn find_repeats(&mut self, window: usize) {
        // An earlier stage's operation may still read the lengths for a wider window.
        if window <= self.repeats_window {
            return;
        }
        self.repeats_window = window;
        let len = self.recent.len();
        let tokens = self.recent.get(len.saturating_sub(window)..).unwrap_or_default();
        let at_age = |age: usize| tokens.get(tokens.len().wrapping_sub(age + 1));
        // The ages `copy..copy_end` are known to repeat the newest tokens.
        let (mut copy, mut copy_end) = (0, 0);
        for shift in 1..tokens.len() {
            let mut length = 0;
            if shift < copy_end {
                let mirrored = self.repeats.get(shift - copy).map_or(0, |&length| length.into());
                length = (copy_end - shift).min(mirrored);
            }
            while at_age(shift + length).is_some_and(|token| Some(token) == at_age(length)) {
                length += 1;
            }
            if shift + length > copy_end {
                (copy, copy_end) = (shift, shift + length);
            }
            if let Some(slot) = self.repeats.get_mut(shift) {
                *slot = length as u16;
            }
        }
    }

    /// How many of the newest tokens also stand just before the token of this age, in `window`.
    pub fn repeat_before(&self, age: usize, window: usize) -> usize {
        let room = window.min(self.recent.len()).saturating_sub(age + 1);
        self.repeats.get(age + 1).map_or(0, |&length| room.min(length.into()))
    }
}

/// A place in a merge of entries with the index.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    entry: usize,
    row: usize,
}

/// The ages of one token's occurrences; 0 is the newest token.
pub(crate) struct Ages<'a> {
    history: &'a History<'a>,
    row: usize,
    pub token: u32,
    window: usize,
}

impl Iterator for Ages<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while self.history.token_at(self.row)? == self.token {
            let stamp = *self.history.stamps.get(self.row)?;
            let age = usize::from(
                (self.history.progress.accepted as u16).wrapping_sub(stamp).wrapping_sub(1),
            );
            self.row += 1;
            if age < self.window {
                return Some(age);
            }
        }
        None
    }
}

/// Drops the value at `from`, moves those up to `to` over by one, and puts `value` at `to`.
fn move_gap<T: Copy>(values: &mut [T], from: usize, to: usize, mut value: T) {
    let Some(span @ [_, ..]) = values.get_mut(from.min(to)..from.max(to) + 1) else { return };
    let (last, is_leftward) = (span.len() - 1, from < to);
    if ROOMY {
        // Apart, or the compiler cannot see that the ranges fit and keeps a panic.
        if is_leftward {
            span.copy_within(1.., 0)
        } else {
            span.copy_within(..last, 1)
        }
        values.get_mut(to).into_iter().for_each(|slot| *slot = value);
    } else if is_leftward {
        // A chip's `memmove` takes 1.5 KB of flash.
        span.iter_mut().rev().for_each(|slot| value = mem::replace(slot, value));
    } else {
        span.iter_mut().for_each(|slot| value = mem::replace(slot, value));
    }
}
