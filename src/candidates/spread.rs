//! The passes that find the standard deviation of the scores: an exact one, and an estimate that
//! is usually enough.

use core::mem;

use super::question::Question;
use super::{Candidates, Next, Run, Scan, Visit};
use crate::kernel::{Moments, ROUNDING};

/// Distances from the maximum are counted in this many parts of their range, so that their sums
/// are integers, and masks of −10⁹ or `f32::MIN` cannot overflow them.
const PARTS: f32 = (1 << 30) as f32;

impl Candidates<'_> {
    /// The deviation of the `count` scores from `min` to `max`, each times `shrink`, unless they
    /// are all the same.
    pub(crate) fn deviation(&mut self, ends: [f32; 2], count: usize, shrink: f32) -> Option<f32> {
        let mut spread = Spread::new(ends, count, shrink)?;
        self.ask(&mut spread);
        Some(spread.answer)
    }

    /// `max` is the best score, and finite.
    #[inline]
    pub(crate) fn estimate_spread(&mut self, max: f32) -> Estimate {
        if !self.context().kernel.has_extras() {
            let (worst, count) = self.worst_and_count();
            return Estimate { worst, count, deviation: None };
        }
        let answer = Estimate { worst: max, count: 0, deviation: None };
        let mut estimating = Estimating { max, moments: Moments::EMPTY, has_begun: false, answer };
        self.ask(&mut estimating);
        estimating.answer
    }

    /// Whether cuts at these two scores are known to keep the same candidates. It is not worth a
    /// pass over a stream to find out.
    pub(crate) fn are_cuts_alike(&mut self, low: f32, high: f32) -> bool {
        low == high || {
            let mut between = Between { low, high, has_begun: false, answer: false };
            self.ask(&mut between);
            between.answer
        }
    }
}

/// The exact sums, which define the deviation.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    /// The factor on every score, which keeps the range finite.
    shrink: f32,
    max: f32,
    range: f32,
    count: usize,
    sum: u64,
    squares: u128,
    has_begun: bool,
    pub answer: f32,
}

impl Question for Spread {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        if !mem::replace(&mut self.has_begun, true) {
            return Some(view.scan_from(f32::MIN));
        }
        self.answer = self.deviation();
        None
    }
}

impl Visit for Spread {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self.add(run.scores);
        Next::Continue
    }
}

impl Spread {
    fn new([min, max]: [f32; 2], count: usize, shrink: f32) -> Option<Self> {
        let (max, range) = (max * shrink, max * shrink - min * shrink);
        let (has_begun, answer) = (false, 0.0);
        (range > 0.0).then_some(Self {
            shrink,
            max,
            range,
            count,
            sum: 0,
            squares: 0,
            has_begun,
            answer,
        })
    }

    fn add(&mut self, scores: &[f32]) {
        for &score in scores {
            let parts = u64::from(((self.max - score * self.shrink) / self.range * PARTS) as u32);
            self.sum += parts;
            self.squares += u128::from(parts * parts);
        }
    }

    fn deviation(&self) -> f32 {
        let sum = u128::from(self.sum);
        let spread = self.squares.wrapping_mul(self.count as u128).saturating_sub(sum * sum);
        // By halves, which spares a chip the routine for 128 bits.
        let spread = (spread >> 64) as u64 as f32 * (1u128 << 64) as f32 + spread as u64 as f32;
        libm::sqrtf(spread) / (self.count as f32 * PARTS) * self.range
    }
}

/// What one quick pass says of the scores.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    /// Exact, like the count.
    pub worst: f32,
    pub count: usize,
    /// The least and the most that [`Candidates::deviation`] can be. `None` on the scalar path,
    /// and if the scores' range is zero or infinite.
    pub deviation: Option<[f32; 2]>,
}

impl Estimate {
    fn new(max: f32, moments: &Moments) -> Self {
        let (range, [low, high]) = (max - moments.worst, moments.deviation());
        // The exact pass moves each distance from the maximum by up to two roundings and one part.
        // That moves a deviation by no more than the root mean square of the moves. Its last steps
        // add three roundings, and one that the casts below share.
        let root_mean_square = (f64::from(max) - moments.mean()).abs() + high;
        let part = f64::from(range) / f64::from(PARTS);
        let doubt = 1.1 * (ROUNDING * (2.0 * root_mean_square + 3.0 * high) + part);
        let bounds = [if low > doubt { low - doubt } else { 0.0 } as f32, (high + doubt) as f32];
        let deviation = (range > 0.0 && range.is_finite()).then_some(bounds);
        Self { worst: moments.worst, count: moments.count, deviation }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Estimating {
    max: f32,
    moments: Moments,
    has_begun: bool,
    pub answer: Estimate,
}

impl Question for Estimating {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        if let Some(row) = view.scanner.untouched_row() {
            view.context().kernel.add_moments(&mut self.moments, row);
        } else if !mem::replace(&mut self.has_begun, true) {
            return Some(view.scan_from(f32::MIN));
        }
        self.answer = Estimate::new(self.max, &self.moments);
        None
    }
}

impl Visit for Estimating {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        run.context.kernel.add_moments(&mut self.moments, run.scores);
        Next::Continue
    }
}

/// Looks for a score from `low` up to, but not including, `high`.
#[derive(Clone, Copy)]
pub(super) struct Between {
    low: f32,
    high: f32,
    has_begun: bool,
    /// Whether it has looked, and found none.
    pub answer: bool,
}

impl Question for Between {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        if mem::replace(&mut self.has_begun, true) {
            return None;
        }
        let scan = view.scan_from(self.low);
        self.answer = scan.is_of_buffer || !view.is_streamed();
        self.answer.then_some(scan)
    }
}

impl Visit for Between {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        // Without an early exit, the compiler can make a vector loop of this.
        let is_between = |score| (self.low <= score) & (score < self.high);
        self.answer &= !run.scores.iter().fold(false, |found, &score| found | is_between(score));
        if self.answer { Next::Continue } else { Next::Stop }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use rand_core::{Rng, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::*;
    use crate::kernel::{Kernel, is_live};

    /// Rows of every size of number, bunched or skewed, some with masks.
    fn row(seed: u64) -> Vec<f32> {
        let mut random = SplitMix64::seed_from_u64(seed);
        let mut pick = |values: &[f32]| values[random.next_u32() as usize % values.len()];
        let len = pick(&[2.0, 3.0, 9.0, 63.0, 64.0, 65.0, 200.0, 1000.0, 5001.0]) as usize;
        let width = pick(&[1.0, 1.0, 1.0, 30.0, 1e-3, 1e-20, 3e-23, 1e-41, 1e19, 1e37]);
        let (offset, levels) = (width * pick(&[0.0, -1.0, 30.0, -3e4]), pick(&[2.0, 7.0, 1e7]));
        let odd = pick(&[-1e9, f32::MIN, f32::NEG_INFINITY, f32::NAN, 20.0 * width]);
        let (odd_share, power) = (pick(&[0.0, 0.0, 0.002, 0.3, 0.97]), pick(&[1.0, 9.0]));
        let mut unit = || random.next_u32() as f32 / u32::MAX as f32;
        let mut score = |_| match unit() < odd_share {
            true => odd,
            false => ((unit() * levels).floor() / levels).powf(power) * width + offset,
        };
        (0..len).map(&mut score).map(|score| if score > f32::MAX { 0.0 } else { score }).collect()
    }

    #[test]
    fn the_estimate_bounds_the_exact_deviation() {
        let kernel = Kernel::fastest();
        let (mut bounded, mut closely) = (0, 0);
        for seed in (0..6000).filter(|_| kernel.is_vector()) {
            let row = row(seed);
            let live: Vec<f32> = row.iter().copied().filter(|&score| is_live(score)).collect();
            let Some(max) = live.iter().copied().reduce(f32::max) else { continue };
            let min = live.iter().copied().fold(max, f32::min);
            let mut moments = Moments::EMPTY;
            for run in row.chunks([usize::MAX, 300, 5][seed as usize % 3]) {
                kernel.add_moments(&mut moments, run);
            }
            let estimate = Estimate::new(max, &moments);
            assert_eq!((estimate.worst, estimate.count), (min, live.len()), "seed {seed}");
            let Some([low, high]) = estimate.deviation else {
                assert!(min == max || (max - min).is_infinite(), "seed {seed}");
                continue;
            };
            let mut spread = Spread::new([min, max], live.len(), 1.0).unwrap();
            spread.add(&live);
            let exact = spread.deviation();
            assert!(low <= exact && exact <= high, "seed {seed}: {low} {exact} {high}");
            (bounded, closely) = (bounded + 1, closely + u32::from(high - low < 1e-5 * exact));
        }
        assert!(2 * closely >= bounded, "{closely} of {bounded} bounds are close");
    }
}
