//! `typical`: keeps the tokens whose surprise is nearest the entropy (Meister et al., 2022).

use super::top::tail_gap;
use super::{Outcome, Pass, Stage};
use crate::candidates::{Goal, Op, Order, Rule};
use crate::kernel::{Key, Softmax, is_live, rank, saturate};
use crate::random::{as_draw, share};

/// |−ln p − H| is the distance of a candidate's gap from the mean gap.
struct Centre {
    softmax: Softmax,
    mean_gap: f32,
}

static NEAR: Rule = Rule {
    floor_before: |op, floor| {
        let own = Centre::of(op).floor(op.key().score());
        if rank(own) > rank(floor) { own } else { floor }
    },
    ..Rule::lowering(|op, _, entries| {
        let (centre, bound) = (Centre::of(op), op.key());
        entries.remove_if(|key| Key::new(centre.merit(key.score()), key.id()) < bound);
    })
};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Typical { p, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let sums = candidates.sums(&softmax, Softmax::NEGLIGIBLE);
    let centre = Centre { softmax, mean_gap: sums.mean_gap() };
    let to_merits =
        |scores: &mut [f32]| scores.iter_mut().for_each(|score| *score = centre.merit(*score));
    let order = Order { merits: Some(&to_merits), floor: &|merit| centre.floor(merit) };

    let mass = share(as_draw(p), sums.mass).0 + 1;
    // A distance that takes in the best candidate and all but the tail.
    let least_merit =
        tail_gap(candidates, sums.mass.saturating_sub(mass)).map_or(f32::MIN, |tail| {
            let to_tail = tail - centre.mean_gap;
            if to_tail < centre.mean_gap { to_tail } else { centre.mean_gap }
        });
    let mut last = candidates.boundary(&order, Goal::Mass { mass, softmax: &softmax, least_merit });
    if min_keep > 1 {
        last = last.min(candidates.boundary(&order, Goal::Count(min_keep as usize)));
    }
    if let Some(last) = last {
        candidates
            .record(NEAR.op_with_key(last, [softmax.max(), softmax.scale(), centre.mean_gap]));
        candidates.gather();
    }
    Ok(())
}

impl Centre {
    fn of(op: &Op) -> Self {
        let [_, max, scale, mean_gap] = op.values;
        Self { softmax: Softmax::new(max, scale), mean_gap }
    }

    #[inline]
    fn merit(&self, score: f32) -> f32 {
        saturate(-(self.softmax.gap(score) - self.mean_gap).abs())
    }

    /// A score below which no candidate has this merit, with a margin for rounding.
    fn floor(&self, merit: f32) -> f32 {
        let gap = (self.mean_gap + merit) * 1.001 - 0.001;
        if is_live(gap) { self.softmax.floor_at(gap) } else { f32::MIN }
    }
}
