//! Softmax weights as integers, so that their sums do not depend on order.
//!
//! A weight is ⌊2³¹·exp((score − max)·scale)⌋, to 7 parts in a million. It takes one float
//! subtraction and one multiplication; the rest is 32-bit integer arithmetic, which a chip without
//! an FPU does ten times faster than `expf`.

use core::f32::consts::{LN_2, LOG2_E};
use core::ops::{Add, BitAnd, BitXor, Mul, Shr, Sub};

use super::{is_live, product, rank, unrank};

/// Depths below the maximum are counted in 2⁻²³ of a halving.
pub const HALVING_BITS: u32 = 23;
pub(super) const STEPS_PER_HALVING: f32 = (1 << HALVING_BITS) as f32;
/// Deep enough that both the weight and its product with the depth are zero.
pub(super) const DEEPEST: f32 = 40.0 * STEPS_PER_HALVING;
pub(super) const NATS_PER_STEP: f32 = LN_2 / STEPS_PER_HALVING;

/// The bits of the float 2^(31 − depth/2²³), for a depth up to [`DEEPEST`], in any lane type.
///
/// Subtracting the depth from a float's bits is right at powers of two and linear between them.
/// There 2^f = 1 + f − f(1 − f)·g(f), with g a fitted quadratic. That correction is below 0.09, so
/// products of 16-bit numbers give it to 19 bits.
#[inline(always)]
pub(super) fn power_bits<L>(depth: L, splat: impl Fn(u32) -> L) -> L
where
    L: Copy + Add<Output = L> + Sub<Output = L> + Mul<Output = L> + Shr<u32, Output = L>,
    L: BitAnd<Output = L> + BitXor<Output = L>,
{
    let linear = splat(((127 + 31) << 23) - 1) - depth;
    let fraction = (linear >> 6) & splat(0x1_ffff);
    let bulge = (fraction * (fraction ^ splat(0x1_ffff))) >> 16;
    let fit = (splat(40_234 << 15) + splat(2593) * fraction - splat(221) * bulge) >> 15;
    linear - ((bulge * fit) >> 12)
}

/// Turns scores into weights.
#[derive(Clone, Copy)]
pub struct Softmax {
    max: f32,
    scale: f32,
    /// Depth per unit of score; `None` where the plain product could overflow or be NaN.
    factor: Option<f32>,
}

/// Σ w and Σ w·(nats below the maximum).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub mass: u64,
    pub depth: u64,
}

impl Softmax {
    /// The weight of the maximum, give or take rounding.
    pub const UNIT: f32 = (1u32 << 31) as f32;
    /// At this gap and below, weights are zero.
    pub const WEIGHTLESS: f32 = -21.6;
    /// At this gap and below, both terms of [`Sums`] are zero.
    pub const NEGLIGIBLE: f32 = -26.0;

    /// `scale` is the inverse of the temperature, positive and finite.
    pub fn new(max: f32, scale: f32) -> Self {
        let is_ordinary =
            (rank(1e-30)..rank(1e30)).contains(&rank(scale)) && rank(max) < rank(f32::INFINITY);
        let factor = is_ordinary.then_some(scale * (LOG2_E * STEPS_PER_HALVING));
        Self { max, scale, factor }
    }

    pub fn max(&self) -> f32 {
        self.max
    }

    pub fn scale(&self) -> f32 {
        self.scale
    }

    pub(super) fn factor(&self) -> Option<f32> {
        self.factor
    }

    /// ln(p / p_max), which is −∞ for a finite score under an infinite maximum.
    #[inline]
    pub fn gap(&self, score: f32) -> f32 {
        self.gap_between(score, self.max)
    }

    /// ln of the ratio of two scores' probabilities, the first being the lower.
    #[inline]
    pub fn gap_between(&self, score: f32, higher: f32) -> f32 {
        let difference = score - higher;
        if is_live(difference) { difference * self.scale } else { self.extreme_gap(score, higher) }
    }

    #[cold]
    #[inline(never)]
    fn extreme_gap(&self, score: f32, higher: f32) -> f32 {
        if rank(score) >= rank(higher) {
            0.0
        } else {
            // Halves cannot overflow, and a high temperature may bring the gap back in range.
            (score * 0.5 - higher * 0.5) * self.scale * 2.0
        }
    }

    /// The lowest score with at least this gap, but no more than the maximum.
    pub fn floor_at(&self, gap: f32) -> f32 {
        if !is_live(gap) {
            return f32::MIN;
        }
        let mut floor = self.max + gap / self.scale;
        if !is_live(floor) {
            floor = (self.max * 0.5 + gap * 0.5 / self.scale) * 2.0;
        }
        if !is_live(floor) {
            return if rank(self.max) < rank(f32::INFINITY) { f32::MIN } else { self.max };
        }
        let was_rounded_down = rank(self.gap(floor)) < rank(gap);
        unrank((rank(floor) + u32::from(was_rounded_down)).min(rank(self.max)))
    }

    #[cfg_attr(picosampler_c, inline(always))]
    #[cfg_attr(not(picosampler_c), inline)]
    fn depth(&self, score: f32) -> f32 {
        let depth = match self.factor {
            Some(factor) => product(self.max - score, factor),
            None => self.extreme_depth(score),
        };
        f32::from_bits(depth.abs().to_bits().min(DEEPEST.to_bits()))
    }

    #[cold]
    fn extreme_depth(&self, score: f32) -> f32 {
        self.gap(score) * (LOG2_E * STEPS_PER_HALVING)
    }

    #[inline]
    pub fn weight(&self, score: f32) -> u32 {
        self.weigh(score).1
    }

    /// How far below the maximum a score is, in whole steps, and its weight.
    pub fn depth_and_weight(&self, score: f32) -> (u32, u32) {
        self.weigh(score)
    }

    #[inline]
    fn weigh(&self, score: f32) -> (u32, u32) {
        let depth = truncate(self.depth(score).to_bits());
        (depth, truncate(power_bits(depth, |constant| constant)))
    }

    pub(super) fn terms(&self, score: f32) -> Sums {
        let depth = self.depth(score);
        let bits = power_bits(truncate(depth.to_bits()), |constant| constant);
        let product = f32::from_bits(bits) * (depth * NATS_PER_STEP) + 0.5;
        Sums { mass: truncate(bits).into(), depth: truncate(product.to_bits()).into() }
    }
}

/// The whole part of the float with these bits, in 0..2³¹, without a call into soft float.
#[inline]
fn truncate(bits: u32) -> u32 {
    if cfg!(target_abi = "eabihf") {
        return f32::from_bits(bits) as u32;
    }
    (bits << 8 | 1 << 31).checked_shr((127 + 31u32).wrapping_sub(bits >> 23)).unwrap_or(0)
}

impl Sums {
    /// ln Σ exp(gap): what turns a gap into a log-probability.
    pub fn log_mass(mass: u64) -> f32 {
        libm::logf(mass.max(1 << 31) as f32 / Softmax::UNIT)
    }

    /// The mean of the gaps, weighted by probability.
    pub fn mean_gap(self) -> f32 {
        -(self.depth as f32 / self.mass.max(1) as f32)
    }

    /// In nats.
    pub fn entropy(self) -> f32 {
        Self::log_mass(self.mass) - self.mean_gap()
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { mass: self.mass + other.mass, depth: self.depth + other.depth }
    }
}
