//! The threshold search: at which key does a count or a mass, summed from the top, reach a goal?
//!
//! Each round sorts the keys of a range into a histogram, and goes on with the bin in which the goal
//! is reached. Keys are distinct integers, so the search ends whatever the scores are.

use super::{Candidates, Centre, Next};
use crate::kernel::{Key, ROOMY, Softmax};

const BIN_BITS: u32 = if ROOMY { 7 } else { 4 };
const BINS: usize = 1 << BIN_BITS;
/// The first round, and enough after it to split any range into single keys.
const MOST_ROUNDS: u32 = 1 + u64::BITS.div_ceil(BIN_BITS);
/// In nats: how far down the first histogram reaches when nothing else bounds it.
const DEFAULT_SPAN: f32 = 24.0;
/// Candidates that the vector kernel weighs together.
const CHUNK: usize = if ROOMY { 64 } else { 0 };

/// A question for [`Candidates::boundary`].
pub(crate) struct Search<'a> {
    /// Orders by nearness to this rather than by score.
    pub centre: Option<&'a Centre>,
    /// Sums these weights rather than ones.
    pub softmax: Option<&'a Softmax>,
    /// The sum to reach, from the top of the range down.
    pub need: u64,
    /// The answer is known to be no lower.
    pub low: Key,
}

impl Search<'_> {
    pub fn count(count: usize) -> Self {
        Self { centre: None, softmax: None, need: count as u64, low: Key::LOWEST }
    }
}

/// Bin 0 has the highest keys.
struct Histogram {
    sums: [u64; BINS],
    counts: [u32; BINS],
    /// How far below the top of the range the lowest key is.
    deepest: [u64; BINS],
    highest: [Key; BINS],
}

impl Candidates<'_> {
    /// The bound down to which the running sum first reaches the search's need, if it does: the key
    /// of the last candidate needed, or one between it and the next.
    pub(crate) fn boundary(&mut self, search: &mut Search<'_>) -> Option<Key> {
        let by_score = search.centre.is_none();
        search.need = search.need.max(1);
        let mut high = if by_score { self.best_key().ok()? } else { Key::new(0.0, 0) };
        let mut in_buffer = self.buffer.is_complete()
            || by_score && self.head_amount(search.softmax) >= search.need;
        if in_buffer && by_score {
            let kernel = self.scanner.context.kernel;
            if let Some(floor) =
                kernel.split(self.buffer.entries().scores, search.softmax, search.need)
            {
                return Some(Key::below_all(floor));
            }
        }
        // The first bins are even in value, as most floats are crowded around zero. Later ones are
        // even in key, which splits any range.
        let span =
            if search.low > Key::LOWEST { high.score() - search.low.score() } else { DEFAULT_SPAN };
        let mut per_value = Some(BINS as f32 / span);
        let (mut found, mut borrowed_buffer) = (None, false);
        for _ in 0..MOST_ROUNDS {
            let Some(count) = self.narrow(search, &mut high, per_value.take(), in_buffer) else {
                break;
            };
            if count == 1 || search.softmax.is_none() && count as u64 == search.need {
                found = Some(search.low);
                break;
            }
            if !in_buffer && by_score && count <= self.buffer.capacity() {
                self.fill(search.low.score(), high, count, false);
                (in_buffer, borrowed_buffer) = (true, true);
            }
        }
        if borrowed_buffer {
            self.buffer.unload();
        }
        found
    }

    fn head_amount(&mut self, softmax: Option<&Softmax>) -> u64 {
        let scores = self.buffer.entries().scores;
        softmax.map_or(scores.len() as u64, |softmax| {
            self.scanner.context.kernel.mass(softmax, scores)
        })
    }

    /// One round: shrinks `search.low..=high` to the bin that meets the need, and returns its count.
    #[inline(never)]
    fn narrow(
        &mut self,
        search: &mut Search<'_>,
        high: &mut Key,
        per_value: Option<f32>,
        in_buffer: bool,
    ) -> Option<usize> {
        let (kernel, top) = (self.scanner.context.kernel, *high);
        let (width, softmax, centre) =
            (top.0.checked_sub(search.low.0)?, search.softmax, search.centre);
        let shift = (u64::BITS - width.leading_zeros()).saturating_sub(BIN_BITS);
        let mut bins = Histogram {
            sums: [0; BINS],
            counts: [0; BINS],
            deepest: [0; BINS],
            highest: [Key(0); BINS],
        };
        let floor = centre.map_or(search.low.score(), |centre| centre.floor(search.low.score()));
        let mut weights = [0; CHUNK];
        self.scan_from(in_buffer, floor, &mut |ids: &[u32], scores: &[f32]| {
            let mut weighed = 0..0;
            for (at, (&id, &score)) in ids.iter().zip(scores).enumerate() {
                let value = centre.map_or(score, |centre| centre.nearness(score));
                let key = Key::new(value, id);
                let depth = top.0.wrapping_sub(key.0);
                if depth > width {
                    continue;
                }
                let amount = softmax.map_or(1, |softmax| {
                    if ROOMY && at >= weighed.end {
                        weighed = at..at
                            + kernel.weights(
                                softmax,
                                scores.get(at..).unwrap_or_default(),
                                &mut weights,
                            );
                    }
                    let ready =
                        weights.get(at.wrapping_sub(weighed.start)).filter(|_| at < weighed.end);
                    ready.copied().unwrap_or_else(|| softmax.weight(score))
                });
                let bin = match per_value {
                    Some(per_value) => ((top.score() - value) * per_value) as u32,
                    None => (depth >> shift) as u32,
                };
                bins.add(bin as usize, key, depth, amount);
            }
            Next::Continue
        });
        for (bin, &sum) in bins.sums.iter().enumerate() {
            if sum >= search.need {
                (search.low, *high) =
                    (Key(top.0 - bins.deepest.get(bin)?), *bins.highest.get(bin)?);
                return Some(*bins.counts.get(bin)? as usize);
            }
            search.need -= sum;
        }
        None
    }
}

impl Histogram {
    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "the bin is clamped")]
    fn add(&mut self, bin: usize, key: Key, depth: u64, amount: u32) {
        let bin = bin.min(BINS - 1);
        self.sums[bin] += u64::from(amount);
        self.counts[bin] += 1;
        self.deepest[bin] = self.deepest[bin].max(depth);
        self.highest[bin] = self.highest[bin].max(key);
    }
}
