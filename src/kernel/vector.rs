//! The vector loops: one source for AVX2, NEON and simd128, always eight lanes wide.

use core::array;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8, mask32x8, u32x8};

use super::softmax::{DEEPEST, NATS_PER_STEP, power_bits};
use super::{Batch, Encoding, Entries, Key, Peaks, Sieve, Sums};

#[cfg(target_arch = "x86_64")]
type Cpu = fearless_simd::Avx2;
#[cfg(target_arch = "aarch64")]
type Cpu = fearless_simd::Neon;
#[cfg(target_arch = "wasm32")]
type Cpu = fearless_simd::WasmSimd128;

type Floats = f32x8<Cpu>;
type Words = u32x8<Cpu>;
type Mask = mask32x8<Cpu>;

pub const COMPILED: bool = true;
const LANES: usize = 8;
/// Logits tested together.
const GROUP: usize = Batch::STRIDE;
const LOWEST: f32 = f32::NEG_INFINITY;

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Vector(Cpu);

/// Compiles the body with the instructions enabled.
macro_rules! vectorize {
    ($vector:expr, $body:block) => {
        $vector.0.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

impl Vector {
    #[inline]
    pub fn detect() -> Option<Self> {
        let level = Level::try_detect().unwrap_or(Level::baseline());
        #[cfg(target_arch = "x86_64")]
        return level.as_avx2().map(Self);
        #[cfg(target_arch = "aarch64")]
        return level.as_neon().map(Self);
        #[cfg(target_arch = "wasm32")]
        return level.as_wasm_simd128().map(Self);
    }

    #[inline(always)]
    fn floats(self, value: f32) -> Floats {
        Floats::splat(self.0, value)
    }

    #[inline(always)]
    fn words(self, value: u32) -> Words {
        Words::splat(self.0, value)
    }

    #[inline(always)]
    fn load(self, scores: &[f32; LANES]) -> Floats {
        Floats::load_array_ref(self.0, scores)
    }

    #[inline(always)]
    fn decode<E: Encoding>(self, encoding: &E, group: &[E::Raw; GROUP]) -> [Floats; 4] {
        let mut scores = [0.0; GROUP];
        for (score, &raw) in scores.iter_mut().zip(group) {
            *score = encoding.score(raw);
        }
        let mut vectors = [self.floats(0.0); 4];
        for (vector, lanes) in vectors.iter_mut().zip(scores.as_chunks().0) {
            *vector = self.load(lanes);
        }
        vectors
    }

    pub fn find_peaks<E: Encoding>(self, encoding: &E, row: &[E::Raw], peaks: &mut Peaks) {
        let least_block = row.len().div_ceil(peaks.maxima.len()).max(GROUP);
        peaks.shift = least_block.next_power_of_two().trailing_zeros();
        let groups_per_block = ((1 << peaks.shift) / GROUP).max(1);
        let (groups, tail) = row.as_chunks::<GROUP>();
        peaks.blocks = row.len().div_ceil(groups_per_block * GROUP);
        vectorize!(self, {
            for (block, peak) in groups.chunks(groups_per_block).zip(&mut peaks.maxima) {
                let [mut even, mut odd] = [self.floats(LOWEST); 2];
                for group in block {
                    let [a, b, c, d] = self.decode(encoding, group);
                    even = raise(raise(even, a), c);
                    odd = raise(raise(odd, b), d);
                }
                *peak = raise(even, odd).reduce_max();
            }
        });
        if let Some(peak) = peaks.maxima.get_mut(peaks.blocks.wrapping_sub(1)) {
            for &raw in tail {
                let score = encoding.score(raw);
                *peak = if score > *peak { score } else { *peak };
            }
        }
    }

    /// Bisects for a score that `want` block maxima reach, give or take an eighth.
    pub fn guess_floor(self, peaks: &Peaks, want: usize) -> Option<f32> {
        const ROUNDS: usize = 8;
        let maxima = peaks.maxima.as_chunks().0.get(..peaks.blocks.div_ceil(LANES))?;
        let stride = want.div_ceil(LANES).max(1);
        if want > peaks.blocks {
            return None;
        }
        vectorize!(self, {
            // Each lane of each strided set has a maximum of its own, so `want` reach the least.
            let (mut low, mut high) = (self.floats(f32::INFINITY), self.floats(LOWEST));
            for set in 0..stride {
                let members = maxima.iter().skip(set).step_by(stride);
                let best =
                    members.fold(self.floats(LOWEST), |best, lanes| raise(best, self.load(lanes)));
                (low, high) = (low.min(best), raise(high, best));
            }
            let (mut low, mut high) = (low.reduce_min(), high.reduce_max());
            if want == 1 {
                return (high > LOWEST).then_some(high);
            }
            for _ in 0..ROUNDS {
                let middle = 0.5 * low + 0.5 * high;
                let mut counts = i32x8::splat(self.0, 0);
                for lanes in maxima {
                    counts -= self.load(lanes).simd_ge(middle).to_vector();
                }
                let count = counts.reduce_sum() as usize;
                (low, high) = if count >= want { (middle, high) } else { (low, middle) };
                if count.wrapping_sub(want) <= want / 8 {
                    break;
                }
            }
            (low > LOWEST).then_some(low)
        })
    }

    /// The twin of [`super::scalar::sift`].
    pub fn sift<E: Encoding>(
        self,
        encoding: &E,
        raw: &[E::Raw],
        first: usize,
        sieve: &Sieve<'_>,
        batch: &mut Batch,
    ) -> usize {
        let end = first + raw.len();
        vectorize!(self, {
            let Some(peaks) = sieve.peaks else {
                return self.sift_run(encoding, raw, first, sieve.floor, batch);
            };
            let words = peaks.maxima.as_chunks::<64>().0.iter().enumerate();
            for (word, maxima) in words.skip((first >> peaks.shift) / 64) {
                if (word * 64) << peaks.shift >= end {
                    break;
                }
                let mut high_enough = 0;
                for (vector, lanes) in maxima.as_chunks().0.iter().enumerate() {
                    high_enough |=
                        self.load(lanes).simd_ge(sieve.floor).to_bitmask() << (vector * LANES);
                }
                high_enough &= u64::MAX << (first >> peaks.shift).saturating_sub(word * 64).min(63);
                while high_enough != 0 {
                    let block = word * 64 + high_enough.trailing_zeros() as usize;
                    high_enough &= high_enough - 1;
                    let from = (block << peaks.shift).max(first);
                    let to = ((block + 1) << peaks.shift).min(end);
                    let Some(run) = raw.get(from - first..to.saturating_sub(first)) else { break };
                    let seen = self.sift_run(encoding, run, from, sieve.floor, batch);
                    if seen < run.len() {
                        return from + seen - first;
                    }
                }
            }
            raw.len()
        })
    }

    #[inline(always)]
    fn sift_run<E: Encoding>(
        self,
        encoding: &E,
        raw: &[E::Raw],
        first: usize,
        floor: f32,
        batch: &mut Batch,
    ) -> usize {
        let (groups, tail) = raw.as_chunks::<GROUP>();
        let lane_numbers = Words::load_array(self.0, array::from_fn(|lane| lane as u32));
        let mut seen = 0;
        for group in groups {
            if !batch.has_room() {
                return seen;
            }
            let vectors @ [a, b, c, d] = self.decode(encoding, group);
            let masks = [a.simd_ge(floor), b.simd_ge(floor), c.simd_ge(floor), d.simd_ge(floor)];
            if (masks[0] | masks[1] | masks[2] | masks[3]).any_true() {
                let mut ids = lane_numbers + self.words((first + seen) as u32);
                let mut len = batch.len;
                let mut entries = Entries { ids: &mut batch.ids, scores: &mut batch.scores };
                for (scores, mask) in vectors.into_iter().zip(masks) {
                    len += pack(&mut entries, len, ids, scores, mask);
                    ids += self.words(LANES as u32);
                }
                batch.len = len;
            }
            seen += GROUP;
        }
        if !batch.has_room() {
            return seen;
        }
        for (id, &value) in (first + seen..).zip(tail) {
            let score = encoding.score(value);
            if score >= floor {
                batch.push(id as u32, score);
            }
        }
        raw.len()
    }

    /// Compacts the whole vectors of `entries`, and returns how many it read and kept.
    pub fn retain(self, entries: &mut Entries<'_>, bound: Key) -> (usize, usize) {
        vectorize!(self, {
            let (mut read, mut kept) = (0, 0);
            while let (Some(ids), Some(scores)) =
                (lanes_at(entries.ids, read), lanes_at(entries.scores, read))
            {
                let (ids, scores) = (Words::load_array_ref(self.0, ids), self.load(scores));
                let wins_tie = scores.simd_eq(bound.score()) & ids.simd_le(bound.id());
                kept += pack(entries, kept, ids, scores, scores.simd_gt(bound.score()) | wins_tie);
                read += LANES;
            }
            (read, kept)
        })
    }

    /// Each lane's depth and unrounded weight, as [`super::Softmax`] computes them.
    #[inline(always)]
    fn weigh(self, max: f32, factor: f32, scores: &[f32; LANES]) -> (Floats, Floats) {
        let depth = (self.floats(max) - self.load(scores)) * factor;
        let depth = depth.simd_lt(DEEPEST).select(depth, self.floats(DEEPEST));
        let bits = power_bits(
            truncate(depth),
            #[inline(always)]
            |constant| self.words(constant),
        );
        (depth, Floats::from_bits(bits))
    }

    pub fn sums<const DEPTH: bool>(self, max: f32, factor: f32, scores: &[f32]) -> (Sums, &[f32]) {
        let (vectors, rest) = scores.as_chunks();
        let mut sums = Sums::default();
        vectorize!(self, {
            for vectors in vectors.chunks(WideSum::MOST_VECTORS) {
                let [mut mass, mut depths] =
                    [WideSum { low: self.words(0), high: self.words(0) }; 2];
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
        });
        (sums, rest)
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
}

/// A maximum that ignores NaN in `scores` on every processor, as `max` does not.
#[inline(always)]
fn raise(best: Floats, scores: Floats) -> Floats {
    scores.simd_gt(best).select(scores, best)
}

/// For values in 0..2³¹.
#[inline(always)]
fn truncate(values: Floats) -> Words {
    values.to_int::<i32x8<Cpu>>().cast_unsigned()
}

#[inline(always)]
fn lanes_at<T>(values: &mut [T], at: usize) -> Option<&mut [T; LANES]> {
    values.get_mut(at..)?.first_chunk_mut()
}

/// Writes the chosen lanes at `at`, where eight must fit, and returns how many they are.
#[inline(always)]
fn pack(entries: &mut Entries<'_>, at: usize, ids: Words, scores: Floats, chosen: Mask) -> usize {
    let (Some(id_slots), Some(score_slots)) =
        (lanes_at(entries.ids, at), lanes_at(entries.scores, at))
    else {
        return 0;
    };
    let bits = chosen.to_bitmask();
    if cfg!(target_arch = "x86_64") {
        ids.compress(chosen).store_array(id_slots);
        scores.compress(chosen).store_array(score_slots);
    } else if bits != 0 {
        // Without a permute across eight lanes, `compress` needs large tables and is no faster.
        let mut slot = 0;
        for (lane, (&id, &score)) in ids.as_array().iter().zip(scores.as_array()).enumerate() {
            if let (Some(id_slot), Some(score_slot)) =
                (id_slots.get_mut(slot % LANES), score_slots.get_mut(slot % LANES))
            {
                (*id_slot, *score_slot) = (id, score);
            }
            slot += (bits >> lane & 1) as usize;
        }
    }
    bits.count_ones() as usize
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
