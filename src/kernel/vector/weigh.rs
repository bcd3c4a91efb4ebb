//! Weights and their sums.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::{Cpu, Floats, LANES, LOWEST, Vector, Words, highest_lane, lower, raise};
use crate::kernel::Sums;
use crate::kernel::softmax::{DEEPEST, NATS_PER_STEP, power_bits};

/// The most scores that [`Vector::split`] takes.
const SPLIT_LEN: usize = 128;

impl Vector {
    /// Each lane's depth and unrounded weight, as [`crate::kernel::Softmax`] computes them.
    #[inline(always)]
    fn weigh(self, max: f32, factor: f32, scores: &[f32; LANES]) -> (Floats, Floats) {
        let depth = lower((self.floats(max) - self.load(scores)) * factor, self.floats(DEEPEST));
        let bits = power_bits(
            truncate(depth),
            #[inline(always)]
            |constant| self.words(constant),
        );
        (depth, Floats::from_bits(bits))
    }

    pub fn sums<const DEPTH: bool>(self, max: f32, factor: f32, scores: &[f32]) -> (Sums, &[f32]) {
        let (vectors, rest) = scores.as_chunks();
        let sums = vectorize!(self, {
            let mut sums = Sums::default();
            for vectors in vectors.chunks(WideSum::MOST_VECTORS) {
                let [mut mass, mut depths] = [WideSum::new(self); 2];
                for lanes in vectors {
                    let (depth, weight) = self.weigh(max, factor, lanes);
                    mass.add(truncate(weight));
                    if DEPTH {
                        depths.add(truncate(weight * (depth * NATS_PER_STEP) + 0.5));
                    }
                }
                sums = sums
                    + Sums { mass: mass.total(), depth: if DEPTH { depths.total() } else { 0 } };
            }
            sums
        });
        (sums, rest)
    }

    /// As [`Self::sums`], with NaN taken for −∞, which weighs nothing.
    pub fn mass_of_row(self, max: f32, factor: f32, row: &[f32]) -> (u64, &[f32]) {
        let (vectors, rest) = row.as_chunks();
        vectorize!(self, {
            let mut total = 0;
            for vectors in vectors.chunks(WideSum::MOST_VECTORS) {
                let mut mass = WideSum::new(self);
                for lanes in vectors {
                    let scores = raise(self.floats(LOWEST), self.load(lanes)).to_array();
                    mass.add(truncate(self.weigh(max, factor, &scores).1));
                }
                total += mass.total();
            }
            (total, rest)
        })
    }

    /// Weighs the scores that fill whole vectors, and returns how many those are.
    pub fn weights(self, max: f32, factor: f32, scores: &[f32], weights: &mut [u32]) -> usize {
        vectorize!(self, {
            let mut done = 0;
            for (lanes, weights) in scores.as_chunks().0.iter().zip(weights.as_chunks_mut().0) {
                truncate(self.weigh(max, factor, lanes).1).store_array(weights);
                done += LANES;
            }
            done
        })
    }

    /// As [`Self::weights`], with each score's depth in whole steps.
    pub fn depths_and_weights(
        self,
        max: f32,
        factor: f32,
        scores: &[f32],
        depths: &mut [u32],
        weights: &mut [u32],
    ) -> usize {
        vectorize!(self, {
            let mut done = 0;
            let slots = depths.as_chunks_mut().0.iter_mut().zip(weights.as_chunks_mut().0);
            for (lanes, (depths, weights)) in scores.as_chunks().0.iter().zip(slots) {
                let (depth, weight) = self.weigh(max, factor, lanes);
                truncate(depth).store_array(depths);
                truncate(weight).store_array(weights);
                done += LANES;
            }
            done
        })
    }

    /// The highest of the scores that fill whole vectors, and the others.
    pub fn highest(self, scores: &[f32]) -> (f32, &[f32]) {
        let (vectors, rest) = scores.as_chunks();
        vectorize!(self, {
            let mut highest = self.floats(f32::MIN);
            for lanes in vectors {
                highest = raise(highest, self.load(lanes));
            }
            (highest_lane(highest), rest)
        })
    }

    /// See [`crate::kernel::Kernel::split`]. `weighing` is the maximum and the factor.
    pub fn split(
        self,
        scores: &[f32],
        weighing: Option<(f32, f32)>,
        need: u64,
    ) -> Option<(f32, u64)> {
        const ROUNDS: usize = 16;
        let (mut padded, mut weights) = ([LOWEST; SPLIT_LEN], [0; SPLIT_LEN]);
        padded.get_mut(..scores.len())?.copy_from_slice(scores);
        let vectors = padded.as_chunks().0.get(..scores.len().div_ceil(LANES))?;
        if let Some((max, factor)) = weighing {
            self.weights(max, factor, vectors.as_flattened(), &mut weights);
        }
        vectorize!(self, {
            let (mut low, mut high) = (self.floats(f32::INFINITY), self.floats(LOWEST));
            for lanes in vectors {
                let lanes = self.load(lanes);
                (low, high) =
                    (low.min(lanes.simd_gt(LOWEST).select(lanes, low)), raise(high, lanes));
            }
            let worst = low.reduce_min();
            let (mut low, mut high) = (worst, highest_lane(high));
            // How many scores reach each end. Those that reach `high` fall short of `need`.
            let (mut at_low, mut at_high, mut spare) = (scores.len(), 0, 0);
            for _ in 0..ROUNDS {
                let middle = 0.5 * low + 0.5 * high;
                let count = self.count_at_least(vectors, middle);
                let mut amount = count as u64;
                if weighing.is_some() {
                    let mut mass = WideSum::new(self);
                    for (lanes, weights) in vectors.iter().zip(weights.as_chunks().0) {
                        let weights = Words::load_array_ref(self.0, weights);
                        mass.add(self.load(lanes).simd_ge(middle).select(weights, self.words(0)));
                    }
                    amount = mass.total();
                }
                if amount >= need {
                    (low, at_low, spare) = (middle, count, amount - need);
                } else {
                    (high, at_high) = (middle, count);
                }
                if at_low == at_high + 1 || weighing.is_none() && amount == need {
                    return (low > worst).then_some((low, spare));
                }
            }
            None
        })
    }
}

/// For values in 0..2³¹.
#[inline(always)]
fn truncate(values: Floats) -> Words {
    values.to_int::<i32x8<Cpu>>().cast_unsigned()
}

/// An exact sum in 32-bit lanes: the wrapped total, and the total of the upper halves.
#[derive(Clone, Copy)]
struct WideSum {
    low: Words,
    high: Words,
}

impl WideSum {
    /// With more, the halves of all lanes together could pass 2³².
    const MOST_VECTORS: usize = (1 << 16) / LANES;

    #[inline(always)]
    fn new(vector: Vector) -> Self {
        Self { low: vector.words(0), high: vector.words(0) }
    }

    #[inline(always)]
    fn add(&mut self, values: Words) {
        self.low += values;
        self.high += values >> 16;
    }

    #[inline(always)]
    fn total(self) -> u64 {
        let high = self.high.reduce_sum();
        (u64::from(high) << 16) + u64::from(self.low.reduce_sum().wrapping_sub(high << 16))
    }
}
