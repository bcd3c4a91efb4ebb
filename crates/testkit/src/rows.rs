//! Rows of logits, described briefly so that a failing case prints in a line.

use proptest::prelude::*;
use proptest::sample::select;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Random bits that depend only on a seed and a place.
pub fn hash(seed: u64, at: usize) -> u64 {
    SplitMix64::seed_from_u64(seed ^ (at as u64) << 32).next_u64()
}

/// The number in [0, 1) that a draw stands for.
pub fn unit(draw: u64) -> f64 {
    (draw >> 11) as f64 / (1u64 << 53) as f64
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A few leaders and a long tail, like a model's.
    Realistic,
    Uniform,
    /// Five values, 0 among them.
    Tied,
    Flat,
    Rising,
    Falling,
}

#[derive(Clone, Debug)]
pub struct RowPlan {
    pub shape: Shape,
    pub len: usize,
    pub spread: f32,
    pub offset: f32,
    /// Values that replace logits, each with its chance.
    pub oddities: Vec<(f32, f64)>,
    pub seed: u64,
}

impl RowPlan {
    pub fn plain(shape: Shape, len: usize) -> Self {
        Self { shape, len, spread: 1.0, offset: 0.0, oddities: Vec::new(), seed: 1 }
    }

    pub fn logits(&self) -> Vec<f32> {
        (0..self.len).map(|token| self.logit(token)).collect()
    }

    fn logit(&self, token: usize) -> f32 {
        let chance = |salt: u64| unit(hash(self.seed.wrapping_add(salt), token));
        if let Some((_, &(value, _))) =
            (1..).zip(&self.oddities).find(|&(salt, &(_, share))| chance(salt) < share)
        {
            return value;
        }
        let along = token as f64 / self.len as f64;
        let value = match self.shape {
            Shape::Realistic => -1.7 * (1.0 - chance(0)).ln(),
            Shape::Uniform => chance(0) * 8.0 - 4.0,
            Shape::Tied => (chance(0) * 5.0).floor() - 3.0,
            Shape::Flat => 0.0,
            Shape::Rising => along * 10.0,
            Shape::Falling => along * -10.0,
        };
        value as f32 * self.spread + self.offset
    }
}

/// Lengths beside the sizes of vectors, batches, buffers and blocks, and some long ones.
fn lengths() -> impl Strategy<Value = usize> {
    let beside = |sizes: &'static [usize]| (select(sizes), 0..3usize).prop_map(|(n, d)| n + d - 1);
    prop_oneof![
        8 => 1..40usize,
        10 => beside(&[8, 16, 32, 64, 128, 224, 256, 512]),
        6 => 40..700usize,
        4 => beside(&[1024, 2048, 4096]),
        1 => prop_oneof![beside(&[8192, 16_384, 32_768]), 5000..60_000usize],
    ]
}

pub fn rows() -> impl Strategy<Value = RowPlan> {
    use Shape::*;
    const ODD: &[f32] = &[
        f32::NAN,
        -f32::NAN,
        f32::NEG_INFINITY,
        f32::NEG_INFINITY,
        f32::INFINITY,
        -0.0,
        0.0,
        -1e9,
        -1e9,
        f32::MIN,
        f32::MAX,
        1e-41,
    ];
    let oddity = (select(ODD), select(&[0.002, 0.05, 0.3, 0.95][..]));
    (
        select(&[Realistic, Realistic, Realistic, Uniform, Tied, Tied, Flat, Rising, Falling][..]),
        lengths(),
        select(&[1.0, 1.0, 1.0, 1.0, 0.3, 4.0, 1e-3, 50.0][..]),
        select(&[0.0, 0.0, 0.0, -8.0, 20.0, -110.0, 3e4][..]),
        prop_oneof![Just(Vec::new()), prop::collection::vec(oddity, 1..3)],
        any::<u64>(),
    )
        .prop_map(|(shape, len, spread, offset, oddities, seed)| RowPlan {
            shape,
            len,
            spread,
            offset,
            oddities,
            seed,
        })
}
