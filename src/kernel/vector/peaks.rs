//! Finding the block maxima, and a floor from them.

use fearless_simd::prelude::*;

use super::{Floats, LANES, LOWEST, Vector, highest_lane, raise};
use crate::kernel::{Encoding, Peaks};

/// The least block, and the step of the inner loop.
const UNIT: usize = 128;

impl Vector {
    pub fn find_peaks<E: Encoding>(self, encoding: &E, row: &[E::Raw], peaks: &mut Peaks) {
        let least_block = row.len().div_ceil(peaks.maxima.len()).max(UNIT);
        peaks.shift = least_block.next_power_of_two().trailing_zeros();
        let units_per_block = ((1 << peaks.shift) / UNIT).max(1);
        peaks.blocks = row.len().div_ceil(units_per_block * UNIT);
        let (units, tail) = row.as_chunks::<UNIT>();
        vectorize!(self, {
            if units_per_block == 1 {
                // The usual case, which an inner loop of unknown length would slow by a fifth.
                for (unit, peak) in units.iter().zip(&mut peaks.maxima) {
                    *peak = highest_lane(self.lane_maxima(encoding, unit));
                }
            } else {
                for (block, peak) in units.chunks(units_per_block).zip(&mut peaks.maxima) {
                    let mut best = self.floats(LOWEST);
                    for unit in block {
                        best = raise(best, self.lane_maxima(encoding, unit));
                    }
                    *peak = highest_lane(best);
                }
            }
            let Some(peak) = peaks.maxima.get_mut(peaks.blocks.wrapping_sub(1)) else { return };
            let (vectors, rest) = tail.as_chunks();
            let mut best = self.floats(*peak);
            for raw in vectors {
                best = raise(best, self.decode(encoding, raw));
            }
            for &raw in rest {
                best = raise(best, self.floats(encoding.score(raw)));
            }
            *peak = highest_lane(best);
        });
    }

    #[inline(always)]
    fn lane_maxima<E: Encoding>(self, encoding: &E, unit: &[E::Raw; UNIT]) -> Floats {
        let [mut even, mut odd] = [self.floats(LOWEST); 2];
        for [a, b, c, d] in unit.as_chunks().0.as_chunks().0 {
            even = raise(raise(even, self.decode(encoding, a)), self.decode(encoding, c));
            odd = raise(raise(odd, self.decode(encoding, b)), self.decode(encoding, d));
        }
        raise(even, odd)
    }

    /// Bisects for a score that `want` block maxima reach, give or take an eighth.
    pub fn guess_floor(self, peaks: &Peaks, want: usize) -> Option<f32> {
        const ROUNDS: usize = 8;
        // Whole groups of four vectors; the maxima are padded.
        let groups = peaks
            .maxima
            .as_chunks()
            .0
            .as_chunks::<4>()
            .0
            .get(..peaks.blocks.div_ceil(4 * LANES))?;
        let stride = want.div_ceil(4 * LANES).max(1);
        if want > peaks.blocks {
            return None;
        }
        vectorize!(self, {
            // Each lane of each strided set has a maximum of its own, so `want` reach the least.
            let (mut low, mut high) = (self.floats(f32::INFINITY), self.floats(LOWEST));
            for set in 0..stride {
                let (mut bests, mut at) = ([self.floats(LOWEST); 4], set);
                while let Some(group) = groups.get(at) {
                    for (best, lanes) in bests.iter_mut().zip(group) {
                        *best = raise(*best, self.load(lanes));
                    }
                    at += stride;
                }
                for best in bests {
                    // Lanes of padding or of masked blocks would leave nothing to bisect.
                    low = low.min(best.simd_gt(LOWEST).select(best, low));
                    high = raise(high, best);
                }
            }
            let (mut low, mut high) = (low.reduce_min(), highest_lane(high));
            if want == 1 || high == LOWEST {
                return (high > LOWEST).then_some(high);
            }
            for _ in 0..ROUNDS {
                let middle = 0.5 * low + 0.5 * high;
                let count = self.count_at_least(groups.as_flattened(), middle);
                (low, high) = if count >= want { (middle, high) } else { (low, middle) };
                if count.wrapping_sub(want) <= want / 8 {
                    break;
                }
            }
            Some(low)
        })
    }

    #[inline(always)]
    pub(super) fn count_at_least(self, vectors: &[[f32; LANES]], floor: f32) -> usize {
        let mut counts = self.words(0);
        for lanes in vectors {
            counts -= self.load(lanes).simd_ge(floor).to_vector().cast_unsigned();
        }
        counts.reduce_sum() as usize
    }
}
