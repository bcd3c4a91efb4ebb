//! Cuts that keep the best candidates.

use super::{Candidates, Empty, Rule};
use crate::kernel::{Key, Softmax, rank};

static AT_LEAST: Rule = Rule {
    floor_before: |op, floor| if rank(floor) < op.key().rank() { op.key().score() } else { floor },
    ..Rule::lowering(|op, context, entries| context.kernel.retain(entries, op.key()))
};

impl Candidates<'_> {
    /// Keeps the keys from `bound` up. The best candidate must be among them.
    fn keep(&mut self, bound: Key) {
        if bound <= Key::LOWEST {
            return;
        }
        self.scanner.record_cut(AT_LEAST.op_with_key(bound, [0.0; 3]));
        let kernel = self.scanner.context.kernel;
        self.buffer.edit(|entries| kernel.retain(entries, bound));
        self.buffer.cut_at(bound);
        self.gather();
    }

    pub(crate) fn keep_best(&mut self, count: usize) {
        if let Some(last) = self.bound_of_best(count) {
            self.keep(last);
        }
    }

    /// Keeps the keys from `bound` up, and the best max(1, `min_keep`) in any case.
    pub(crate) fn keep_from(&mut self, bound: Key, min_keep: u32) -> Result<(), Empty> {
        let last_kept = match min_keep {
            0 | 1 => self.best_key()?,
            _ => self.bound_of_best(min_keep as usize).unwrap_or(Key::LOWEST),
        };
        self.keep(bound.min(last_kept));
        Ok(())
    }

    /// Keeps those at least `exp(gap)` times as probable as the best, and `min_keep` in any case.
    #[inline(always)]
    pub(crate) fn keep_within(
        &mut self,
        softmax: &Softmax,
        gap: f32,
        min_keep: u32,
    ) -> Result<(), Empty> {
        self.keep_from(bound_at(softmax, gap), min_keep)
    }
}

#[inline(never)]
fn bound_at(softmax: &Softmax, gap: f32) -> Key {
    let is_out_of_reach = rank(gap) > rank(0.0);
    if is_out_of_reach { Key::HIGHEST } else { Key::below_all(softmax.floor_at(gap)) }
}
