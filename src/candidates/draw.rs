//! The draw: inverse CDF in ascending id order.

use super::{Candidates, Empty, Next, Visit};
use crate::kernel::{Batch, Kernel, Key, ROOMY, Softmax};
use crate::random::share;

/// The one pass notes the running mass at this many places, and then only one part is read again.
const PARTS: usize = if ROOMY { 64 } else { 16 };
/// Within a run, this many are weighed together before single ones are.
const STRIDE: usize = if ROOMY { 16 } else { 1 };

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
    #[inline(never)]
    pub(crate) fn draw_by(
        &mut self,
        u: u64,
        floor: f32,
        weigh: &dyn Weigh,
    ) -> Result<Drawn, Empty> {
        let (kernel, vocabulary) = (self.scanner.context.kernel, self.scanner.vocabulary);
        let in_buffer = self.buffer.holds_all_from(Key::below_all(floor));
        // Whole groups in each part, which the kernel takes faster.
        let part_len = vocabulary.div_ceil(PARTS * Batch::STRIDE) * Batch::STRIDE;
        let mut show_part = |index: usize, visitor: &mut dyn Visit| {
            let part = (index * part_len).min(vocabulary)..((index + 1) * part_len).min(vocabulary);
            self.scan_from(in_buffer, part, floor, visitor);
        };
        let mut total = 0;
        let mut masses = [0; PARTS];
        for (index, mass) in masses.iter_mut().enumerate().take(if in_buffer { 1 } else { PARTS }) {
            show_part(index, &mut |_: &[u32], scores: &[f32]| {
                *mass += weigh.mass(kernel, scores);
                Next::Continue
            });
            total += *mass;
        }
        let (mut index, mut left, mut found) = (0, share(u, total).0, None);
        while let Some(less) = masses.get(index).and_then(|&mass| left.checked_sub(mass)) {
            (index, left) = (index + 1, less);
        }
        show_part(index, &mut |ids: &[u32], scores: &[f32]| {
            found = locate(ids, scores, &mut left, kernel, weigh);
            if found.is_some() { Next::Stop } else { Next::Continue }
        });
        // Only a source that changed between passes leaves nothing found.
        let key = match found {
            Some(key) => key,
            None => self.best_key()?,
        };
        Ok(Drawn { key, total })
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
