//! The guards and actions of a request to sample.

use super::{Observer, Prelude, check_vocabulary};
use crate::FOR_C;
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
    /// A guard that fails leaves its error here.
    pub result: Result<(), Error>,
}

impl Sampling<'_> {
    pub(super) fn history_capacity(&self) -> usize {
        self.pass.candidates.context().history.recent.capacity()
    }

    /// Not inlined, which saves 140 bytes, and keeps its errors off the stack while stages run.
    #[inline(never)]
    pub(super) fn check_request(&mut self) {
        self.result = self.overrides.check(self.chain, self.history_capacity());
        if self.result.is_ok() {
            match (self.check_logits(), self.prelude) {
                (Err(problem), _) => self.result = Err(problem.alone()),
                (Ok(()), Some(prelude)) => self.result = (prelude.check)(&self.pass),
                (Ok(()), None) => {}
            }
        }
    }

    fn check_logits(&mut self) -> Outcome {
        let candidates = &mut self.pass.candidates;
        let len = candidates.row_len()?;
        let vocabulary = if FOR_C { len } else { self.vocabulary.unwrap_or(len) };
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
            (prelude.apply)(self);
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
    pub(super) fn decide_stage(&mut self) {
        let capacity = self.history_capacity();
        let overridden = self.overrides.apply(&mut self.slot, capacity);
        self.acts = overridden.unwrap_or(self.chain.acts_at(self.position));
        if !custom::is_lent(&self.slot.stage, self.pass.candidates.context().lent) {
            self.fail(Problem::NotLent);
        }
    }

    pub(super) fn call_stage(&mut self) {
        if self.acts && self.pass.token.is_err() {
            let earlier = self.chain.stages().take(self.position);
            self.pass.nth =
                earlier.filter(|other| other.id() == self.slot.stage.id()).count() as u8;
            self.pass.candidates.begin_stage(self.position as u8);
            self.outcome = (self.slot.run)(&self.slot.stage, &mut self.pass);
        }
    }

    pub(super) fn finish_stage(&mut self, observer: Option<&mut (dyn Observer + '_)>) {
        self.check_outcome();
        if self.result.is_ok() {
            if let Some(observer) = observer {
                observer.stage(self.position, &self.slot.stage, &mut self.pass.candidates);
            }
            self.position += 1;
        }
    }

    pub(super) fn check_token(&mut self) {
        self.position = self.position.wrapping_sub(1);
        self.outcome = self.pass.token.map(drop).map_err(|token| Problem::NotACandidate { token });
        self.check_answers();
    }

    /// Fails unless the source and the lazy masks stand by all their answers.
    pub fn check_answers(&mut self) {
        self.check_outcome();
        if let (Ok(()), Some(prelude)) = (&self.result, self.prelude) {
            self.result = (prelude.check_mask)(&self.pass);
        }
    }

    /// Whatever a stage made of logits that did not come means nothing, so the source goes first.
    fn check_outcome(&mut self) {
        if let Err(problem) = self.pass.candidates.row_len() {
            self.fail(problem);
        } else if let Err(problem) = self.outcome {
            self.fail(problem);
        }
    }

    /// Names the stage in hand. Counts are lazy, though, so the stage that finds no candidates is
    /// seldom the one that left none.
    #[cold]
    fn fail(&mut self, problem: Problem) {
        let mut position = self.position;
        let mut stage = Some(&self.slot.stage);
        if matches!(problem, Problem::NoCandidates) {
            position = self.pass.candidates.blame().map_or(usize::MAX, usize::from);
            stage = self.chain.slots().get(position).map(|slot| &slot.stage);
        }
        let error = stage.map_or(problem.alone(), |stage| problem.at(position, stage.id()));
        self.result = Err(match self.prelude {
            Some(prelude) => (prelude.explain)(error, position, stage, &self.pass),
            None => error,
        });
    }
}
