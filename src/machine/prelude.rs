//! What acts before the first stage: bans, and the masks and biases that the chain gives no place.

use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::name::Name;
use crate::stage::{Pass, bias, mask};

/// The origins of the operations recorded here. A stage's origin is its position.
const BANS: u8 = u8::MAX;
const MASK: u8 = u8::MAX - 1;
const BIAS: u8 = u8::MAX - 2;

/// The code for lists and masks. Only the calls that supply one name [`PRELUDE`], so firmware
/// that has none links none of it.
pub(crate) struct Prelude {
    pub(super) check: fn(&Pass<'_>) -> Result<(), Error>,
    pub(super) apply: fn(&mut Pass<'_>, &Chain),
}

pub(crate) static PRELUDE: Prelude = Prelude { check, apply };

fn check(pass: &Pass<'_>) -> Result<(), Error> {
    let candidates = &pass.candidates;
    let needed = candidates.vocabulary().div_ceil(32);
    if let Some(words) =
        candidates.scanner.context.lent.allowed.filter(|words| words.len() < needed)
    {
        return Err(Problem::MaskTooShort { words: words.len(), needed }.alone());
    }
    for (list, name) in
        [(bias::BANS, Name::Ban), (0, Name::LogitBias), (bias::LENT, Name::LogitBias)]
    {
        bias::check(candidates, list).map_err(|problem| problem.of(name))?;
    }
    let draft = candidates.scanner.context.lent.draft;
    draft.map_or(Ok(()), |draft| draft.check(candidates.vocabulary()).map_err(Problem::alone))
}

fn apply(pass: &mut Pass<'_>, chain: &Chain) {
    let has = |name| chain.stages().any(|stage| stage.id() == name);
    // `check` has passed these lists.
    pass.candidates.scanner.origin = BANS;
    let _ = bias::record(pass, bias::BANS);
    if !has(Name::Mask) {
        pass.candidates.scanner.origin = MASK;
        mask::apply(pass);
    }
    if !has(Name::LogitBias) {
        pass.candidates.scanner.origin = BIAS;
        let _ = bias::apply_lists(pass);
    }
}

/// The name of an origin that is not a stage.
pub(super) fn name(origin: u8) -> Name {
    match origin {
        BANS => Name::Ban,
        MASK => Name::Mask,
        _ => Name::LogitBias,
    }
}
