//! `typical`: keeps the tokens whose surprise is nearest the entropy (Meister et al., 2022).
//!
//! |−ln p − H| is the distance of a candidate's gap from the mean gap.

use super::top::tail_gap;
use super::{Outcome, Pass, Stage};
use crate::candidates::{Centre, Op, Rule, Search};
use crate::kernel::{Key, Softmax, rank, unrank};
use crate::random::{as_draw, share};

static NEAR: Rule = Rule {
    floor_before: |op, floor| {
        let own = centre_of(op).floor(op.key().score());
        if rank(own) > rank(floor) { own } else { floor }
    },
    ..Rule::lowering(|op, _, entries| {
        let (centre, bound) = (centre_of(op), op.key());
        entries.remove_if(|id, score| Key::new(centre.nearness(score), id) < bound);
    })
};

fn centre_of(op: &Op) -> Centre {
    let [_, max, scale, mean_gap] = op.values;
    Centre::new(Softmax::new(max, scale), mean_gap)
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Typical { p, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let sums = candidates.sums(&softmax, Softmax::NEGLIGIBLE);
    let mean_gap = sums.mean_gap();
    let centre = Centre::new(softmax, mean_gap);

    let need = share(as_draw(p), sums.mass).0 + 1;
    // A distance that takes in the best candidate and all but the tail.
    let low = tail_gap(candidates, sums.mass.saturating_sub(need))
        .map_or(f32::MIN, |tail| unrank(rank(tail - mean_gap).min(rank(mean_gap))));
    let mut search = Search { centre: Some(&centre), softmax: Some(&softmax), need, low };
    let mut last = candidates.boundary(&mut search);
    if min_keep > 1 {
        search = Search { centre: Some(&centre), ..Search::count(min_keep as usize) };
        last = last.min(candidates.boundary(&mut search));
    }
    if last.is_some_and(|last| last.rank() == rank(f32::MIN)) {
        // `min_keep` reaches distances that overflow, and so tie. Out there, nearer means better.
        candidates.keep_best(min_keep as usize);
    } else if let Some(last) = last {
        candidates.record(NEAR.op_with_key(last, [softmax.max(), softmax.scale(), mean_gap]));
        candidates.gather();
    }
    Ok(())
}
