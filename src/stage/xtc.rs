//! `xtc` ("exclude top choices"): now and then removes all the likely tokens but the least of them.

use super::{Outcome, Pass, Stage};
use crate::candidates::Rule;
use crate::kernel::{Key, rank};
use crate::random::as_draw;

static AT_MOST: Rule =
    Rule::lowering(|op, _, entries| entries.remove_if(|id, score| Key::new(score, id) > op.key()));

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Xtc { probability, threshold, min_keep } = *stage else { return Ok(()) };
    pass.candidates.load_head(pass.candidates.worth_loading(2));
    if pass.candidates.bound_of_best(2).is_none() || pass.draw() > as_draw(probability) {
        return Ok(());
    }
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let gap = libm::logf(threshold * candidates.partition(&softmax));
    if rank(gap) > rank(0.0) {
        return Ok(());
    }
    let floor = softmax.floor_at(gap);
    let (mut likely, mut last) = (0, Key::HIGHEST);
    candidates.each(floor, |id, score| {
        if rank(score) >= rank(floor) {
            (likely, last) = (likely + 1, last.min(Key::new(score, id)));
        }
    });
    let leaves_enough =
        min_keep <= 1 || candidates.count() + 1 >= (min_keep as usize).saturating_add(likely);
    if likely >= 2 && leaves_enough {
        candidates.record(AT_MOST.op_with_key(last, [0.0; 3]));
    }
    Ok(())
}
