//! What acts before the first stage: forced tokens, bans, and the masks and biases that the chain
//! gives no place.

use super::Sampling;
use crate::candidates::{Candidates, Mask, Op};
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::name::Name;
use crate::stage::{HAS_LATER_STAGES, Pass, Reading, Stage, bias, custom};

/// The origins of the operations recorded here. A stage's origin is its position.
const BANS: u8 = u8::MAX;
const MASK: u8 = u8::MAX - 1;
const BIAS: u8 = u8::MAX - 2;

/// The code for whatever is lent. Only the calls that lend something name [`PRELUDE`], so firmware
/// that has none links none of it.
pub(crate) struct Prelude {
    pub(super) check: fn(&Pass<'_>) -> Result<(), Error>,
    pub(super) apply: fn(&mut Sampling<'_>),
    pub(super) check_mask: fn(&Pass<'_>) -> Result<(), Error>,
    pub(super) explain: fn(Error, usize, Option<&Stage>, &Pass<'_>) -> Error,
}

pub(crate) static PRELUDE: Prelude = Prelude { check, apply, check_mask, explain };
/// The same for a sampler whose lists may hold tokens to force.
pub(crate) static FORCING: Prelude = Prelude {
    check,
    apply: if HAS_LATER_STAGES { force_or_apply } else { apply },
    check_mask,
    explain,
};
/// The same for a call that lends only a grammar. A sampler that has lists goes by its own.
#[cfg(feature = "grammar")]
pub(crate) static MASKING: Prelude = Prelude {
    check: |_| Ok(()),
    apply: |step| apply_masks(&mut step.pass, step.chain),
    check_mask,
    explain,
};

fn check(pass: &Pass<'_>) -> Result<(), Error> {
    let candidates = &pass.candidates;
    let needed = candidates.vocabulary().div_ceil(32);
    if let Some(words) = candidates.context().lent.allowed.filter(|words| words.len() < needed) {
        return Err(Problem::MaskTooShort { words: words.len(), needed }.alone());
    }
    ban_operation(candidates).map_err(|problem| problem.of(Name::Ban))?;
    for list in [0, bias::LENT] {
        bias::check(candidates, list).map_err(|problem| problem.of(Name::LogitBias))?;
    }
    let draft = candidates.context().lent.draft();
    draft.map_or(Ok(()), |draft| draft.check(candidates.vocabulary()).map_err(Problem::alone))
}

fn ban_operation(candidates: &Candidates<'_>) -> Result<Option<Op>, Problem> {
    candidates.context().lent.check_bans.map_or(Ok(None), |check| check(candidates))
}

/// Runs the stages that force, ahead of all others, so that none can fail the step or draw. The
/// last in the chain that has a token wins.
fn force_or_apply(step: &mut Sampling<'_>) {
    let (chain, capacity) = (step.chain, step.history_capacity());
    let overrides = step.overrides;
    let acting = chain.slots().iter().copied().enumerate().filter_map(|(position, mut slot)| {
        let acts = overrides.apply(&mut slot, capacity).unwrap_or(chain.acts_at(position));
        acts.then_some((position, slot))
    });
    step.pass.is_greedy = acting.clone().any(|(_, slot)| {
        matches!(slot.stage.reads(), Reading::Best(1)) && !matches!(slot.stage, Stage::Gumbel {})
    });
    for (position, Slot { stage, run }) in acting.rev().filter(|(_, slot)| slot.stage.forces()) {
        if let Err(problem) = run(&stage, &mut step.pass) {
            let error = problem.at(position, stage.id());
            return step.result = Err(explain(error, position, None, &step.pass));
        }
        if step.pass.token.is_ok() {
            return;
        }
    }
    apply(step);
}

fn apply(Sampling { pass, chain, .. }: &mut Sampling<'_>) {
    pass.candidates.credit(BANS);
    let mut outcome = ban_operation(&pass.candidates)
        .map(|bans| bans.into_iter().for_each(|op| pass.candidates.record(op)));
    apply_masks(pass, chain);
    if !has(chain, Name::LogitBias) {
        pass.candidates.credit(BIAS);
        outcome = outcome.and(bias::apply_lists(pass));
    }
    debug_assert!(outcome.is_ok(), "`check` has passed these lists");
}

#[inline]
fn apply_masks(pass: &mut Pass<'_>, chain: &Chain) {
    if !has(chain, Name::Mask) {
        pass.candidates.credit(MASK);
        pass.candidates.apply_masks();
    }
}

#[inline]
fn has(chain: &Chain, name: Name) -> bool {
    chain.stages().any(|stage| stage.id() == name)
}

fn check_mask(pass: &Pass<'_>) -> Result<(), Error> {
    let lent = pass.candidates.context().lent;
    if HAS_LATER_STAGES && let Some(row) = lent.second_row {
        row.checked_len().map_err(|problem| problem.of(Name::Guidance))?;
    }
    let mut masks = lent.lazy_masks();
    masks.try_for_each(Mask::check).map_err(|reason| Problem::Refused { reason }.of(Name::Mask))
}

/// Gives `error` the name of what was lent, if that is its `origin` or its `stage`. A mask's own
/// failure comes first, because its unsound answers may be the cause.
fn explain(error: Error, origin: usize, stage: Option<&Stage>, pass: &Pass<'_>) -> Error {
    let lent = pass.candidates.context().lent;
    let name = match u8::try_from(origin) {
        Ok(BANS) => Some(Name::Ban.as_str()),
        Ok(MASK) => Some(Name::Mask.as_str()),
        Ok(BIAS) => Some(Name::LogitBias.as_str()),
        _ => stage.and_then(|stage| custom::name(stage, lent)),
    };
    check_mask(pass).err().unwrap_or(error.renamed(name))
}
