//! Cuts that keep the best candidates.

use super::{Candidates, Context, Empty, Op, Operation, arguments};
use crate::kernel::{Entries, Key, Softmax, rank};

arguments! {
    /// Keeps the candidates from this one up.
    struct AtLeast {
        score: f32,
        id: u32,
    }
}

impl Operation for AtLeast {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        context.kernel.retain(entries, Key::new(self.score, self.id));
    }

    fn floor_before(&self, floor: f32) -> f32 {
        if rank(floor) < rank(self.score) { self.score } else { floor }
    }
}

impl Candidates<'_> {
    /// Keeps the keys from `bound` up. The best candidate must be among them.
    fn keep(&mut self, bound: Key) {
        if bound <= Key::LOWEST || self.is_replaying() {
            return;
        }
        self.scanner.log.push(AtLeast { score: bound.score(), id: bound.id() }.op(), true);
        let kernel = self.context().kernel;
        self.buffer.edit(|entries| kernel.retain(entries, bound));
        self.buffer.cut_at(bound);
        self.gather();
    }

    /// Records a cut of the stage's own, which may remove the best candidate and leaves few.
    pub(crate) fn keep_by(&mut self, cut: Op) {
        self.record(cut);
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
    pub(crate) fn keep_within(
        &mut self,
        softmax: &Softmax,
        gap: f32,
        min_keep: u32,
    ) -> Result<(), Empty> {
        let is_out_of_reach = rank(gap) > rank(0.0);
        let bound =
            if is_out_of_reach { Key::HIGHEST } else { Key::below_all(softmax.floor_at(gap)) };
        self.keep_from(bound, min_keep)
    }
}
