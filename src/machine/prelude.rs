//! What acts before the first stage: bans, and the masks and biases that the chain gives no place.

use crate::candidates::Mask;
use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::name::Name;
use crate::stage::{Pass, Stage, bias, custom};

/// The origins of the operations recorded here. A stage's origin is its position.
const BANS: u8 = u8::MAX;
const MASK: u8 = u8::MAX - 1;
const BIAS: u8 = u8::MAX - 2;

/// The code for whatever is lent. Only the calls that lend something name [`PRELUDE`], so firmware
/// that has none links none of it.
pub(crate) struct Prelude {
    pub(super) check: fn(&Pass<'_>) -> Result<(), Error>,
    pub(super) apply: fn(&mut Pass<'_>, &Chain),
    pub(super) check_mask: fn(&Pass<'_>) -> Result<(), Error>,
    pub(super) explain: fn(Error, usize, Option<&Stage>, &Pass<'_>) -> Error,
}

pub(crate) static PRELUDE: Prelude = Prelude { check, apply, check_mask, explain };

fn check(pass: &Pass<'_>) -> Result<(), Error> {
    let candidates = &pass.candidates;
    let needed = candidates.vocabulary().div_ceil(32);
    if let Some(words) = candidates.context().lent.allowed.filter(|words| words.len() < needed) {
        return Err(Problem::MaskTooShort { words: words.len(), needed }.alone());
    }
    for (list, name) in
        [(bias::BANS, Name::Ban), (0, Name::LogitBias), (bias::LENT, Name::LogitBias)]
    {
        bias::check(candidates, list).map_err(|problem| problem.of(name))?;
    }
    let draft = candidates.context().lent.draft;
    draft.map_or(Ok(()), |draft| draft.check(candidates.vocabulary()).map_err(Problem::alone))
}

fn apply(pass: &mut Pass<'_>, chain: &Chain) {
    let has = |name| chain.stages().any(|stage| stage.id() == name);
    pass.candidates.credit(BANS);
    let mut outcome = bias::record(pass, bias::BANS);
    if !has(Name::Mask) {
        pass.candidates.credit(MASK);
        pass.candidates.apply_masks();
    }
    if !has(Name::LogitBias) {
        pass.candidates.credit(BIAS);
        outcome = outcome.and(bias::apply_lists(pass));
    }
    debug_assert!(outcome.is_ok(), "`check` has passed these lists");
}

fn check_mask(pass: &Pass<'_>) -> Result<(), Error> {
    let mut masks = pass.candidates.context().lent.lazy_masks();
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
