//! Values that replace the chain's for one call.

use crate::FOR_C;
use crate::candidates::{FindBoundary, HISTOGRAMS};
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
    code: Option<&'static Code>,
}

/// Only [`Overrides::turn_on`] names this, so firmware that overrides nothing links none of it.
struct Code {
    check: fn(&Overrides<'_>, &Chain, usize) -> Result<(), Error>,
    apply: fn(&Overrides<'_>, &mut Slot, usize) -> Result<bool, Problem>,
    search: FindBoundary,
}

static CODE: Code = Code {
    check: |overrides, chain, capacity| overrides.check_values(chain, capacity),
    apply: |overrides, slot, capacity| overrides.apply_values(slot, capacity),
    search: HISTOGRAMS,
};

impl Overrides<'_> {
    #[inline]
    pub fn turn_on(&mut self) -> &mut Self {
        self.code = Some(&CODE);
        self
    }

    #[inline]
    fn code(&self) -> Option<&'static Code> {
        if FOR_C { None } else { self.code }
    }

    /// Other values may leave more candidates than a lean chain expects.
    pub fn search(&self, chain: &Chain) -> FindBoundary {
        self.code().map_or(chain.search, |code| code.search)
    }

    /// Refuses an override that would be ignored, or that has a wrong value.
    pub fn check(&self, chain: &Chain, history_capacity: usize) -> Result<(), Error> {
        self.code().map_or(Ok(()), |code| (code.check)(self, chain, history_capacity))
    }

    /// Makes the slot what this call runs, and returns whether it acts, if anything is overridden.
    pub fn apply(&self, slot: &mut Slot, history_capacity: usize) -> Option<bool> {
        self.code().map(|code| (code.apply)(self, slot, history_capacity) == Ok(true))
    }

    fn check_values(&self, chain: &Chain, history_capacity: usize) -> Result<(), Error> {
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
            self.apply_values(&mut slot, history_capacity)
                .map_err(|problem| problem.at(position, slot.stage.id()))?;
        }
        Ok(())
    }

    fn apply_values(&self, slot: &mut Slot, history_capacity: usize) -> Result<bool, Problem> {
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
