//! A matcher's answers through a shared reference, for a sampler that asks only what matters.

use core::cell::{Cell, RefCell};
use core::fmt;
use core::ops::Range;

use super::arena::Full;
use super::automaton::Automaton;
use super::survey::Survey;
use super::{MatchError, Matcher};
use crate::Mask;
use crate::kernel::ROOMY;

/// One position of a [`Matcher`] as a [`Mask`], for [`Request::mask`](crate::Request::mask).
///
/// Where the grammar allows most tokens, it tests the few that the sampler asks about. Elsewhere it
/// walks the vocabulary once, and leads the sampler from one allowed token to the next.
///
/// If the storage runs out, every later answer is `false` and the sampler's step fails.
pub struct LazyMask<'m, 'a, S> {
    matcher: RefCell<&'m mut Matcher<'a, S>>,
    failure: Cell<Option<MatchError>>,
    /// `None` until it is [prepared](Self::prepare).
    has_survey: Cell<Option<bool>>,
    survey: RefCell<Survey>,
}

impl<'m, 'a, S: AsRef<[u16]> + AsMut<[u16]>> LazyMask<'m, 'a, S> {
    pub(super) fn new(matcher: &'m mut Matcher<'a, S>) -> Self {
        Self {
            matcher: RefCell::new(matcher),
            failure: Cell::new(None),
            has_survey: Cell::new(None),
            survey: RefCell::new(Survey::EMPTY),
        }
    }

    /// Ends the questions.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if some token could not be tested.
    pub fn finish(self) -> Result<(), MatchError> {
        self.outcome()
    }

    /// [`Self::finish`], without moving the mask.
    pub(in crate::grammar) fn outcome(&self) -> Result<(), MatchError> {
        self.failure.get().map_or(Ok(()), Err)
    }

    /// Answers for every token at once.
    pub(in crate::grammar) fn fill(&self, mask: &mut [u32]) {
        self.ask(|matcher| matcher.fill_mask(mask));
    }

    fn ask<T>(
        &self,
        question: impl FnOnce(&mut Matcher<'a, S>) -> Result<T, MatchError>,
    ) -> Option<T> {
        let (None, Ok(mut matcher)) = (self.failure.get(), self.matcher.try_borrow_mut()) else {
            return None;
        };
        question(&mut matcher).inspect_err(|&error| self.failure.set(Some(error))).ok()
    }

    /// Takes the survey, if that is still open, unless most tokens are allowed. Having no room for
    /// it is no failure: the step may never need the token at fault.
    // Out of line, so that its frame is gone before the sampler's are stacked: see the `json` budget.
    #[inline(never)]
    pub(in crate::grammar) fn prepare(&self) {
        if let (None, Ok(mut survey), Ok(mut matcher)) =
            (self.has_survey.get(), self.survey.try_borrow_mut(), self.matcher.try_borrow_mut())
        {
            let is_taken = matcher.run(|automaton| {
                matches!(automaton.allows_most(), Ok(false)) && survey.take(automaton).is_ok()
            });
            self.has_survey.set(Some(is_taken));
        }
    }

    fn ask_survey<T>(
        &self,
        question: impl FnOnce(&mut Survey, &mut Automaton<'_>) -> Result<T, Full>,
    ) -> Option<T> {
        if self.has_survey.get().is_none() {
            self.prepare();
        }
        self.has_survey.get().filter(|&has_survey| has_survey)?;
        let survey = &mut *self.survey.try_borrow_mut().ok()?;
        let answer = self.matcher.try_borrow_mut().ok()?.run(|it| question(survey, it).ok());
        self.has_survey.set(Some(answer.is_some()));
        answer
    }
}

impl<S: AsRef<[u16]> + AsMut<[u16]>> Mask for LazyMask<'_, '_, S> {
    fn allows(&self, token: u32) -> bool {
        self.ask(|matcher| matcher.allows(token)) == Some(true)
    }

    fn next_run(&self, from: u32) -> Range<u32> {
        let run = self.ask_survey(|survey, automaton| survey.next_run(automaton, from));
        run.unwrap_or(from..u32::MAX)
    }

    fn candidate_words(&self, first: usize, words: &mut [u32]) -> bool {
        let write = |survey: &mut Survey, automaton: &mut Automaton<'_>| {
            survey.candidates(automaton.vocabulary, first, words);
            Ok(())
        };
        // A chip's scans never ask, but would link the code.
        ROOMY && self.ask_survey(write).is_some()
    }

    fn check(&self) -> Result<(), &'static str> {
        self.outcome().or(Err("the matcher's storage ran out; raise it"))
    }
}

impl<S> fmt::Debug for LazyMask<'_, '_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyMask").field("failure", &self.failure.get()).finish_non_exhaustive()
    }
}
