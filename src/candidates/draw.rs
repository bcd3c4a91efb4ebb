//! The draw: inverse CDF in ascending id order.

use super::{Candidates, Empty, Next};
use crate::kernel::{Batch, Kernel, Key, ROOMY, Softmax};
use crate::random::share;

/// The one pass notes the running mass at this many places, and then only one part is read again.
const PARTS: usize = if ROOMY { 64 } else { 16 };
/// Within a run, this many are weighed together before single ones are.
const STRIDE: usize = if ROOMY { 16 } else { 4 };

/// A drawn candidate, and the sum of all the weights.
pub(crate) struct Drawn {
    pub key: Key,
    pub total: u64,
}

/// Gives scores their weights in a draw.
pub(crate) trait Weigh {
    fn mass(&self, kernel: Kernel, scores: &[f32]) -> u64;
}

impl Weigh for Softmax {
    fn mass(&self, kernel: Kernel, scores: &[f32]) -> u64 {
        kernel.mass(self, scores)
    }
}

impl Candidates<'_> {
    /// The first candidate whose running mass exceeds u·total. Those below `floor` weigh nothing.
    pub(crate) fn draw_by(
        &mut self,
        u: u64,
        floor: f32,
        weigh: &dyn Weigh,
    ) -> Result<Drawn, Empty> {
        let kernel = self.scanner.context.kernel;
        let (found, total) = if self.buffer.holds_all_from(Key::below_all(floor)) {
            let entries = self.buffer.entries();
            let total = weigh.mass(kernel, entries.scores);
            (locate(entries.ids, entries.scores, &mut share(u, total).0, kernel, weigh), total)
        } else {
            self.draw_from_source(u, floor, weigh)
        };
        // Only a source that changed between passes leaves nothing found.
        let key = match found {
            Some(key) => key,
            None => self.best_key()?,
        };
        Ok(Drawn { key, total })
    }

    #[inline(never)]
    fn draw_from_source(&mut self, u: u64, floor: f32, weigh: &dyn Weigh) -> (Option<Key>, u64) {
        let kernel = self.scanner.context.kernel;
        let vocabulary = self.scanner.vocabulary;
        // Whole groups in each part, which the kernel takes faster.
        let part_len = vocabulary.div_ceil(PARTS * Batch::STRIDE) * Batch::STRIDE;
        let part = |index: usize| {
            (index * part_len).min(vocabulary)..((index + 1) * part_len).min(vocabulary)
        };
        let mut total = 0;
        let mut masses_before = [0; PARTS];
        for (index, before) in masses_before.iter_mut().enumerate() {
            *before = total;
            self.scanner.scan(part(index), floor, |_, scores| {
                total += weigh.mass(kernel, scores);
                Next::Continue
            });
        }
        let target = share(u, total).0;
        let index = masses_before.iter().rposition(|&before| before <= target).unwrap_or(0);
        let (mut left, mut found) = (target - masses_before.get(index).unwrap_or(&0), None);
        self.scanner.scan(part(index), floor, |ids, scores| {
            found = locate(ids, scores, &mut left, kernel, weigh);
            if found.is_some() { Next::Stop } else { Next::Continue }
        });
        (found, total)
    }
}

/// Takes weights off `left` until one is larger than what is left.
fn locate(
    ids: &[u32],
    scores: &[f32],
    left: &mut u64,
    kernel: Kernel,
    weigh: &dyn Weigh,
) -> Option<Key> {
    let (mut at, mut stride) = (0, STRIDE);
    while at < scores.len() {
        let mass = weigh.mass(kernel, scores.get(at..(at + stride).min(scores.len()))?);
        if mass <= *left {
            *left -= mass;
            at += stride;
        } else if stride > 1 {
            stride = 1;
        } else {
            return Some(Key::new(*scores.get(at)?, *ids.get(at)?));
        }
    }
    None
}
