//! `mask`: the place in the chain of the call's bit mask and lazy mask.

use super::{Outcome, Pass, Stage};

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    pass.candidates.apply_masks();
    Ok(())
}
