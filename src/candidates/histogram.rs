//! One round of the threshold search.

use core::slice;

use super::{Centre, Next, Visit};
use crate::kernel::{Kernel, Key, ROOMY, Softmax, rank, unrank};

const BIN_BITS: u32 = if ROOMY { 7 } else { 3 };
const BINS: usize = 1 << BIN_BITS;
/// The first round, and enough after it to split any span into single keys.
pub(super) const MOST_ROUNDS: u32 = 1 + 2 * u32::BITS.div_ceil(BIN_BITS);
/// Candidates that the vector kernel weighs together.
const CHUNK: usize = if ROOMY { 64 } else { 0 };

/// The keys in which the answer lies. Only one half of a key varies, which keeps a chip's
/// arithmetic and its histogram to 32 bits.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The rank that all the keys have, once it is the id's half that varies.
    pub tie: Option<u32>,
    pub low: u32,
    pub high: u32,
}

impl Span {
    pub fn ends(&self) -> (Key, Key) {
        let key = |rank: u32, rest: u32| Key(u64::from(rank) << 32 | u64::from(rest));
        match self.tie {
            Some(rank) => (key(rank, self.low), key(rank, self.high)),
            None => (key(self.low, 0), key(self.high, u32::MAX)),
        }
    }
}

pub(super) struct Histogram<'a> {
    pub span: Span,
    /// The first round's bins are even in value, as most floats are crowded around zero. Later ones
    /// are even in key, which splits any span.
    per_value: Option<f32>,
    centre: Option<&'a Centre>,
    softmax: Option<&'a Softmax>,
    kernel: Kernel,
    bins: Bins,
}

/// Bin 0 has the highest keys.
struct Bins {
    sums: [u64; BINS],
    /// These saturate; such a bin takes another round.
    counts: [u16; BINS],
    /// How far below the top of the span the lowest key is.
    deepest: [u32; BINS],
    highest: [u32; BINS],
}

impl Bins {
    const EMPTY: Self =
        Self { sums: [0; BINS], counts: [0; BINS], deepest: [0; BINS], highest: [0; BINS] };

    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "the bin is clamped")]
    fn add(&mut self, bin: usize, place: u32, depth: u32, amount: u32) {
        let bin = bin.min(BINS - 1);
        self.sums[bin] += u64::from(amount);
        self.counts[bin] = self.counts[bin].saturating_add(1);
        self.deepest[bin] = self.deepest[bin].max(depth);
        self.highest[bin] = self.highest[bin].max(place);
    }
}

impl<'a> Histogram<'a> {
    /// The first round's bins reach `width` below the top of the span; the last takes the rest.
    #[inline(always)]
    pub fn new(
        span: Span,
        width: f32,
        centre: Option<&'a Centre>,
        softmax: Option<&'a Softmax>,
        kernel: Kernel,
    ) -> Self {
        let per_value = Some(BINS as f32 / width);
        Self { span, per_value, centre, softmax, kernel, bins: Bins::EMPTY }
    }

    /// No score below this one is in the span.
    pub fn floor(&self) -> f32 {
        let least = unrank(self.span.tie.unwrap_or(self.span.low));
        self.centre.map_or(least, |centre| centre.floor(least))
    }

    /// Shrinks the span to the bin that meets `need`, takes the bins above it off `need`, and
    /// returns that bin's count. The bins are then empty for the next round.
    #[inline(never)]
    pub fn narrow(&mut self, need: &mut u64) -> Option<usize> {
        let Self { span, bins, .. } = self;
        let mut bin = 0;
        while let Some(less) = need.checked_sub(*bins.sums.get(bin)?).filter(|&less| less > 0) {
            (*need, bin) = (less, bin + 1);
        }
        (span.low, span.high) = (span.high - bins.deepest.get(bin)?, *bins.highest.get(bin)?);
        let count = *bins.counts.get(bin)?;
        *bins = Bins::EMPTY;
        self.per_value = None;
        Some(if count < u16::MAX { count.into() } else { usize::MAX })
    }
}

impl Visit for Histogram<'_> {
    fn visit(&mut self, ids: &[u32], scores: &[f32]) -> Next {
        let Self { span: Span { tie, low, high }, per_value, centre, softmax, kernel, .. } = *self;
        let Some(width) = high.checked_sub(low) else { return Next::Stop };
        let shift = (u32::BITS - width.leading_zeros()).saturating_sub(BIN_BITS);
        let (mut weights, mut weighed) = ([0; CHUNK], 0..0);
        for (at, (&id, score)) in ids.iter().zip(scores).enumerate() {
            let value = centre.map_or(*score, |centre| centre.nearness(*score));
            let place = match tie {
                None => rank(value),
                Some(tie) if tie == rank(value) => !id,
                Some(_) => continue,
            };
            let depth = high.wrapping_sub(place);
            if depth > width {
                continue;
            }
            let amount = softmax.map_or(1, |softmax| {
                if ROOMY && at >= weighed.end {
                    let rest = scores.get(at..).unwrap_or_default();
                    weighed = at..at + kernel.weights(softmax, rest, &mut weights);
                }
                match weights.get(at.wrapping_sub(weighed.start)) {
                    Some(&ready) if at < weighed.end => ready,
                    _ => kernel.mass(softmax, slice::from_ref(score)) as u32,
                }
            });
            let bin = match per_value {
                Some(per_value) => ((unrank(high) - value) * per_value) as u32,
                None => depth >> shift,
            };
            self.bins.add(bin as usize, place, depth, amount);
        }
        Next::Continue
    }
}
