//! `typical`: keeps the tokens whose surprise is nearest the entropy (Meister et al., 2022).
//!
//! |−ln p − H| is the distance of a candidate's gap from the mean gap.

use super::{Outcome, Pass, Stage};
use crate::candidates::{Centre, Context, Operation, arguments};
use crate::kernel::{Entries, Key, Softmax, rank, unrank};
use crate::random::{as_draw, share};

arguments! {
    /// Keeps the candidates that are at least as near the mean gap as the one with this id.
    struct Near {
        nearness: f32,
        id: u32,
        max: f32,
        scale: f32,
        mean_gap: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Typical { p, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let sums = candidates.sums(&softmax);
    let mean_gap = sums.mean_gap();
    let centre = Centre::new(softmax, mean_gap);

    let need = share(as_draw(p), sums.mass).0 + 1;
    // A distance that takes in the best candidate and all but the tail.
    let tail = tail_gap(sums.mass.saturating_sub(need), candidates.vocabulary());
    let low = unrank(rank(tail - mean_gap).min(rank(mean_gap)));
    let mut last = candidates.end_of_nearest(&centre, Some(&softmax), need, low);
    if min_keep > 1 {
        last = last.min(candidates.end_of_nearest(&centre, None, min_keep.into(), f32::MIN));
    }
    if last.is_some_and(|last| last.rank() == rank(f32::MIN)) {
        // `min_keep` reaches distances that overflow, and so tie. Out there, nearer means better.
        candidates.keep_best(min_keep as usize);
    } else if let Some(last) = last {
        let (max, scale) = (softmax.max(), softmax.scale());
        candidates
            .keep_by(Near { nearness: last.score(), id: last.id(), max, scale, mean_gap }.op());
    }
    Ok(())
}

/// A gap below which the whole vocabulary together weighs no more than `spare`.
fn tail_gap(spare: u64, vocabulary: usize) -> f32 {
    // In 2⁻⁸ of the best weight, rounded down: converting a `u32` needs no library routine.
    let spare = (spare >> 23) as u32 as f32;
    let gap = libm::logf(spare / (256.0 * vocabulary as f32)) - 0.01;
    if rank(gap) > rank(Softmax::WEIGHTLESS) { gap } else { Softmax::WEIGHTLESS }
}

impl Near {
    fn centre(&self) -> Centre {
        Centre::new(Softmax::new(self.max, self.scale), self.mean_gap)
    }
}

impl Operation for Near {
    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        let (centre, bound) = (self.centre(), Key::new(self.nearness, self.id));
        entries.remove_if(|id, score| Key::new(centre.nearness(score), id) < bound);
    }

    fn floor_before(&self, floor: f32) -> f32 {
        let own = self.centre().floor(self.nearness);
        if rank(own) > rank(floor) { own } else { floor }
    }
}
