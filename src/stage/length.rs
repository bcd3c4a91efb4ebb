//! The stages that edit by the text's length: minimums, the ramp and `begin_suppress`.

use super::{List, Outcome, Pass, Stage};
use crate::kernel::saturate;
use crate::lists::Sequences;

pub fn run_minimum(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let is_short = match *stage {
        Stage::MinLength { n } => pass.length() < n,
        Stage::MinNewTokens { n } => pass.new_tokens()? < n,
        _ => false,
    };
    let ends = pass.list(List::EndTokens)?;
    if is_short && pass.candidates.masks_allow_other_than(ends) {
        pass.ban_ngrams(List::EndTokens, 1);
    }
    Ok(())
}

pub fn run_ramp(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::LengthRamp { start, factor } = *stage else { return Ok(()) };
    pass.list(List::EndTokens)?;
    if let beyond @ 1.. = pass.new_tokens()?.saturating_sub(start) {
        let growth = saturate(libm::expm1f(beyond as f32 * libm::logf(factor)));
        pass.stretch(List::EndTokens, 1.0 + growth, 1.0 - growth);
    }
    Ok(())
}

pub fn run_begin_suppress(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    pass.list(List::BeginSuppress)?;
    let prompt = pass.length().saturating_sub(pass.new_tokens()?);
    let has_forced_first = prompt <= 1 && !pass.list(List::ForcedFirst)?.is_empty();
    let positions = Sequences(pass.list(List::ForcedPrefix)?).filter_map(<[u32]>::first);
    let first_free = positions
        .fold(prompt + u32::from(has_forced_first), |free, at| free.max(at.saturating_add(1)));
    if pass.length() == first_free {
        pass.ban_ngrams(List::BeginSuppress, 1);
    }
    Ok(())
}
