//! The guards and actions of a request to sample.

use super::{Observer, Prelude, check_vocabulary};
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::overrides::Overriding;
use crate::stage::{Outcome, Pass, custom};

pub(crate) struct Sampling<'a> {
    pub pass: Pass<'a>,
    pub chain: &'a Chain,
    pub overrides: Option<&'a dyn Overriding>,
    pub prelude: Option<&'static Prelude>,
    pub vocabulary: Option<usize>,
    pub is_draw_valid: bool,
    /// The position of the stage in hand, and that stage with the call's overrides.
    pub position: usize,
    pub slot: Slot,
    /// What that stage returned.
    pub outcome: Outcome,
}

// Some guards are not inlined, so that their errors are off the stack while a stage runs.
impl Sampling<'_> {
    fn history_capacity(&self) -> usize {
        self.pass.candidates.scanner.context.history.recent.capacity()
    }

    #[inline(never)]
    pub(super) fn check_request(&mut self) -> Result<(), Error> {
        if let Some(overrides) = self.overrides {
            overrides.check(self.chain, self.history_capacity())?;
        }
        self.check_logits().map_err(Problem::alone)?;
        self.prelude.map_or(Ok(()), |prelude| (prelude.check)(&self.pass))
    }

    fn check_logits(&mut self) -> Outcome {
        let scanner = &mut self.pass.candidates.scanner;
        let len = scanner.source().checked_len()?;
        let vocabulary = self.vocabulary.unwrap_or(len);
        if vocabulary > len {
            return Err(Problem::VocabularyBeyondRow { vocabulary, len });
        }
        check_vocabulary(vocabulary)?;
        scanner.vocabulary = vocabulary;
        if let Some(token) =
            scanner.context.history.largest_token().filter(|&token| token as usize >= vocabulary)
        {
            return Err(Problem::HistoryOutside { token, vocabulary });
        }
        if self.is_draw_valid { Ok(()) } else { Err(Problem::BadDraw) }
    }

    pub(super) fn prepare(&mut self, observer: Option<&mut (dyn Observer + '_)>) {
        if let Some(prelude) = self.prelude {
            (prelude.apply)(&mut self.pass, self.chain);
        }
        if let Some(observer) = observer {
            observer.prepared(&mut self.pass.candidates);
        }
    }

    /// Takes the next stage in hand, if there is one.
    pub(super) fn next_stage(&mut self) -> bool {
        self.chain.slots().get(self.position).map(|slot| self.slot = *slot).is_some()
    }

    /// Fails only if the stage's code is not at hand; what the stage returns is kept for later.
    pub(super) fn apply_stage(&mut self) -> Result<(), Error> {
        let (capacity, slot) = (self.history_capacity(), &mut self.slot);
        let acts = match self.overrides {
            Some(overrides) => overrides.apply(slot, capacity) == Ok(true),
            None => self.chain.acts_at(self.position),
        };
        if !custom::is_lent(&slot.stage, self.pass.candidates.scanner.context.lent) {
            return Err(self.error(Problem::NotLent));
        }
        if acts {
            let earlier = self.chain.stages().take(self.position);
            self.pass.nth = earlier.filter(|other| other.id() == slot.stage.id()).count() as u8;
            self.pass.candidates.scanner.origin = self.position as u8;
            self.outcome = (slot.run)(&slot.stage, &mut self.pass);
        }
        Ok(())
    }

    #[cfg_attr(all(target_arch = "arm", target_abi = "eabi"), inline(never))]
    pub(super) fn finish_stage(
        &mut self,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<(), Error> {
        self.outcome.map_err(|problem| self.error(problem))?;
        if let Some(observer) = observer {
            observer.stage(self.position, &self.slot.stage, &mut self.pass.candidates);
        }
        self.position += 1;
        Ok(())
    }

    pub fn check_mask(&self) -> Result<(), Error> {
        self.prelude.map_or(Ok(()), |prelude| (prelude.check_mask)(&self.pass))
    }

    #[inline(never)]
    pub(super) fn check_token(&mut self) -> Result<(), Error> {
        self.check_mask()?;
        self.position = self.position.wrapping_sub(1);
        self.pass.token.map(drop).map_err(|token| self.error(Problem::NotACandidate { token }))
    }

    /// Names the stage in hand. Counts are lazy, though, so the stage that finds no candidates is
    /// seldom the one that left none.
    #[cold]
    fn error(&mut self, problem: Problem) -> Error {
        let mut position = self.position;
        let mut stage = Some(&self.slot.stage);
        if matches!(problem, Problem::NoCandidates) {
            position = self.pass.candidates.scanner.blame().map_or(usize::MAX, usize::from);
            stage = self.chain.slots().get(position).map(|slot| &slot.stage);
        }
        let error = stage.map_or(problem.alone(), |stage| problem.at(position, stage.id()));
        self.prelude.map_or(error, |prelude| (prelude.explain)(error, position, stage, &self.pass))
    }
}
