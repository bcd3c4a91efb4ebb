//! The guards and actions of a request to sample.

use super::{Observer, Prelude, check_vocabulary};
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::overrides::Overrides;
use crate::stage::{Outcome, Pass, custom};

pub(crate) struct Sampling<'a> {
    pub pass: Pass<'a>,
    pub chain: &'a Chain,
    pub overrides: &'a Overrides<'a>,
    pub prelude: Option<&'static Prelude>,
    pub vocabulary: Option<usize>,
    pub is_draw_valid: bool,
    /// The position of the stage in hand, and that stage with the call's overrides.
    pub position: usize,
    pub slot: Slot,
    /// Whether its values turn it on.
    pub acts: bool,
    /// What it returned.
    pub outcome: Outcome,
}

impl Sampling<'_> {
    fn history_capacity(&self) -> usize {
        self.pass.candidates.context().history.recent.capacity()
    }

    pub(super) fn check_request(&mut self) -> Result<(), Error> {
        self.overrides.check(self.chain, self.history_capacity())?;
        self.check_logits().map_err(Problem::alone)?;
        self.prelude.map_or(Ok(()), |prelude| (prelude.check)(&self.pass))
    }

    fn check_logits(&mut self) -> Outcome {
        let candidates = &mut self.pass.candidates;
        let len = candidates.row_len()?;
        let vocabulary = self.vocabulary.unwrap_or(len);
        if vocabulary > len {
            return Err(Problem::VocabularyBeyondRow { vocabulary, len });
        }
        check_vocabulary(vocabulary)?;
        candidates.cover(vocabulary);
        if let Some(token) = candidates
            .context()
            .history
            .largest_token()
            .filter(|&token| token as usize >= vocabulary)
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

    /// Gives the stage the call's overrides. Fails if its code is not at hand.
    pub(super) fn decide_stage(&mut self) -> Result<(), Error> {
        let capacity = self.history_capacity();
        let overridden = self.overrides.apply(&mut self.slot, capacity);
        self.acts = overridden.unwrap_or(self.chain.acts_at(self.position));
        if custom::is_lent(&self.slot.stage, self.pass.candidates.context().lent) {
            Ok(())
        } else {
            Err(self.error(Problem::NotLent))
        }
    }

    pub(super) fn call_stage(&mut self) {
        if self.acts {
            let earlier = self.chain.stages().take(self.position);
            self.pass.nth =
                earlier.filter(|other| other.id() == self.slot.stage.id()).count() as u8;
            self.pass.candidates.begin_stage(self.position as u8);
            self.outcome = (self.slot.run)(&self.slot.stage, &mut self.pass);
        }
    }

    pub(super) fn finish_stage(
        &mut self,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<(), Error> {
        self.check_source()?;
        self.outcome.map_err(|problem| self.error(problem))?;
        if let Some(observer) = observer {
            observer.stage(self.position, &self.slot.stage, &mut self.pass.candidates);
        }
        self.position += 1;
        Ok(())
    }

    /// Whatever a stage made of logits that did not come means nothing.
    fn check_source(&self) -> Result<(), Error> {
        self.pass.candidates.row_len().map(drop).map_err(Problem::alone)
    }

    /// Whether the source and the lazy masks stand by all their answers.
    pub fn check_answers(&self) -> Result<(), Error> {
        self.check_source()?;
        self.prelude.map_or(Ok(()), |prelude| (prelude.check_mask)(&self.pass))
    }

    pub(super) fn check_token(&mut self) -> Result<(), Error> {
        self.check_answers()?;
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
            position = self.pass.candidates.blame().map_or(usize::MAX, usize::from);
            stage = self.chain.slots().get(position).map(|slot| &slot.stage);
        }
        let error = stage.map_or(problem.alone(), |stage| problem.at(position, stage.id()));
        self.prelude.map_or(error, |prelude| (prelude.explain)(error, position, stage, &self.pass))
    }
}
