//! Random draws. A draw is 64 bits that stand for a number u in [0, 1), as a binary fraction.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

const TWO_TO_THE_64: f64 = (1u128 << 64) as f64;

/// The state of the built-in generator, xoshiro128++.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(crate) struct Generator(pub [u8; 16]);

impl Generator {
    /// As rand_xoshiro's `seed_from_u64`, which is not `const`: two steps of SplitMix64.
    pub const fn new(seed: u64) -> Self {
        const fn split_mix(seed: u64, step: u64) -> u128 {
            let mut word = seed.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            (word ^ word >> 31) as u128
        }
        Self((split_mix(seed, 1) | split_mix(seed, 2) << 64).to_le_bytes())
    }

    fn next(&mut self) -> u64 {
        let mut generator = Xoshiro128PlusPlus::from_seed(self.0);
        let draw = generator.next_u64();
        self.0 = generator.state();
        draw
    }
}

/// Where a step's draws come from.
pub(crate) enum Randomness<'a> {
    BuiltIn,
    /// `None` if the caller's value was outside [0, 1).
    Fixed(Option<u64>),
    Closure(&'a mut dyn FnMut() -> u64),
    RandCore(&'a mut dyn Rng),
}

impl<'a> Randomness<'a> {
    pub fn fixed(u: f64) -> Self {
        Self::Fixed((0.0..1.0).contains(&u).then_some((u * TWO_TO_THE_64) as u64))
    }

    #[cfg(feature = "grammar")]
    pub fn reborrow(&mut self) -> Randomness<'_> {
        match self {
            Self::BuiltIn => Randomness::BuiltIn,
            Self::Fixed(draw) => Randomness::Fixed(*draw),
            Self::Closure(next) => Randomness::Closure(*next),
            Self::RandCore(generator) => Randomness::RandCore(*generator),
        }
    }

    pub fn is_valid(&self) -> bool {
        !matches!(self, Self::Fixed(None))
    }
}

/// [`Randomness`] without its lifetime.
pub(crate) trait Draws {
    fn draw(&mut self, built_in: &mut Generator) -> u64;
}

impl Draws for Randomness<'_> {
    fn draw(&mut self, built_in: &mut Generator) -> u64 {
        match self {
            Self::BuiltIn => built_in.next(),
            Self::Fixed(draw) => draw.unwrap_or(0),
            Self::Closure(next) => next(),
            Self::RandCore(generator) => generator.next_u64(),
        }
    }
}

/// A probability on the scale of draws; 1 becomes the largest draw.
pub(crate) fn as_draw(probability: f32) -> u64 {
    let bits = probability.abs().to_bits();
    match 126_u32.checked_sub(bits >> 23) {
        Some(shift) => (u64::from(bits << 8 | 1 << 31) << 32).checked_shr(shift).unwrap_or(0),
        None => u64::MAX,
    }
}

/// ⌊u·amount⌋, and whether that was exact.
pub(crate) fn share(draw: u64, amount: u64) -> (u64, bool) {
    let product = u128::from(draw) * u128::from(amount);
    ((product >> 64) as u64, product as u64 == 0)
}

/// ⌈u·amount⌉
pub(crate) fn share_rounded_up(draw: u64, amount: u64) -> u64 {
    let (rounded_down, is_exact) = share(draw, amount);
    rounded_down + u64::from(!is_exact)
}

/// The draw that stands for `part` / `whole`, rounded down, if that is below 1. By long division,
/// since the routine for 128 bits takes a kilobyte.
pub(crate) fn fraction(part: u64, whole: u64) -> Option<u64> {
    let mut lacking = whole.checked_sub(part).filter(|&lacking| lacking > 0)?;
    let mut draw = 0;
    for _ in 0..u64::BITS {
        // Doubles the remainder, which is `whole - lacking`, without overflow.
        let remainder = whole - lacking;
        let fits = remainder >= lacking;
        lacking = if fits { 2 * lacking } else { lacking - remainder };
        draw = draw << 1 | u64::from(fits);
    }
    Some(draw)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_the_quotient_of_wide_division() {
        let mut random = Generator::new(7);
        let mut values = std::vec![0, 1, 2, 3, 1 << 63, (1 << 63) + 1, u64::MAX - 1, u64::MAX];
        values.extend((0..64).map(|shift| random.next() >> shift));
        for (&part, &whole) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let wide = (u128::from(part) << 64).checked_div(whole.into());
            assert_eq!(fraction(part, whole), wide.and_then(|wide| wide.try_into().ok()));
        }
    }

    #[test]
    fn a_probability_becomes_the_draw_that_float_arithmetic_gives() {
        for bits in (0..1.5_f32.to_bits()).step_by(9973).chain([1 << 31, 1_f32.to_bits()]) {
            let probability = f32::from_bits(bits);
            assert_eq!(as_draw(probability), (f64::from(probability) * TWO_TO_THE_64) as u64);
        }
    }

    #[test]
    fn a_seed_starts_the_stream_that_rand_xoshiro_gives_it() {
        for seed in [0, 1, 42, 1 << 63, u64::MAX, 0x61c8_8646_80b5_83eb] {
            let (mut ours, mut theirs) =
                (Generator::new(seed), Xoshiro128PlusPlus::seed_from_u64(seed));
            assert!((0..9).all(|_| ours.next() == theirs.next_u64()), "{seed}");
        }
    }
}
