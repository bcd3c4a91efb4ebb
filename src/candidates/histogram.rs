//! One round of the threshold search.

use core::slice;

use super::{Centre, Run};
use crate::kernel::{Key, ROOMY, Softmax, rank, unrank};

const BIN_BITS: u32 = if ROOMY { 7 } else { 3 };
const BINS: usize = 1 << BIN_BITS;
/// Enough rounds to split any span into single keys.
pub(super) const MOST_SPLITS: u32 = 2 * u32::BITS.div_ceil(BIN_BITS);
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
    pub fn lowest(&self) -> Key {
        let (rank, rest) = self.tie.map_or((self.low, 0), |rank| (rank, self.low));
        Key(u64::from(rank) << 32 | u64::from(rest))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Histogram {
    pub span: Span,
    /// Orders by nearness to this rather than by score.
    centre: Option<Centre>,
    /// Sums these weights rather than ones.
    pub softmax: Option<Softmax>,
    /// The first bins are even in value, as most floats are crowded around zero. Later ones are
    /// even in key, which splits any span.
    ruler: Option<Ruler>,
    /// Whether the buffer has run out of room for this round's copies.
    has_overflowed: bool,
    bins: Bins,
}

/// The first bin takes all above `top` too, and the last all below.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    top: f32,
    bins_per_value: f32,
    /// Whether only the two bins at the [`SIDE`] are copied into the buffer.
    is_focused: bool,
}

/// The bins on each side of an expected answer.
const SIDE: usize = 4;

impl Ruler {
    pub fn below(top: f32, width: f32) -> Self {
        Self { top, bins_per_value: BINS as f32 / width, is_focused: false }
    }

    /// Bins that are `step` wide, and where the last of them ends.
    pub fn around(centre: f32, step: f32) -> (Self, f32) {
        let side = SIDE as f32 * step;
        (Self { top: centre + side, bins_per_value: 1.0 / step, is_focused: true }, centre - side)
    }
}

fn is_copied(ruler: &Option<Ruler>, bin: usize) -> bool {
    ruler.is_none_or(|ruler| !ruler.is_focused) || bin == SIDE - 1 || bin == SIDE
}

/// Bin 0 has the highest keys.
#[derive(Clone, Copy)]
struct Bins {
    sums: [u64; BINS],
    /// These saturate; such a bin takes another round.
    counts: [u16; BINS],
    /// How far below the top of the span the lowest key is.
    deepest: [u32; BINS],
    highest: [u32; BINS],
}

/// The bin in which a goal is reached.
pub(super) struct Bin {
    pub sum: u64,
    pub count: usize,
    pub was_copied: bool,
}

impl Bins {
    const EMPTY: Self =
        Self { sums: [0; BINS], counts: [0; BINS], deepest: [0; BINS], highest: [0; BINS] };

    #[allow(clippy::indexing_slicing, reason = "the bin is clamped")]
    fn add(&mut self, bin: usize, place: u32, depth: u32, amount: u32) {
        let bin = bin.min(BINS - 1);
        self.sums[bin] += u64::from(amount);
        self.counts[bin] = self.counts[bin].saturating_add(1);
        self.deepest[bin] = self.deepest[bin].max(depth);
        self.highest[bin] = self.highest[bin].max(place);
    }
}

impl Histogram {
    #[inline]
    pub fn new(centre: Option<Centre>, softmax: Option<Softmax>) -> Self {
        let span = Span { tie: None, low: 0, high: 0 };
        Self { span, centre, softmax, ruler: None, has_overflowed: false, bins: Bins::EMPTY }
    }

    /// Sets the span to these ranks.
    pub fn spread(&mut self, low: u32, high: u32, ruler: Ruler) {
        (self.span, self.ruler) = (Span { tie: None, low, high }, Some(ruler));
    }

    /// No score below this one is in the span.
    pub fn floor(&self) -> f32 {
        let least = unrank(self.span.tie.unwrap_or(self.span.low));
        self.centre.map_or(least, |centre| centre.floor(least))
    }

    /// Takes the bins off `need` until one meets it, and shrinks the span to that one. The bins are
    /// then empty for the next round.
    pub fn narrow(&mut self, need: &mut u64) -> Option<Bin> {
        let found = self.find(need);
        (self.bins, self.ruler, self.has_overflowed) = (Bins::EMPTY, None, false);
        found
    }

    fn find(&mut self, need: &mut u64) -> Option<Bin> {
        let Self { span, bins, ruler, has_overflowed, .. } = self;
        let mut bin = 0;
        while let Some(less) = need.checked_sub(*bins.sums.get(bin)?).filter(|&less| less > 0) {
            (*need, bin) = (less, bin + 1);
        }
        (span.low, span.high) = (span.high - bins.deepest.get(bin)?, *bins.highest.get(bin)?);
        let count = *bins.counts.get(bin)?;
        Some(Bin {
            sum: *bins.sums.get(bin)?,
            count: if count < u16::MAX { count.into() } else { usize::MAX },
            was_copied: is_copied(ruler, bin) && !*has_overflowed,
        })
    }

    pub fn add(&mut self, Run { context, ids, scores, buffer }: &mut Run<'_, '_>) {
        let Self { span: Span { tie, low, high }, ruler, centre, softmax, has_overflowed, bins } =
            self;
        let Some(width) = high.checked_sub(*low) else { return };
        let shift = (u32::BITS - width.leading_zeros()).saturating_sub(BIN_BITS);
        let (mut weights, mut weighed) = ([0; CHUNK], 0..0);
        for (at, (&id, score)) in ids.iter().zip(*scores).enumerate() {
            let value = centre.as_ref().map_or(*score, |centre| centre.nearness(*score));
            let place = match *tie {
                None => rank(value),
                Some(tie) if tie == rank(value) => !id,
                Some(_) => continue,
            };
            let depth = high.wrapping_sub(place);
            if depth > width {
                continue;
            }
            let amount = softmax.as_ref().map_or(1, |softmax| {
                if ROOMY && at >= weighed.end {
                    let rest = scores.get(at..).unwrap_or_default();
                    weighed = at..at + context.kernel.weights(softmax, rest, &mut weights);
                }
                match weights.get(at.wrapping_sub(weighed.start)) {
                    Some(&ready) if at < weighed.end => ready,
                    _ => context.kernel.mass(softmax, slice::from_ref(score)) as u32,
                }
            });
            let bin = match ruler {
                Some(ruler) => ((ruler.top - value) * ruler.bins_per_value) as u32,
                None => depth >> shift,
            };
            let bin = (bin as usize).min(BINS - 1);
            bins.add(bin, place, depth, amount);
            if let Some(buffer) = buffer.as_mut().filter(|_| is_copied(ruler, bin)) {
                *has_overflowed |= !buffer.push(id, *score);
            }
        }
    }
}
