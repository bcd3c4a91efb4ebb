//! The user's own stages and selectors. Nothing that they return is trusted.

use super::{Outcome, Pass, Stage};
use crate::FOR_C;
use crate::candidates::{Context, CustomStage, Lent, Operation, Verdict, arguments, scaled};
use crate::error::{Bounds, Problem};
use crate::kernel::{Entries, Key, is_live, rank};

arguments! {
    /// Turns scores into logits.
    struct Rescale {
        scale: f32,
    }
}

impl Operation for Rescale {
    const REWRITES_ALL: bool = true;

    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        entries.iter_mut().for_each(|(_, score)| *score = scaled(*score, self.scale));
    }
}

arguments! {
    struct Adjust {
        slot: u32,
    }
}

impl Operation for Adjust {
    const REWRITES_ALL: bool = true;

    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let Some(&stage) = context.lent.stages.get(self.slot as usize) else { return };
        entries.iter_mut().for_each(|(token, score)| adjust(stage, token, score, f32::INFINITY));
    }
}

arguments! {
    /// Leaves a scan its floor, because no token rises but those that the stage names.
    struct AdjustLazily {
        slot: u32,
        only_lowers: bool,
    }
}

impl Operation for AdjustLazily {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let Some(&stage) = context.lent.stages.get(self.slot as usize) else { return };
        let mut next = Some(0);
        for (token, score) in entries.iter_mut() {
            if self.only_lowers {
                adjust(stage, token, score, *score);
            } else if next.is_some_and(|next| next <= token) {
                next = self.next_raised(context, token);
                if next == Some(token) {
                    adjust(stage, token, score, f32::INFINITY);
                }
            }
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        let stage = context.lent.stages.get(self.slot as usize).filter(|_| !self.only_lowers)?;
        stage.next_adjusted(from).filter(|&token| token >= from)
    }
}

fn adjust(stage: &dyn CustomStage, token: u32, score: &mut f32, most: f32) {
    if is_live(*score) {
        *score = match stage.adjust(token, *score) {
            adjusted if !is_live(adjusted) => f32::NEG_INFINITY,
            adjusted if rank(adjusted) > rank(most) => most,
            adjusted => adjusted,
        };
    }
}

/// False for a custom stage or selector that the call does not lend.
pub fn is_lent(stage: &Stage, lent: &Lent<'_>) -> bool {
    match *stage {
        // Its own code refuses it as well.
        _ if FOR_C => true,
        Stage::Custom { slot } => usize::from(slot) < lent.stages.len(),
        Stage::CustomSelector {} => lent.selector.is_some(),
        _ => true,
    }
}

/// The user's name for a custom stage or selector.
pub fn name(stage: &Stage, lent: &Lent<'_>) -> Option<&'static str> {
    match *stage {
        _ if FOR_C => None,
        Stage::Custom { slot } => lent.stages.get(usize::from(slot)).map(|stage| stage.name()),
        Stage::CustomSelector {} => lent.selector.map(|selector| selector.name()),
        _ => None,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Custom { slot } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let custom = candidates.context().lent.stages.get(usize::from(slot)).ok_or(Problem::NotLent)?;
    // The stage deals in logits, so the temperature is multiplied in first. That temperature
    // recorded no operation of its own, which leaves room for this one.
    if rank(candidates.scale()) != rank(1.0) {
        candidates.record_rescaled(Rescale { scale: candidates.scale() }.op());
    }
    candidates.best_key()?;
    match custom.decide(candidates).map_err(|reason| Problem::Refused { reason })? {
        Verdict::Pass => {}
        Verdict::Adjust => candidates.record(Adjust { slot: slot.into() }.op()),
        verdict @ (Verdict::AdjustSome | Verdict::Lower) => {
            let only_lowers = matches!(verdict, Verdict::Lower);
            candidates.record(AdjustLazily { slot: slot.into(), only_lowers }.op());
        }
        Verdict::KeepAtLeast(logit) if logit.is_nan() => {
            return Err(Problem::OutOfBounds { parameter: "KeepAtLeast", bounds: Bounds::Finite });
        }
        Verdict::KeepAtLeast(logit) => candidates.keep_from(Key::below_all(logit), 1)?,
        Verdict::KeepBest(count) => candidates.keep_best(count.max(1) as usize),
    }
    Ok(())
}

pub fn run_selector(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Pass { candidates, randomness, generator, .. } = pass;
    let custom = candidates.context().lent.selector.ok_or(Problem::NotLent)?;
    candidates.best_key()?;
    let chosen = custom.select(candidates, &mut || randomness.draw(generator));
    let token = chosen.map_err(|reason| Problem::Refused { reason })?;
    pass.token = candidates.score_of(token).map(|_| token).ok_or(token);
    Ok(())
}
