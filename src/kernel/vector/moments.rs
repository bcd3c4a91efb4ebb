//! The count, the minimum and two moments in one loop.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::{Cpu, Floats, LANES, LOWEST, Vector, Words, lower};
use crate::kernel::Moments;

/// Vectors that are summed as `f32`, which takes half the time of widening each.
const GROUP: usize = 2 * Moments::NARROW_TERMS;

/// [`Moments`], lane by lane.
struct Lanes {
    centre: Floats,
    worst: Floats,
    counts: Words,
    sums: f64x4<Cpu>,
    squares: f64x4<Cpu>,
}

impl Vector {
    /// See [`crate::kernel::Kernel::add_moments`].
    pub fn add_moments(self, moments: &mut Moments, scores: &[f32]) {
        vectorize!(self, {
            let mut lanes = Lanes {
                centre: self.floats(moments.centre),
                worst: self.floats(moments.worst),
                counts: self.words(0),
                sums: f64x4::splat(self.0, 0.0),
                squares: f64x4::splat(self.0, 0.0),
            };
            let mut rest = scores;
            while !rest.is_empty() {
                let (run, after) = rest.split_at_checked(GROUP * LANES).unwrap_or((rest, &[]));
                if !self.add_ordinary(&mut lanes, run) {
                    for scores in run.chunks(LANES) {
                        self.add_any(&mut lanes, scores);
                    }
                }
                rest = after;
            }
            moments.worst = lanes.worst.reduce_min();
            moments.count += lanes.counts.reduce_sum() as usize;
            moments.sum += lanes.sums.reduce_sum();
            moments.squares += lanes.squares.reduce_sum();
        });
    }

    /// Adds a whole group, unless a score is no candidate or a square overflows.
    #[inline(always)]
    fn add_ordinary(self, lanes: &mut Lanes, run: &[f32]) -> bool {
        let Some(group) = run.as_chunks().0.first_chunk::<GROUP>() else { return false };
        let mut halves = [(self.floats(0.0), self.floats(0.0), lanes.worst); 2];
        for pair in group.as_chunks::<2>().0 {
            for ((sum, squares, worst), scores) in halves.iter_mut().zip(pair) {
                let distance = self.load(scores) - lanes.centre;
                *sum += distance;
                // Fused or not, it is within the bounds.
                *squares = distance.mul_add(distance, *squares);
                *worst = lower(*worst, self.load(scores));
            }
        }
        let [even, odd] = halves;
        let (sum, squares) = (even.0 + odd.0, even.1 + odd.1);
        if !squares.simd_lt(f32::INFINITY).all_true() {
            return false;
        }
        let (sum, squares) = (sum.widen(), squares.widen());
        lanes.sums += sum.0 + sum.1;
        lanes.squares += squares.0 + squares.1;
        lanes.worst = lower(even.2, odd.2);
        lanes.counts += GROUP as u32;
        true
    }

    /// Adds the candidates among up to eight scores.
    #[inline(always)]
    fn add_any(self, lanes: &mut Lanes, scores: &[f32]) {
        let scores = match scores.first_chunk() {
            Some(scores) => self.load(scores),
            None => self.load(&core::array::from_fn(|lane| *scores.get(lane).unwrap_or(&LOWEST))),
        };
        let is_live = scores.simd_gt(LOWEST);
        let (low, high) = (is_live.select(scores, lanes.centre) - lanes.centre).widen();
        lanes.sums += low + high;
        lanes.squares += low * low + high * high;
        lanes.worst = lower(lanes.worst, is_live.select(scores, lanes.worst));
        lanes.counts -= is_live.to_vector().cast_unsigned();
    }
}
