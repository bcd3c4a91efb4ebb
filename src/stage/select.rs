//! `greedy` and `dist`.

use super::{Outcome, Pass, Stage};
use crate::candidates::Empty;

pub fn run_greedy(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    pass.token = Ok(pass.candidates.bound_of_best(1).ok_or(Empty)?.id());
    Ok(())
}

pub fn run_dist(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let softmax = pass.candidates.softmax()?;
    pass.choose(&softmax).map(drop)
}
