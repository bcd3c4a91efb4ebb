//! What can be said of a chain's passes over the logits before any have come.

use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::kernel::rank;
use crate::request::Options;
use crate::stage::Stage;

/// What a stage reads, while the candidates may be more than the buffer holds.
enum Reading {
    Nothing,
    /// Each logit once, and it leaves no more candidates than the buffer holds.
    Once,
    /// The row, perhaps several times, through questions that can wait for a pass.
    Passes,
    /// The row, in a way that cannot wait.
    Freely,
}

fn reading(stage: &Stage, capacity: usize, has_draft: bool) -> Reading {
    use Stage::*;
    let at_temperature = |t| if rank(t) > rank(0.0) { Reading::Nothing } else { Reading::Once };
    match *stage {
        Mask {} | LogitBias {} | Softcap { .. } => Reading::Nothing,
        Penalties { .. } | Dry { .. } | NoRepeatNgram { .. } => Reading::Nothing,
        Temperature { t } => at_temperature(t),
        DynamicTemperature { t, delta, .. } if rank(delta) <= rank(0.0) => at_temperature(t),
        TopK { k } if k as usize <= capacity => Reading::Once,
        Greedy {} => Reading::Once,
        _ if has_draft && stage.is_selector() => Reading::Freely,
        Gumbel {} => Reading::Once,
        TopK { .. } | TopP { .. } | MinP { .. } | Typical { .. } | TopNSigma { .. } => {
            Reading::Passes
        }
        TopA { .. } | Epsilon { .. } | Eta { .. } | Xtc { .. } => Reading::Passes,
        DynamicTemperature { .. } | Dist {} | MirostatV2 { .. } | AdaptiveP { .. } => {
            Reading::Passes
        }
        _ => Reading::Freely,
    }
}

/// Whether one pass is sure to do, unless a pushed step cannot run the chain.
pub(super) fn is_one_pass(
    chain: &Chain,
    options: &Options<'_>,
    capacity: usize,
    history_capacity: usize,
) -> Result<bool, Error> {
    let mut is_first = true;
    for (position, mut slot) in chain.slots().iter().copied().enumerate() {
        if !options.overrides.apply(&mut slot, history_capacity).unwrap_or(chain.acts_at(position))
        {
            continue;
        }
        match reading(&slot.stage, capacity, options.lent.draft.is_some()) {
            Reading::Nothing => {}
            Reading::Once => break,
            Reading::Passes => is_first = false,
            Reading::Freely => {
                return Err(Problem::NeedsTopK { capacity }.at(position, slot.stage.id()));
            }
        }
    }
    Ok(is_first)
}
