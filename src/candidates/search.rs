//! The threshold search: at which key does a count or a mass, summed from the top, reach a goal?
//!
//! A histogram narrows the range of keys until few candidates are in it, and a quickselect finds
//! the key among those. Keys are distinct integers, so the search ends whatever the scores are.

use super::{Candidates, Next};
use crate::kernel::{Key, ROOMY, Softmax, rank, unrank};

const BIN_BITS: u32 = if ROOMY { 8 } else { 5 };
const BINS: usize = 1 << BIN_BITS;
const FINALISTS: usize = if ROOMY { 128 } else { 32 };
/// Candidates whose keys and amounts are worked out together.
const CHUNK: usize = if ROOMY { 64 } else { 8 };
/// The first round, and enough after it to split any range into single keys.
const MOST_ROUNDS: u32 = 1 + u64::BITS.div_ceil(BIN_BITS);
/// In nats: how far down the first histogram reaches when nothing else bounds it.
const DEFAULT_SPAN: f32 = 24.0;

/// What orders the candidates: a *merit* for each score, and then the lower id.
pub(crate) struct Order<'a> {
    /// Turns scores into merits from 0 down; `None` orders by the scores themselves.
    pub merits: Option<&'a dyn Fn(&mut [f32])>,
    /// A score below which no candidate has the given merit.
    pub floor: &'a dyn Fn(f32) -> f32,
}

impl Order<'_> {
    pub const BY_SCORE: Self = Self { merits: None, floor: &|merit| merit };
}

#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Count(usize),
    /// A mass that the candidates with at least `least_merit` are known to reach.
    Mass {
        mass: u64,
        softmax: &'a Softmax,
        least_merit: f32,
    },
}

/// What is known of the answer: it lies in `low..=high`, where the sum from `high` reaches `need`.
struct Search<'a> {
    order: &'a Order<'a>,
    softmax: Option<&'a Softmax>,
    in_buffer: bool,
    low: Key,
    high: Key,
    need: u64,
    /// No more candidates than this are in the range.
    count: usize,
}

#[derive(Clone, Copy)]
enum Bins {
    /// Even in merit. The first round needs that: most floats are crowded around zero.
    Linear { top: f32, per_merit: f32 },
    /// Even in key, which splits any range.
    Integer { shift: u32 },
}

impl Candidates<'_> {
    /// The bound in `order` down to which the running sum first reaches `goal`, if it does: the
    /// key of the last candidate needed, or one between it and the next.
    pub(crate) fn boundary(&mut self, order: &Order<'_>, goal: Goal<'_>) -> Option<Key> {
        let (need, softmax, least_merit) = match goal {
            Goal::Count(count) => (count as u64, None, f32::MIN),
            Goal::Mass { mass, softmax, least_merit } => (mass, Some(softmax), least_merit),
        };
        let in_buffer = self.buffer.is_complete()
            || order.merits.is_none() && self.head_amount(softmax) >= need;
        if in_buffer && order.merits.is_none() {
            let kernel = self.scanner.context.kernel;
            if let Some(floor) = kernel.split(self.buffer.entries().scores, softmax, need.max(1)) {
                return Some(Key::below_all(floor));
            }
        }
        let count = if in_buffer { self.buffer.len() } else { self.scanner.vocabulary };
        let (low, high) = (Key::below_all(least_merit), Key::HIGHEST);
        let mut search = Search { order, softmax, in_buffer, low, high, need: need.max(1), count };
        for round in 0..MOST_ROUNDS {
            if search.count <= FINALISTS {
                break;
            }
            let bins = if round == 0 { self.linear_bins(&search)? } else { search.integer_bins() };
            self.narrow(&mut search, bins)?;
        }
        self.choose_finalist(&search)
    }

    fn head_amount(&mut self, softmax: Option<&Softmax>) -> u64 {
        let scores = self.buffer.entries().scores;
        softmax.map_or(scores.len() as u64, |softmax| {
            self.scanner.context.kernel.mass(softmax, scores)
        })
    }

    fn linear_bins(&mut self, search: &Search<'_>) -> Option<Bins> {
        let top = if search.order.merits.is_none() { self.best_key().ok()?.score() } else { 0.0 };
        let span = if search.low > Key::LOWEST { top - search.low.score() } else { DEFAULT_SPAN };
        Some(Bins::Linear { top, per_merit: BINS as f32 / span })
    }

    /// Shows `visit` the key and the amount of each candidate in the range.
    fn each_in_range(&mut self, search: &Search<'_>, visit: &mut dyn FnMut(&[Key], &[u32])) {
        let kernel = self.scanner.context.kernel;
        let (mut keys, mut amounts) = ([Key::LOWEST; CHUNK], [1; CHUNK]);
        let (mut merits, mut kept) = ([0.0; CHUNK], [0.0; CHUNK]);
        let mut take = |ids: &[u32], scores: &[f32]| {
            for (ids, scores) in ids.chunks(CHUNK).zip(scores.chunks(CHUNK)) {
                let merits = search.order.merits.map_or(scores, |to_merits| {
                    let merits = merits.get_mut(..scores.len()).unwrap_or_default();
                    merits.iter_mut().zip(scores).for_each(|(merit, &score)| *merit = score);
                    to_merits(merits);
                    merits
                });
                let mut len = 0;
                for ((&id, &score), &merit) in ids.iter().zip(scores).zip(merits) {
                    let key = Key::new(merit, id);
                    if let (Some(key_slot), Some(score_slot)) =
                        (keys.get_mut(len % CHUNK), kept.get_mut(len % CHUNK))
                    {
                        (*key_slot, *score_slot) = (key, score);
                    }
                    len += usize::from(
                        key.0.wrapping_sub(search.low.0)
                            <= search.high.0.wrapping_sub(search.low.0),
                    );
                }
                if let Some(softmax) = search.softmax {
                    kernel.weights(softmax, kept.get(..len).unwrap_or_default(), &mut amounts);
                }
                visit(keys.get(..len).unwrap_or_default(), &amounts);
            }
            Next::Continue
        };
        if search.in_buffer {
            let entries = self.buffer.entries();
            take(entries.ids, entries.scores);
        } else {
            let floor = (search.order.floor)(search.low.score());
            self.scanner.scan(0..self.scanner.vocabulary, floor, &mut take);
        }
    }

    /// One round: shrinks the range to the bin in which the goal is reached.
    #[inline(never)]
    fn narrow(&mut self, search: &mut Search<'_>, bins: Bins) -> Option<()> {
        let (mut counts, mut sums) = ([0u32; BINS], [0u64; BINS]);
        let (mut lowest, mut highest) = (search.high, search.low);
        self.each_in_range(search, &mut |keys, amounts| {
            let (mut low, mut high) = (lowest, highest);
            for (&key, &amount) in keys.iter().zip(amounts) {
                let bin = bins.of(key, search.high);
                if let (Some(count), Some(sum)) = (counts.get_mut(bin), sums.get_mut(bin)) {
                    *count += 1;
                    *sum += u64::from(amount);
                }
                (low, high) = (low.min(key), high.max(key));
            }
            (lowest, highest) = (low, high);
        });
        for (bin, (&count, &sum)) in counts.iter().zip(&sums).enumerate() {
            if sum >= search.need {
                let low = bins.lowest_key(bin, lowest, search.high);
                let above =
                    bin.checked_sub(1).map(|above| bins.lowest_key(above, lowest, search.high));
                search.high = above.map_or(highest, |above| above.previous().min(highest));
                (search.low, search.count) = (low, count as usize);
                return Some(());
            }
            search.need -= sum;
        }
        None
    }

    #[inline(never)]
    fn choose_finalist(&mut self, search: &Search<'_>) -> Option<Key> {
        let (mut keys, mut amounts, mut len) = ([Key::LOWEST; FINALISTS], [0; FINALISTS], 0);
        self.each_in_range(search, &mut |new_keys, new_amounts| {
            let free_keys = keys.get_mut(len..).unwrap_or_default();
            let free_amounts = amounts.get_mut(len..).unwrap_or_default();
            free_keys.iter_mut().zip(new_keys).for_each(|(slot, &key)| *slot = key);
            free_amounts.iter_mut().zip(new_amounts).for_each(|(slot, &amount)| *slot = amount);
            len = (len + new_keys.len()).min(FINALISTS);
        });
        quickselect(keys.get_mut(..len)?, amounts.get_mut(..len)?, search.need)
    }
}

impl Search<'_> {
    fn integer_bins(&self) -> Bins {
        let width = u64::BITS - self.high.0.wrapping_sub(self.low.0).leading_zeros();
        Bins::Integer { shift: width.saturating_sub(BIN_BITS) }
    }
}

impl Bins {
    /// Bin 0 has the highest keys.
    #[inline(always)]
    fn of(self, key: Key, high: Key) -> usize {
        let bin = match self {
            Self::Linear { top, per_merit } => ((top - key.score()) * per_merit) as u32 as usize,
            Self::Integer { shift } => (high.0.wrapping_sub(key.0) >> shift) as usize,
        };
        bin.min(BINS - 1)
    }

    /// The lowest key from `low` up that falls in `bin` or above it.
    fn lowest_key(self, bin: usize, low: Key, high: Key) -> Key {
        if let Self::Integer { shift } = self {
            let depth = (bin as u64) << shift | ((1 << shift) - 1);
            return Key(high.0.saturating_sub(depth)).max(low);
        }
        let (mut first, mut last) = (low.rank(), rank(f32::INFINITY));
        while first < last {
            let middle = first + (last - first) / 2;
            let is_high_enough = self.of(Key::below_all(unrank(middle)), high) <= bin;
            (first, last) = if is_high_enough { (first, middle) } else { (middle + 1, last) };
        }
        Key::below_all(unrank(first)).max(low)
    }
}

/// The key at which the amounts, summed from the highest key, reach `need`.
fn quickselect(mut keys: &mut [Key], amounts: &mut [u32], mut need: u64) -> Option<Key> {
    loop {
        let (&pivot, &own) = (keys.get(keys.len() / 2)?, amounts.get(keys.len() / 2)?);
        let pairs = keys.iter().zip(amounts.iter());
        let above: u64 =
            pairs.map(|(&key, &amount)| u64::from(amount) * u64::from(key > pivot)).sum();
        let (low, span) = if above >= need {
            (pivot.0 + 1, u64::MAX - pivot.0)
        } else if above + u64::from(own) >= need {
            return Some(pivot);
        } else {
            need -= above + u64::from(own);
            (0, pivot.0)
        };
        let mut len = 0;
        for at in 0..keys.len() {
            let (key, amount) = (*keys.get(at)?, *amounts.get(at)?);
            (*keys.get_mut(len)?, *amounts.get_mut(len)?) = (key, amount);
            len += usize::from(key.0.wrapping_sub(low) < span);
        }
        keys = keys.get_mut(..len)?;
    }
}
