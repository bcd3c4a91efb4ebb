//! The threshold search: at which key does a count or a mass, summed from the top, reach a goal?
//!
//! Each round sorts the keys of a range into a histogram, and goes on with the bin in which the goal
//! is reached. It narrows by score until one is left, and then by id, so it always ends.

use super::histogram::{Histogram, MOST_ROUNDS, Span};
use super::{Candidates, Centre};
use crate::kernel::{Key, Softmax, rank};

/// In nats: how far down the first histogram reaches when nothing else bounds it.
const DEFAULT_SPAN: f32 = 24.0;

/// A question for [`Candidates::boundary`].
pub(crate) struct Search<'a> {
    /// Orders by nearness to this rather than by score.
    pub centre: Option<&'a Centre>,
    /// Sums these weights rather than ones.
    pub softmax: Option<&'a Softmax>,
    /// The sum to reach, from the top of the range down.
    pub need: u64,
    /// The answer is known to be no lower.
    pub low: f32,
}

impl Search<'_> {
    pub fn count(count: usize) -> Self {
        Self { centre: None, softmax: None, need: count as u64, low: f32::MIN }
    }
}

impl Candidates<'_> {
    /// The bound down to which the running sum first reaches the search's need, if it does: the key
    /// of the last candidate needed, or one between it and the next.
    #[inline(never)]
    pub(crate) fn boundary(&mut self, search: &mut Search<'_>) -> Option<Key> {
        let by_score = search.centre.is_none();
        search.need = search.need.max(1);
        let high = if by_score { self.best_key().ok()?.score() } else { 0.0 };
        let mut in_buffer = self.buffer.is_complete()
            || by_score && self.head_amount(search.softmax) >= search.need;
        let kernel = self.scanner.context.kernel;
        if kernel.is_vector()
            && in_buffer
            && by_score
            && let Some(floor) =
                kernel.split(self.buffer.entries().scores, search.softmax, search.need)
        {
            return Some(Key::below_all(floor));
        }
        let width =
            if rank(search.low) > rank(f32::MIN) { high - search.low } else { DEFAULT_SPAN };
        let span = Span { tie: None, low: rank(search.low), high: rank(high) };
        let mut histogram = Histogram::new(span, width, search.centre, search.softmax, kernel);
        let (mut found, mut borrowed_buffer) = (None, false);
        for _ in 0..MOST_ROUNDS {
            self.scan_from(
                in_buffer,
                0..self.scanner.vocabulary,
                histogram.floor(),
                &mut histogram,
            );
            let Some(count) = histogram.narrow(&mut search.need) else { break };
            let (low, high) = histogram.span.ends();
            if count == 1 || search.softmax.is_none() && count as u64 == search.need {
                // Tokens outside the buffer may tie with its worst, and were not counted.
                found = Some(if in_buffer { low.max(self.buffer.lowest_held()) } else { low });
                break;
            }
            if !in_buffer && by_score && count <= self.buffer.capacity() {
                self.fill(low.score(), high, count, false);
                (in_buffer, borrowed_buffer) = (true, true);
            }
            if histogram.span.low == histogram.span.high {
                let last_id = self.scanner.vocabulary.wrapping_sub(1) as u32;
                histogram.span = Span { tie: Some(low.rank()), low: !last_id, high: !0 };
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
}
