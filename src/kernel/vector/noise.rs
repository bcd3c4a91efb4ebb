//! Ruling out tokens by their hashes, and hashes by their tokens.

use core::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::{Floats, LANES, Vector, Words};
use crate::kernel::noise::{MIXERS, Noise};
use crate::kernel::softmax::STEPS_PER_HALVING;

/// Vectors that are hashed side by side, since each step waits for the one before.
const WAYS: usize = 4;
const GROUP: usize = WAYS * LANES;

/// Read in halvings, the bits of the float `hash >> 8` are less than this minus the hash's
/// [`Noise::bound`]. They are below 128 + (23 − leading zeros), and the bound is the leading zeros
/// plus 1.015. The 0.085 that is left over is a thousand times what rounding can take.
const CEILING: f32 = 152.1;

/// The inverses of [`MIXERS`], modulo 2³².
const UNMIXERS: [u32; 2] = [0xa5cb_9243, 0x7ed1_b41d];

/// Applies one step to all the vectors of a group.
macro_rules! each {
    ($group:ident, |$words:ident| $step:expr) => {
        for slot in &mut $group {
            let $words = *slot;
            *slot = $step;
        }
    };
}

impl Vector {
    /// See [`crate::kernel::Kernel::count_beaten`].
    pub fn count_beaten(
        self,
        noise: &Noise,
        [max, factor, loudness]: [f32; 3],
        ids: &[u32],
        scores: &[f32],
    ) -> usize {
        let Some(last) = ids.len().checked_sub(GROUP) else { return 0 };
        vectorize!(self, {
            let (max, factor) = (self.floats(max), self.floats(factor));
            let bar = self.floats((CEILING - loudness * LOG2_E) * STEPS_PER_HALVING);
            let (first_salt, second_salt) =
                (self.words(noise.salts[0]), self.words(noise.salts[1]));
            let mut at = 0;
            while let (Some(ids), Some(scores)) = (group_at(ids, at), group_at(scores, at)) {
                let mut hashes = [first_salt; WAYS];
                for (words, ids) in hashes.iter_mut().zip(ids.as_chunks().0) {
                    *words ^= Words::load_array_ref(self.0, ids);
                }
                hashes = mix(hashes);
                each!(hashes, |words| words + second_salt);
                let mut rivals = 0;
                for (way, (hash, scores)) in
                    mix(hashes).iter().zip(scores.as_chunks().0).enumerate()
                {
                    let quietness = to_float(to_float(*hash >> 8).to_bits());
                    // An overflow is an infinity on the right side, as `factor` is not tiny.
                    let depth = (max - self.load(scores)) * factor;
                    rivals |= (quietness + depth).simd_lt(bar).to_bitmask() << (way * LANES);
                }
                if rivals != 0 || at == last {
                    return at + GROUP.min(rivals.trailing_zeros() as usize);
                }
                // The last group overlaps the one before it.
                at = last.min(at + GROUP);
            }
            at
        })
    }

    /// See [`crate::kernel::Kernel::skip_unused_hashes`].
    pub fn skip_unused_hashes(self, noise: &Noise, [from, to]: [u32; 2], vocabulary: u32) -> u32 {
        vectorize!(self, {
            let (first_salt, second_salt) =
                (self.words(noise.salts[0]), self.words(noise.salts[1]));
            let (lanes, mut least) = (Words::load_array(self.0, [0, 1, 2, 3, 4, 5, 6, 7]), from);
            while least < to {
                let mut group = [lanes + least; WAYS];
                for (way, words) in group.iter_mut().enumerate() {
                    *words += (way * LANES) as u32;
                }
                group = unmix(group);
                each!(group, |words| words - second_salt);
                let mut lowest_id = self.words(u32::MAX);
                for words in unmix(group) {
                    lowest_id = lowest_id.min(words ^ first_salt);
                }
                if lowest_id.simd_lt(vocabulary).any_true() {
                    break;
                }
                least += GROUP as u32;
            }
            least
        })
    }
}

#[inline(always)]
fn group_at<T>(values: &[T], at: usize) -> Option<&[T; GROUP]> {
    values.get(at..)?.first_chunk()
}

/// For values in 0..2³¹.
#[inline(always)]
fn to_float(words: Words) -> Floats {
    words.cast_signed().to_float()
}

#[inline(always)]
fn mix(mut group: [Words; WAYS]) -> [Words; WAYS] {
    each!(group, |words| (words ^ (words >> 16)) * MIXERS[0]);
    each!(group, |words| (words ^ (words >> 13)) * MIXERS[1]);
    each!(group, |words| words ^ (words >> 16));
    group
}

#[inline(always)]
fn unmix(mut group: [Words; WAYS]) -> [Words; WAYS] {
    each!(group, |words| (words ^ (words >> 16)) * UNMIXERS[1]);
    each!(group, |words| (words ^ (words >> 13) ^ (words >> 26)) * UNMIXERS[0]);
    each!(group, |words| words ^ (words >> 16));
    group
}
