//! Values that replace the chain's for one call.

use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::stage::Stage;

#[derive(Clone, Copy, Default)]
pub(crate) struct Overrides<'a> {
    pub stages: Option<&'a Chain>,
    pub temperature: Option<f32>,
    pub top_k: Option<u32>,
    pub top_p: Option<f32>,
    pub min_p: Option<f32>,
}

/// How overrides are checked and applied. Only a request's builders name this code, so firmware
/// that overrides nothing links none of it.
pub(crate) trait Overriding {
    /// Refuses an override that would be ignored, or that has a wrong value.
    fn check(&self, chain: &Chain, history_capacity: usize) -> Result<(), Error>;

    /// Makes the slot what this call runs, and returns whether it acts.
    fn apply(&self, slot: &mut Slot, history_capacity: usize) -> Result<bool, Problem>;
}

impl Overriding for Overrides<'_> {
    fn check(&self, chain: &Chain, history_capacity: usize) -> Result<(), Error> {
        self.stages.map_or(Ok(()), Chain::check_building)?;
        let single_values = [
            self.temperature.map(|t| Stage::Temperature { t }),
            self.top_k.map(|k| Stage::TopK { k }),
            self.top_p.map(|p| Stage::TopP { p, min_keep: 0 }),
            self.min_p.map(|p| Stage::MinP { p, min_keep: 0 }),
        ];
        for change in
            self.stages.into_iter().flat_map(Chain::stages).chain(single_values.iter().flatten())
        {
            if !chain.slots().iter().any(|slot| slot.is_kind_of(change)) {
                return Err(Problem::NothingToOverride.of(change.id()));
            }
        }
        for (position, mut slot) in chain.slots().iter().copied().enumerate() {
            self.apply(&mut slot, history_capacity)
                .map_err(|problem| problem.at(position, slot.stage.id()))?;
        }
        Ok(())
    }

    fn apply(&self, slot: &mut Slot, history_capacity: usize) -> Result<bool, Problem> {
        for change in self.stages.map(Chain::slots).unwrap_or_default() {
            slot.replace_with(change);
        }
        match &mut slot.stage {
            Stage::Temperature { t } | Stage::DynamicTemperature { t, .. } => {
                *t = self.temperature.unwrap_or(*t)
            }
            Stage::TopK { k } => *k = self.top_k.unwrap_or(*k),
            Stage::TopP { p, .. } => *p = self.top_p.unwrap_or(*p),
            Stage::MinP { p, .. } => *p = self.min_p.unwrap_or(*p),
            _ => {}
        }
        slot.stage.settle(history_capacity)
    }
}

/// Turns overrides into the code that applies them.
pub(crate) type AsOverriding = for<'s, 'a> fn(&'s Overrides<'a>) -> &'s (dyn Overriding + 's);

pub(crate) fn as_overriding<'s>(overrides: &'s Overrides<'_>) -> &'s (dyn Overriding + 's) {
    overrides
}
