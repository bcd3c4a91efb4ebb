//! A sampler's stages, in order.

mod builders;
mod lean;
mod presets;

use core::fmt;

use crate::candidates::{FindBoundary, HISTOGRAMS};
use crate::error::{Error, Problem};
use crate::name::Name;
use crate::stage::{Kind, Run, Stage};

/// A stage and the code that runs it. Only the stage's builder names that code, so firmware links
/// only the stages that it uses.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub stage: Stage,
    pub run: Run,
}

/// A builder's mistake, kept until the chain is given to a sampler.
#[derive(Clone, Copy, PartialEq)]
enum Mistake {
    TooManyStages,
    StrayMinKeep,
    StrayWindow,
    NothingToReplace(Name),
    UnknownStage,
}

/// The stages that a sampler runs, in order, ending in one selector.
///
/// Stages may come in any order and may repeat. The builders are `const` and never fail; a sampler
/// checks the chain when it gets it. `docs/stages.md` has the exact definitions.
///
/// ```
/// use picosampler::Chain;
///
/// const CHAIN: Chain = Chain::new().top_k(40).top_p(0.95).min_keep(2).temperature(0.8).dist();
/// assert_eq!(CHAIN.stages().map(|stage| stage.name()).last(), Some("dist"));
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Chain {
    slots: [Slot; Chain::MAX_STAGES],
    len: u8,
    /// A bit for each stage that acts, set by [`Self::settle`].
    acting: u16,
    mistake: Option<Mistake>,
    pub(crate) search: FindBoundary,
}

impl Chain {
    /// The most stages in a chain, the selector included.
    pub const MAX_STAGES: usize = crate::MAX_STAGES;

    /// As a window (`last_n`): as many tokens as the sampler's history holds.
    pub const WHOLE_HISTORY: u32 = crate::WHOLE_HISTORY;

    /// A chain with no stages yet.
    pub const fn new() -> Self {
        let slots = [Slot::UNUSED; Self::MAX_STAGES];
        Self { slots, len: 0, acting: 0, mistake: None, search: HISTOGRAMS }
    }

    /// The stages, in order.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = &Stage> + Clone {
        self.slots().iter().map(|slot| &slot.stage)
    }

    /// Sets the fewest candidates that the stage just added may keep. The default, 0, acts as 1.
    pub const fn min_keep(mut self, min_keep: u32) -> Self {
        if let [.., last] = self.slots_mut()
            && let Some(value) = last.stage.count_mut(Kind::MinKeep)
        {
            *value = min_keep;
        } else {
            self.note(Mistake::StrayMinKeep);
        }
        self
    }

    /// Sets how many of the newest tokens the stage just added looks at.
    pub const fn last_n(mut self, last_n: u32) -> Self {
        if let [.., last] = self.slots_mut()
            && let Some(value) = last.stage.count_mut(Kind::Window)
        {
            *value = last_n;
        } else {
            self.note(Mistake::StrayWindow);
        }
        self
    }

    /// Gives new values to stages that are in the chain, as a preset's users want to.
    ///
    /// Each stage of `changes` takes the place of every stage of its kind. All selectors are one
    /// kind, and so are both temperatures; a plain temperature sets only the `t` of a dynamic one.
    /// A stage that finds none of its kind makes the chain invalid.
    ///
    /// ```
    /// use picosampler::{Chain, Stage};
    ///
    /// const CHAIN: Chain = Chain::llama_cpp().with(&Chain::new().top_k(20).greedy());
    /// assert!(CHAIN.stages().any(|stage| matches!(stage, Stage::TopK { k: 20, .. })));
    /// ```
    pub const fn with(mut self, changes: &Chain) -> Self {
        if let Some(mistake) = changes.mistake {
            self.note(mistake);
        }
        let mut changes = changes.slots();
        while let [change, later @ ..] = changes {
            let (mut slots, mut is_taken) = (self.slots_mut(), false);
            while let [slot, rest @ ..] = slots {
                is_taken |= slot.is_kind_of(&change.stage);
                slot.replace_with(change);
                slots = rest;
            }
            if !is_taken {
                self.note(Mistake::NothingToReplace(change.stage.id()));
            }
            changes = later;
        }
        self
    }

    #[cfg_attr(target_family = "wasm", inline(never))]
    const fn then(mut self, stage: Stage, run: Run) -> Self {
        self.push(stage, run);
        self
    }

    pub(crate) const fn push(&mut self, stage: Stage, run: Run) {
        match self.slots.split_at_mut_checked(self.len as usize) {
            Some((_, [free, ..])) => {
                *free = Slot { stage, run };
                self.len += 1;
            }
            _ => self.note(Mistake::TooManyStages),
        }
    }

    const fn note(&mut self, mistake: Mistake) {
        if self.mistake.is_none() {
            self.mistake = Some(mistake);
        }
    }

    pub(crate) const fn slots(&self) -> &[Slot] {
        match self.slots.split_at_checked(self.len as usize) {
            Some((used, _)) => used,
            None => &[],
        }
    }

    const fn slots_mut(&mut self) -> &mut [Slot] {
        match self.slots.split_at_mut_checked(self.len as usize) {
            Some((used, _)) => used,
            None => &mut [],
        }
    }

    /// The first mistake of the builders.
    pub(crate) const fn check_building(&self) -> Result<(), Error> {
        match self.mistake {
            None => Ok(()),
            Some(Mistake::TooManyStages) => Err(Problem::TooManyStages.alone()),
            Some(Mistake::StrayMinKeep) => Err(Problem::StrayMinKeep.alone()),
            Some(Mistake::StrayWindow) => Err(Problem::StrayWindow.alone()),
            Some(Mistake::NothingToReplace(stage)) => Err(Problem::NoSuchStage.of(stage)),
            Some(Mistake::UnknownStage) => Err(Problem::UnknownStage.alone()),
        }
    }

    /// Checks the chain for a history of `capacity` tokens, and settles its windows.
    pub(crate) const fn settle(&mut self, capacity: usize) -> Result<(), Error> {
        if let Err(error) = self.check_building() {
            return Err(error);
        }
        let (mut rest, mut position, mut acting) = (self.slots_mut(), 0, 0);
        while let [Slot { stage, .. }, later @ ..] = rest {
            match stage.settle(capacity) {
                Ok(acts) => acting |= (acts as u16) << position,
                Err(problem) => return Err(problem.at(position, stage.id())),
            }
            if stage.is_selector() {
                if !later.is_empty() {
                    return Err(Problem::SelectorNotLast.at(position, stage.id()));
                }
                (self.acting, self.search) = (acting, HISTOGRAMS);
                return Ok(());
            }
            (rest, position) = (later, position + 1);
        }
        Err(Problem::NoSelector.alone())
    }

    /// [`Stage::acts`] for the stage at this position of a settled chain.
    pub(crate) const fn acts_at(&self, position: usize) -> bool {
        self.acting.wrapping_shr(position as u32) & 1 == 1
    }
}

impl Slot {
    pub const UNUSED: Self = Self { stage: Stage::Mask {}, run: |_, _| Ok(()) };

    pub const fn is_kind_of(&self, other: &Stage) -> bool {
        const fn kind(stage: &Stage) -> Name {
            match stage.id() {
                _ if stage.is_selector() => Name::Dist,
                Name::DynamicTemperature => Name::Temperature,
                name => name,
            }
        }
        kind(&self.stage) as u8 == kind(other) as u8
    }

    /// Takes the change if it is of this slot's kind.
    pub const fn replace_with(&mut self, change: &Slot) {
        if let (Stage::DynamicTemperature { t, .. }, Stage::Temperature { t: new }) =
            (&mut self.stage, change.stage)
        {
            *t = new;
        } else if self.is_kind_of(&change.stage) {
            *self = *change;
        }
    }
}

impl Default for Chain {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Chain {
    fn eq(&self, other: &Self) -> bool {
        self.mistake == other.mistake && self.stages().eq(other.stages())
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.stages()).finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Chain {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Chain");
        for stage in self.stages() {
            defmt::write!(f, " {}", stage);
        }
    }
}
