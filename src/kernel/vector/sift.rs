//! Keeping the scores that reach a floor.

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;

use super::{Cpu, Floats, LANES, Vector, Words};
use crate::kernel::{Batch, Encoding, Entries, Key, Sieve};

/// Logits tested together, for a bit each in a `u64`.
const GROUP: usize = Batch::STRIDE;
/// With up to this many hits in a group, taking them one by one is quicker than moving vectors.
const FEW: u32 = if cfg!(target_arch = "x86_64") { 8 } else { 56 };

impl Vector {
    /// The twin of [`crate::kernel::scalar::sift`].
    pub fn sift<E: Encoding>(
        self,
        encoding: &E,
        raw: &[E::Raw],
        first: usize,
        sieve: &Sieve<'_>,
        batch: &mut Batch,
    ) -> usize {
        let end = first + raw.len();
        // Without block maxima, the whole range is one block that is high enough.
        let (maxima, shift) = sieve
            .peaks
            .get()
            .map_or((&[][..], 30), |peaks| (peaks.maxima.as_chunks::<GROUP>().0, peaks.shift));
        vectorize!(self, {
            let mut base = (first >> shift) / GROUP * GROUP;
            let mut ahead = u64::MAX << ((first >> shift) - base);
            while (base as u64) << shift < end as u64 {
                let mut high_enough = match maxima.get(base / GROUP) {
                    Some(maxima) => {
                        self.hits(
                            maxima.as_chunks().0,
                            sieve.floor,
                            #[inline(always)]
                            |lanes| self.load(lanes),
                        ) & ahead
                    }
                    None => 1,
                };
                while high_enough != 0 {
                    let block = base + high_enough.trailing_zeros() as usize;
                    high_enough &= high_enough - 1;
                    let (from, to) = ((block << shift).max(first), ((block + 1) << shift).min(end));
                    let Some(run) = raw.get(from - first..to.saturating_sub(first)) else { break };
                    let seen = self.sift_run(encoding, run, from, sieve.floor, batch);
                    if seen < run.len() {
                        return from + seen - first;
                    }
                }
                (base, ahead) = (base + GROUP, u64::MAX);
            }
            raw.len()
        })
    }

    /// A bit for each of up to 64 values that reaches `floor`.
    #[inline(always)]
    fn hits<T>(
        self,
        vectors: &[[T; LANES]],
        floor: f32,
        load: impl Fn(&[T; LANES]) -> Floats,
    ) -> u64 {
        let mut hits = 0;
        for (index, lanes) in vectors.iter().enumerate() {
            hits |= load(lanes).simd_ge(floor).to_bitmask() << (index * LANES % GROUP);
        }
        hits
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
        let mut id = first as u32;
        for group in groups {
            let Some((ids, scores)) = batch.room() else { return id as usize - first };
            let vectors = group.as_chunks().0;
            let mut hits = self.hits(
                vectors,
                floor,
                #[inline(always)]
                |raw| self.decode(encoding, raw),
            );
            let mut free = Entries { ids, scores };
            let mut len = 0;
            if hits.count_ones() <= FEW {
                while let Some(&raw) = group.get(hits.trailing_zeros() as usize) {
                    free.set(len, (id + hits.trailing_zeros(), encoding.score(raw)));
                    (hits, len) = (hits & (hits - 1), len + 1);
                }
            } else {
                let mut ids = Words::load_array(self.0, [0, 1, 2, 3, 4, 5, 6, 7]) + id;
                for raw in vectors {
                    let scores = self.decode(encoding, raw);
                    len += pack(&mut free, len, ids, scores, scores.simd_ge(floor));
                    ids += self.words(LANES as u32);
                }
            }
            batch.len += len;
            id += GROUP as u32;
        }
        if !batch.has_room() {
            return id as usize - first;
        }
        for (id, &value) in (id..).zip(tail) {
            let score = encoding.score(value);
            if score >= floor {
                batch.push(id, score);
            }
        }
        raw.len()
    }

    /// Compacts the whole vectors of `entries`, and returns how many it read and kept.
    pub fn retain(self, entries: &mut Entries<'_>, bound: Key) -> (usize, usize) {
        let (floor, last_id) = (bound.score(), bound.id());
        vectorize!(self, {
            let (mut read, mut kept) = (0, 0);
            let entries = &mut Entries { ids: entries.ids, scores: entries.scores };
            while let (Some(ids), Some(scores)) =
                (lanes_at(entries.ids, read), lanes_at(entries.scores, read))
            {
                let (ids, scores) = (Words::load_array_ref(self.0, ids), self.load(scores));
                let wins_tie = scores.simd_eq(floor) & ids.simd_le(last_id);
                kept += pack(entries, kept, ids, scores, scores.simd_gt(floor) | wins_tie);
                read += LANES;
            }
            (read, kept)
        })
    }
}

#[inline(always)]
fn lanes_at<T>(values: &mut [T], at: usize) -> Option<&mut [T; LANES]> {
    values.get_mut(at..)?.first_chunk_mut()
}

/// Writes the chosen lanes at `at`, where eight must fit, and returns how many they are.
#[inline(always)]
fn pack(
    entries: &mut Entries<'_>,
    at: usize,
    ids: Words,
    scores: Floats,
    chosen: mask32x8<Cpu>,
) -> usize {
    let (Some(id_slots), Some(score_slots)) =
        (lanes_at(entries.ids, at), lanes_at(entries.scores, at))
    else {
        return 0;
    };
    let mut bits = chosen.to_bitmask();
    let count = bits.count_ones() as usize;
    if cfg!(target_arch = "x86_64") {
        ids.compress(chosen).store_array(id_slots);
        scores.compress(chosen).store_array(score_slots);
    } else if count == LANES {
        ids.store_array(id_slots);
        scores.store_array(score_slots);
    } else {
        // Without a permute across eight lanes, `compress` needs large tables and is no faster.
        let (ids, scores) = (ids.to_array(), scores.to_array());
        for (id_slot, score_slot) in id_slots.iter_mut().zip(score_slots) {
            let lane = bits.trailing_zeros() as usize;
            let (Some(&id), Some(&score)) = (ids.get(lane), scores.get(lane)) else { break };
            (*id_slot, *score_slot, bits) = (id, score, bits & (bits - 1));
        }
    }
    count
}
