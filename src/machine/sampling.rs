//! The guards and actions of a request to sample.

use core::mem::discriminant;

use super::{Observer, check_vocabulary};
use crate::candidates::Mask;
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::overrides::Overriding;
use crate::random::Randomness;
use crate::stage::{Outcome, Pass, Stage, bias, custom, mask};

/// The origins of operations that no stage of the chain recorded. A stage's is its position.
const BANS: u8 = u8::MAX;
const MASK: u8 = u8::MAX - 1;
const BIAS: u8 = u8::MAX - 2;

pub(crate) struct Sampling<'a> {
    pub pass: Pass<'a>,
    chain: &'a Chain,
    overrides: Option<&'a dyn Overriding>,
    vocabulary: Option<usize>,
    position: usize,
    /// What the stage at `position` returned.
    outcome: Outcome,
}

impl<'a> Sampling<'a> {
    #[inline(always)]
    pub fn new(
        pass: Pass<'a>,
        chain: &'a Chain,
        overrides: Option<&'a dyn Overriding>,
        vocabulary: Option<usize>,
    ) -> Self {
        Self { pass, chain, overrides, vocabulary, position: 0, outcome: Ok(()) }
    }

    fn history_capacity(&self) -> usize {
        self.pass.candidates.scanner.context.history.recent.capacity()
    }

    /// The slot at `position`, with the call's overrides.
    fn slot(&self, position: usize) -> Option<Slot> {
        let mut slot = *self.chain.slots().get(position)?;
        if let Some(overrides) = self.overrides {
            overrides.apply(&mut slot, self.history_capacity()).ok()?;
        }
        Some(slot)
    }

    pub(super) fn check_request(&mut self) -> Result<(), Error> {
        if let Some(overrides) = self.overrides {
            overrides.check(self.chain, self.history_capacity())?;
        }
        self.check_logits().map_err(Problem::alone)?;
        let candidates = &self.pass.candidates;
        bias::check(candidates, bias::BANS).map_err(|problem| problem.of("ban"))?;
        let biases = bias::check(candidates, 0).and_then(|_| bias::check(candidates, bias::LENT));
        biases.map(drop).map_err(|problem| problem.of("logit_bias"))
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
        let needed = vocabulary.div_ceil(32);
        if let Some(words) = scanner.context.lent.allowed.filter(|words| words.len() < needed) {
            return Err(Problem::MaskTooShort { words: words.len(), needed });
        }
        if matches!(self.pass.randomness, Randomness::Fixed(None)) {
            Err(Problem::BadDraw)
        } else {
            Ok(())
        }
    }

    pub(super) fn prepare(&mut self, observer: Option<&mut (dyn Observer + '_)>) {
        let (pass, stages) = (&mut self.pass, self.chain.stages());
        pass.candidates.scanner.origin = BANS;
        // `check_request` has passed these lists.
        let _ = bias::record(pass, bias::BANS);
        if !stages.clone().any(|stage| matches!(stage, Stage::Mask {})) {
            pass.candidates.scanner.origin = MASK;
            mask::apply(pass);
        }
        if !stages.clone().any(|stage| matches!(stage, Stage::LogitBias {})) {
            pass.candidates.scanner.origin = BIAS;
            let _ = bias::run(&Stage::LogitBias {}, pass);
        }
        if let Some(observer) = observer {
            observer.prepared(&mut pass.candidates);
        }
    }

    pub(super) fn has_more_stages(&self) -> bool {
        self.position < self.chain.slots().len()
    }

    /// Fails only if the stage's code is not at hand; what the stage returns is kept for later.
    pub(super) fn apply_stage(&mut self) -> Result<(), Error> {
        let Some(Slot { stage, run }) = self.slot(self.position) else {
            return Err(Problem::Interrupted.alone());
        };
        if !custom::is_lent(&stage, self.pass.candidates.scanner.context.lent) {
            return Err(self.error_at(self.position, Problem::NotLent));
        }
        let earlier = self.chain.stages().take(self.position);
        self.pass.nth =
            earlier.filter(|other| discriminant(*other) == discriminant(&stage)).count() as u8;
        self.pass.candidates.scanner.origin = self.position as u8;
        self.outcome = if stage.acts() { run(&stage, &mut self.pass) } else { Ok(()) };
        Ok(())
    }

    pub(super) fn finish_stage(
        &mut self,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<(), Error> {
        // Asked first, because unsound answers may be why the stage failed.
        self.check_mask()?;
        match self.outcome {
            Ok(()) => {}
            Err(Problem::NoCandidates) => return Err(self.explain_no_candidates()),
            Err(problem) => return Err(self.error_at(self.position, problem)),
        }
        if let Some(observer) = observer
            && let Some(slot) = self.slot(self.position)
        {
            observer.stage(self.position, &slot.stage, &mut self.pass.candidates);
        }
        self.position += 1;
        Ok(())
    }

    pub fn check_mask(&self) -> Result<(), Error> {
        let mask = self.pass.candidates.scanner.context.lent.mask;
        mask.map_or(Ok(()), Mask::check).map_err(|reason| Problem::Refused { reason }.of("mask"))
    }

    pub(super) fn check_token(&mut self) -> Result<(), Error> {
        self.check_mask()?;
        let problem = match self.pass.token {
            Ok(_) => return Ok(()),
            Err(token) => Problem::NotACandidate { token },
        };
        Err(self.error_at(self.position.saturating_sub(1), problem))
    }

    /// Counts are lazy, so the stage that finds no candidates is seldom the one that left none.
    #[cold]
    fn explain_no_candidates(&mut self) -> Error {
        let problem = Problem::NoCandidates;
        match self.pass.candidates.scanner.blame() {
            None => problem.alone(),
            Some(BANS) => problem.of("ban"),
            Some(MASK) => problem.of("mask"),
            Some(BIAS) => problem.of("logit_bias"),
            Some(position) => self.error_at(position.into(), problem),
        }
    }

    #[cold]
    fn error_at(&self, position: usize, problem: Problem) -> Error {
        let lent = self.pass.candidates.scanner.context.lent;
        self.slot(position)
            .map_or(problem.alone(), |slot| problem.at(position, custom::name(&slot.stage, lent)))
    }
}
