//! `greedy` and `dist`.

use super::{Outcome, Pass, Stage};
use crate::candidates::Weights;

pub fn run_greedy(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    pass.token = Ok(pass.candidates.winner()?.id());
    Ok(())
}

pub fn run_dist(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let softmax = pass.candidates.softmax()?;
    pass.choose(&Weights::of(softmax)).map(drop)
}
