//! What can be said of a chain's passes over the logits before any have come.

use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::request::Options;
use crate::stage::{Reading, Stage};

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
        let draws = slot.stage.is_selector() && !matches!(slot.stage, Stage::Greedy {});
        let verifies_draft = draws && options.lent.draft.is_some();
        match if verifies_draft { Reading::Freely } else { slot.stage.reads() } {
            Reading::Nothing => {}
            Reading::Best(count) if count as usize <= capacity => break,
            Reading::Best(_) | Reading::Passes => is_first = false,
            Reading::Freely => {
                return Err(Problem::NeedsTopK { capacity }.at(position, slot.stage.id()));
            }
        }
    }
    Ok(is_first)
}
