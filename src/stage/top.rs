//! `top_k` and `top_p`: the best candidates, by count or by mass.

use super::{Outcome, Pass, Stage};
use crate::random::as_draw;

pub fn run_top_k(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Stage::TopK { k } = *stage {
        pass.candidates.keep_best(k as usize);
    }
    Ok(())
}

pub fn run_top_p(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopP { p, min_keep } = *stage else { return Ok(()) };
    let last = pass.candidates.end_of_nucleus(as_draw(p))?;
    Ok(pass.candidates.keep_from(last, min_keep)?)
}

/// The same with less code, where the candidates are few enough to weigh them all.
pub fn run_top_p_of_few(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopP { p, min_keep } = *stage else { return Ok(()) };
    let last = pass.candidates.end_of_nucleus_by_sum(as_draw(p))?;
    Ok(pass.candidates.keep_from(last, min_keep)?)
}
