//! Random draws. A draw is 64 bits that stand for a number u in [0, 1), as a binary fraction.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

const TWO_TO_THE_64: f64 = (1u128 << 64) as f64;

/// The built-in generator. Seeding is not `const`, so it waits for the first draw.
#[derive(Clone)]
pub(crate) struct Generator {
    pub seed: u64,
    pub state: Option<Xoshiro128PlusPlus>,
}

impl Generator {
    pub const fn new(seed: u64) -> Self {
        Self { seed, state: None }
    }

    /// The inverse of [`Self::to_bytes`]. The generator never reaches a state of all zeros.
    pub fn resume(seed: u64, state: &[u8; 16]) -> Option<Self> {
        (*state != [0; 16]).then(|| Self { seed, state: Some(SeedableRng::from_seed(*state)) })
    }

    pub fn to_bytes(&self) -> [u8; 16] {
        self.clone().seeded().state()
    }

    fn seeded(&mut self) -> &mut Xoshiro128PlusPlus {
        self.state.get_or_insert_with(|| Xoshiro128PlusPlus::seed_from_u64(self.seed))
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

impl Randomness<'_> {
    pub fn fixed(u: f64) -> Self {
        Self::Fixed((0.0..1.0).contains(&u).then_some((u * TWO_TO_THE_64) as u64))
    }

    pub fn reborrow(&mut self) -> Randomness<'_> {
        match self {
            Self::BuiltIn => Randomness::BuiltIn,
            Self::Fixed(draw) => Randomness::Fixed(*draw),
            Self::Closure(next) => Randomness::Closure(*next),
            Self::RandCore(generator) => Randomness::RandCore(*generator),
        }
    }

    pub fn draw(&mut self, built_in: &mut Generator) -> u64 {
        match self {
            Self::BuiltIn => built_in.seeded().next_u64(),
            Self::Fixed(draw) => draw.unwrap_or(0),
            Self::Closure(next) => next(),
            Self::RandCore(generator) => generator.next_u64(),
        }
    }
}

/// A probability on the scale of draws; 1 becomes the largest draw.
pub(crate) fn as_draw(probability: f32) -> u64 {
    (probability * TWO_TO_THE_64 as f32) as u64
}

/// ⌊u·amount⌋, and whether that was exact.
pub(crate) fn share(draw: u64, amount: u64) -> (u64, bool) {
    let product = u128::from(draw) * u128::from(amount);
    ((product >> 64) as u64, product as u64 == 0)
}
