//! Gumbel noise, hashed from one draw and a token's id.

use super::{Kernel, Softmax};

/// The multipliers of MurmurHash3's finaliser.
pub(super) const MIXERS: [u32; 2] = [0x85eb_ca6b, 0xc2b2_ae35];

/// The noise of one step.
#[derive(Clone, Copy)]
pub struct Noise {
    /// What is mixed into the first round of the hash, and into the second.
    pub(super) salts: [u32; 2],
}

impl Noise {
    pub fn new(draw: u64) -> Self {
        Self { salts: [draw as u32, mix((draw >> 32) as u32)] }
    }

    pub fn hash(&self, token: u32) -> u32 {
        mix(mix(token ^ self.salts[0]).wrapping_add(self.salts[1]))
    }

    /// −ln(−ln(1 − v)), for v spread evenly over (0, 1). Small v, where floats are fine, is loud.
    pub fn of(hash: u32) -> f32 {
        let v = (hash.min(0xffff_ff00) as f32 + 0.5) * (1.0 / (1u64 << 32) as f32);
        -libm::logf(-libm::log1pf(-v))
    }

    /// More than [`Self::of`] for this hash and all higher ones, without its logarithms.
    pub fn bound(hash: u32) -> f32 {
        (hash.leading_zeros() + 1) as f32 * core::f32::consts::LN_2 + 0.01
    }
}

impl Kernel {
    /// How many of the first candidates are sure to lose to one with the softmax's maximum as its
    /// score and `loudness` as its noise: even their [`Noise::bound`] would not make up the gap.
    /// It is 0 for a short run, and on the scalar path.
    pub fn count_beaten(
        self,
        noise: &Noise,
        (softmax, loudness): (&Softmax, f32),
        ids: &[u32],
        scores: &[f32],
    ) -> usize {
        match (self.extras(), softmax.factor()) {
            (Some(vector), Some(factor)) => {
                vector.count_beaten(noise, [softmax.max(), factor, loudness], ids, scores)
            }
            _ => 0,
        }
    }

    /// Goes up the hashes from `from` to about `to`, while they belong to no token. The hash is a
    /// bijection, so it is undone to find out. The scalar path stays at `from`.
    pub fn skip_unused_hashes(self, noise: &Noise, [from, to]: [u32; 2], vocabulary: u32) -> u32 {
        self.extras()
            .map_or(from, |vector| vector.skip_unused_hashes(noise, [from, to], vocabulary))
    }
}

fn mix(mut word: u32) -> u32 {
    word = (word ^ word >> 16).wrapping_mul(MIXERS[0]);
    word = (word ^ word >> 13).wrapping_mul(MIXERS[1]);
    word ^ word >> 16
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use rand_core::{Rng, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::*;

    #[test]
    fn no_token_that_may_win_is_counted_as_beaten() {
        let (kernel, mut random) = (Kernel::fastest(), SplitMix64::seed_from_u64(1));
        for round in 0..20_000 {
            let noise = Noise::new(random.next_u64());
            let scale = [1.0, 1.25, 1e-3, 700.0, 1e-29, 1e29][round % 6];
            let softmax = Softmax::new([0.0, -110.0, 3e4, -1e9, 3e38][round % 5], scale);
            let loudness = Noise::of(random.next_u32() >> (round % 33).min(31));
            let ids: Vec<u32> = (0..32 + round % 71).map(|_| random.next_u32() >> 8).collect();
            // One token is just able to win, and the others are far behind.
            let rival = random.next_u32() as usize % ids.len();
            let lead = loudness - Noise::bound(noise.hash(ids[rival]));
            let mut scores = std::vec![(softmax.max() - 40.0 / scale).next_down(); ids.len()];
            scores[rival / 2] = f32::MIN;
            scores[rival] = (softmax.max() + lead / scale).next_up();
            let beaten =
                |scores: &[f32]| kernel.count_beaten(&noise, (&softmax, loudness), &ids, scores);
            assert_eq!(
                beaten(&scores),
                if kernel.is_vector() { rival } else { 0 },
                "round {round}"
            );
            scores[rival] = f32::MIN;
            assert_eq!(beaten(&scores), if kernel.is_vector() { ids.len() } else { 0 });
        }
    }

    #[test]
    fn skipping_unused_hashes_stops_just_short_of_the_least() {
        let (kernel, vocabulary) = (Kernel::fastest(), 100_000);
        for draw in 0..40_u64 {
            let noise = Noise::new(draw.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let least = (0..vocabulary).map(|token| noise.hash(token)).min().unwrap();
            let reached = kernel.skip_unused_hashes(&noise, [0, u32::MAX / 2], vocabulary);
            assert_eq!(reached, if kernel.is_vector() { least / 32 * 32 } else { 0 });
        }
    }

    #[test]
    fn the_bound_is_above_the_noise() {
        for hash in (0..32).map(|shift| 1 << shift).chain([0, u32::MAX]) {
            assert!(Noise::of(hash) < Noise::bound(hash), "{hash}");
        }
    }
}
