//! `top_k` and `top_p`: the best candidates, by count or by mass.

use super::{Outcome, Pass, Stage};
use crate::candidates::{Candidates, Goal, Order};
use crate::kernel::{Key, Softmax, rank};
use crate::random::{as_draw, share};

/// Most nuclei are no larger than this, and then need no histogram.
const LIKELY_NUCLEUS: usize = 48;

pub fn run_top_k(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Stage::TopK { k } = *stage {
        pass.candidates.keep_best(k as usize);
    }
    Ok(())
}

pub fn run_top_p(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopP { p, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    candidates.load_head(candidates.worth_loading(LIKELY_NUCLEUS));
    let softmax = candidates.softmax()?;
    let total = candidates.mass(&softmax);
    let (rounded_down, is_exact) = share(as_draw(p), total);
    let mass = rounded_down + u64::from(!is_exact);
    let least_merit = match tail_gap(candidates, total.saturating_sub(mass)) {
        Some(gap) => softmax.floor_at(gap),
        None => f32::MIN,
    };
    let last =
        candidates.boundary(&Order::BY_SCORE, Goal::Mass { mass, softmax: &softmax, least_merit });
    Ok(candidates.keep_from(last.unwrap_or(Key::LOWEST), min_keep)?)
}

/// A gap below which the whole vocabulary together weighs no more than `spare`, so that a search
/// need not look there. `None` if the candidates are too few for that to pay.
pub fn tail_gap(candidates: &Candidates<'_>, spare: u64) -> Option<f32> {
    if candidates.are_gathered() {
        return None;
    }
    let gap = libm::logf(spare as f32 / (Softmax::UNIT * candidates.vocabulary() as f32)) - 0.01;
    Some(if rank(gap) > rank(Softmax::WEIGHTLESS) { gap } else { Softmax::WEIGHTLESS })
}
