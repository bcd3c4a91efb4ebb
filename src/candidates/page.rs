//! A page of sorted scores. Without ids, far more of them fit a host's stack than its buffer.

use super::Next;
use crate::kernel::{Kernel, is_live, rank, unrank};

pub(super) const ROOM: usize = 2048;
/// How many scores a page aims for, and keeps when it overflows.
pub(super) const AIM: usize = ROOM / 4 * 3;
/// How many scores are looked at before a raised floor takes effect.
const RUN: usize = 1024;

/// All the scores from `floor` to `top`. The floor rises as the page overflows.
pub(super) struct Page {
    top: f32,
    /// How many scores equal to `top` are still to be left out.
    skip: usize,
    pub floor: f32,
    /// How many equal the floor. They are only counted, so that no tie is too large for a page.
    at_floor: usize,
    /// The least number of scores that an overflow leaves.
    pub keep: usize,
    /// The others, as their ranks' distances from that of `top`.
    depths: [u32; ROOM],
    len: usize,
    spare: [u32; ROOM],
}

impl Page {
    pub fn new(top: f32, skip: usize) -> Self {
        let (depths, spare) = ([0; ROOM], [0; ROOM]);
        Self { top, skip, floor: f32::MIN, at_floor: 0, keep: AIM, depths, len: 0, spare }
    }

    pub fn visit(&mut self, kernel: Kernel, scores: &[f32]) -> Next {
        for run in scores.chunks(RUN) {
            kernel.each_within(run, [self.floor, self.top], |score| self.add(score));
        }
        Next::Raise(self.floor)
    }

    #[inline]
    fn add(&mut self, score: f32) {
        if self.skip > 0 && score == self.top {
            self.skip -= 1;
        } else if score <= self.floor {
            self.at_floor += usize::from(score == self.floor);
        } else if let Some(slot) = self.depths.get_mut(self.len) {
            *slot = rank(self.top) - rank(score);
            self.len += 1;
            // A page that needs few scores gets its floor sooner.
            if self.len == ROOM.min(4 * self.keep + 64) {
                self.raise_floor();
            }
        }
    }

    #[cold]
    fn raise_floor(&mut self) {
        self.sort();
        let depths = self.depths.get(..self.len).unwrap_or_default();
        let Some(&last) = depths.get(self.keep - 1) else { return };
        self.len = depths.partition_point(|&depth| depth < last);
        self.at_floor = depths.partition_point(|&depth| depth <= last) - self.len;
        self.floor = unrank(rank(self.top) - last);
    }

    /// A radix sort. A page is narrow, so it seldom takes all four bytes.
    pub fn sort(&mut self) {
        let (Some(depths), Some(spare)) =
            (self.depths.get_mut(..self.len), self.spare.get_mut(..self.len))
        else {
            return;
        };
        let used = depths.iter().fold(0, |used, depth| used | depth);
        for shift in [0, 8, 16, 24].into_iter().filter(|shift| used >> shift & 0xff != 0) {
            sort_by_byte(depths, spare, shift);
        }
    }

    pub fn scores(&self) -> impl Iterator<Item = f32> {
        let above = self.depths.iter().take(self.len).map(|depth| unrank(rank(self.top) - depth));
        above.chain(core::iter::repeat_n(self.floor, self.at_floor))
    }

    /// The next page's floor if the scores go on as densely. A thin page gives no guess, so at
    /// least every other one is well filled.
    pub fn next_floor(&self) -> Option<f32> {
        let count = self.len + self.at_floor;
        let floor = self.floor - (self.top - self.floor) * (AIM as f32 / count as f32);
        (count >= AIM / 4 && is_live(floor) && floor < self.floor).then_some(floor)
    }

    /// Empties the page, for the scores below its own.
    pub fn turn(&mut self, floor: f32) {
        (self.top, self.floor) = (unrank(rank(self.floor) - 1), floor);
        (self.skip, self.at_floor, self.len) = (0, 0, 0);
    }
}

/// A stable counting sort.
#[allow(clippy::indexing_slicing, reason = "a byte indexes 256 places")]
fn sort_by_byte(words: &mut [u32], spare: &mut [u32], shift: u32) {
    let byte = |word: u32| usize::from((word >> shift) as u8);
    let mut places = [0u16; 256];
    for (&word, copy) in words.iter().zip(spare.iter_mut()) {
        places[byte(word)] += 1;
        *copy = word;
    }
    let mut next = 0;
    for place in &mut places {
        (*place, next) = (next, next + *place);
    }
    for &word in spare.iter() {
        let place = &mut places[byte(word)];
        if let Some(slot) = words.get_mut(usize::from(*place)) {
            *slot = word;
        }
        *place += 1;
    }
}
