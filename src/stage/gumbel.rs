//! `gumbel`: the best of logit plus Gumbel noise, which is a draw from the softmax in one pass.

use super::{Outcome, Pass, Stage};
use crate::candidates::Weights;

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let salt = pass.draw();
    pass.token = Ok(if pass.candidates.context().lent.draft.is_some() {
        let weights = Weights::of(pass.candidates.softmax()?);
        pass.candidates.choose(salt, &weights)?.key.id()
    } else {
        pass.candidates.loudest(salt)?
    });
    Ok(())
}
