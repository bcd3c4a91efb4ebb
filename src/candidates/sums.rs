//! Questions that add something up over all the candidates.

use super::{Candidates, Next};
use crate::kernel::{Softmax, Sums, rank, unrank};

impl Candidates<'_> {
    /// The floor of a scan that needs no candidate at or below `gap`. Working it out costs a chip
    /// more than looking at a few extra candidates in the buffer.
    #[inline(never)]
    pub(crate) fn scan_floor(&self, softmax: &Softmax, gap: f32) -> f32 {
        if self.buffer.is_complete() { f32::MIN } else { softmax.floor_at(gap) }
    }

    /// The sum of the weights.
    pub(crate) fn mass(&mut self, softmax: &Softmax) -> u64 {
        let (kernel, mut mass) = (self.scanner.context.kernel, 0);
        self.scan(self.scan_floor(softmax, Softmax::WEIGHTLESS), |_, scores| {
            mass += kernel.mass(softmax, scores);
            Next::Continue
        });
        mass
    }

    /// The lowest score, and how many candidates there are.
    pub(crate) fn worst_and_count(&mut self) -> (f32, usize) {
        let (mut worst, mut count) = (rank(f32::INFINITY), 0);
        self.scan(f32::MIN, |_, scores| {
            worst = scores.iter().fold(worst, |worst, &score| worst.min(rank(score)));
            count += scores.len();
            Next::Continue
        });
        (unrank(worst), count)
    }

    /// 1 / p_max.
    pub(crate) fn partition(&mut self, softmax: &Softmax) -> f32 {
        self.mass(softmax) as f32 / Softmax::UNIT
    }

    /// The sums over the candidates with a gap of at least `least_gap`.
    pub(crate) fn sums(&mut self, softmax: &Softmax, least_gap: f32) -> Sums {
        let (kernel, mut sums) = (self.scanner.context.kernel, Sums::default());
        self.scan(self.scan_floor(softmax, least_gap), |_, scores| {
            sums = sums + kernel.sums(softmax, scores);
            Next::Continue
        });
        sums
    }
}
