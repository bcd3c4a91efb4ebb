//! The newest accepted tokens, in order and indexed by token.

use heapless::VecView;

use crate::kernel::Entries;

/// Ages and match lengths are `u16`.
pub(crate) const MAX_HISTORY: usize = u16::MAX as usize;

/// The sampler's history arrays, without their capacity in the type.
///
/// Beside the tokens in order there is an index: the same tokens sorted, oldest first among
/// equals, each with the count of tokens accepted before it. Keeping that sorted costs one move
/// per accept, and spares every step a sort.
pub(crate) struct History<'a> {
    /// Oldest first.
    pub recent: &'a mut VecView<u32>,
    pub sorted: &'a mut [u32],
    pub stamps: &'a mut [u16],
    /// Scratch for [`Self::find_repeats`].
    pub repeats: &'a mut [u16],
    /// The window that `repeats` covers.
    pub repeats_window: usize,
    /// Tokens accepted since the last reset, the forgotten ones included.
    pub accepted: &'a mut u64,
}

impl History<'_> {
    pub fn clear(&mut self) {
        self.recent.clear();
        *self.accepted = 0;
    }

    pub fn extend(&mut self, tokens: &[u32]) {
        // Those that would be forgotten at once are only counted.
        let (forgotten, kept) = tokens
            .split_at_checked(tokens.len().saturating_sub(self.recent.capacity()))
            .unwrap_or_default();
        if !forgotten.is_empty() {
            self.recent.clear();
            *self.accepted = self.accepted.wrapping_add(forgotten.len() as u64);
        }
        kept.iter().for_each(|&token| self.push(token));
    }

    /// What follows the accepted tokens in `transcript`, if it starts with them as far as they are
    /// remembered.
    pub fn rest_of<'t>(&self, transcript: &'t [u32]) -> Option<&'t [u32]> {
        let (old, new) = transcript.split_at_checked(usize::try_from(*self.accepted).ok()?)?;
        old.iter().rev().zip(self.recent.iter().rev()).all(|(a, b)| a == b).then_some(new)
    }

    fn push(&mut self, token: u32) {
        let mut place = self.index().partition_point(|&other| other <= token);
        let mut vacated = self.recent.len();
        if self.recent.push(token).is_err() {
            let oldest = self.recent.first().copied().unwrap_or(token);
            vacated = self.index().partition_point(|&other| other < oldest);
            place -= usize::from(vacated < place);
            let newest = self.recent.len().saturating_sub(1);
            move_gap(self.recent, 0, newest, token);
        }
        move_gap(self.sorted, vacated, place, token);
        move_gap(self.stamps, vacated, place, *self.accepted as u16);
        *self.accepted = self.accepted.wrapping_add(1);
    }

    fn index(&self) -> &[u32] {
        self.sorted.get(..self.recent.len()).unwrap_or_default()
    }

    pub fn largest_token(&self) -> Option<u32> {
        self.index().last().copied()
    }

    /// The lowest token in the history that is at least `from`.
    pub fn next_token(&self, from: u32) -> Option<u32> {
        let index = self.index();
        index.get(index.partition_point(|&token| token < from)).copied()
    }

    /// How many tokens ago `token` occurred, within the newest `window`; oldest first.
    pub fn ages(&self, token: u32, window: usize) -> Ages<'_> {
        self.ages_at(self.index().partition_point(|&other| other < token), token, window)
    }

    #[inline]
    fn ages_at(&self, row: usize, token: u32, window: usize) -> Ages<'_> {
        let rows = self.index().get(row..).unwrap_or_default();
        let len = rows.iter().take_while(|&&other| other == token).count();
        let stamps = self.stamps.get(row..row + len).unwrap_or_default();
        Ages { stamps: stamps.iter(), newest: (*self.accepted as u16).wrapping_sub(1), window }
    }

    /// Calls `edit` for each entry whose token is in the history.
    #[inline]
    pub fn for_each_seen(
        &self,
        entries: &mut Entries<'_>,
        window: usize,
        mut edit: impl FnMut(u32, &mut f32, Ages<'_>),
    ) {
        let (index, Some(&first)) = (self.index(), entries.ids.first()) else { return };
        let mut row = index.partition_point(|&token| token < first);
        for (id, score) in entries.iter_mut() {
            while index.get(row).is_some_and(|&token| token < id) {
                row += 1;
            }
            match index.get(row) {
                Some(&token) if token == id => edit(id, score, self.ages_at(row, id, window)),
                Some(_) => {}
                None => break,
            }
        }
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

/// The ages of one token's occurrences; 0 is the newest token.
pub(crate) struct Ages<'a> {
    stamps: core::slice::Iter<'a, u16>,
    newest: u16,
    window: usize,
}

impl Iterator for Ages<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let ages = self.stamps.by_ref().map(|&stamp| usize::from(self.newest.wrapping_sub(stamp)));
        ages.into_iter().find(|&age| age < self.window)
    }
}

/// Drops the value at `from`, moves those up to `to` over by one, and puts `value` at `to`.
fn move_gap<T: Copy>(values: &mut [T], from: usize, to: usize, value: T) {
    let Some(span @ [_, ..]) = values.get_mut(from.min(to)..from.max(to) + 1) else { return };
    let last = span.len() - 1;
    if from < to {
        span.copy_within(1.., 0);
    } else {
        span.copy_within(..last, 1);
    }
    if let Some(slot) = values.get_mut(to) {
        *slot = value;
    }
}
