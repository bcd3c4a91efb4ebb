//! `xtc` ("exclude top choices"): now and then removes all the likely tokens but the least of them.

use super::{Outcome, Pass, Stage};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, Key, rank};
use crate::random::as_draw;

arguments! {
    /// Removes the candidates that are better than this one.
    struct AtMost {
        score: f32,
        id: u32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Xtc { probability, threshold, min_keep } = *stage else { return Ok(()) };
    if !pass.candidates.has_several() || pass.draw() > as_draw(probability) {
        return Ok(());
    }
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let gap = libm::logf(threshold * candidates.partition(&softmax));
    if rank(gap) > rank(0.0) {
        return Ok(());
    }
    let likely = candidates.census(softmax.floor_at(gap));
    let leaves_enough =
        min_keep <= 1 || candidates.count() + 1 >= (min_keep as usize).saturating_add(likely.count);
    if likely.count >= 2 && leaves_enough {
        candidates.record(AtMost { score: likely.worst.score(), id: likely.worst.id() }.op());
    }
    Ok(())
}

impl Operation for AtMost {
    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        let last = Key::new(self.score, self.id);
        entries.remove_if(|id, score| Key::new(score, id) > last);
    }
}
