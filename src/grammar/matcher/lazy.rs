//! Token tests through a shared reference, for a sampler that asks only about tokens that matter.

use core::cell::{Cell, RefCell};
use core::fmt;

use super::{MatchError, Matcher};
use crate::Mask;

/// One position of a [`Matcher`] as a [`Mask`], for [`Request::mask`](crate::Request::mask).
///
/// If the storage runs out, every later answer is `false` and the sampler's step fails.
pub struct LazyMask<'m, 'a, S> {
    matcher: RefCell<&'m mut Matcher<'a, S>>,
    failure: Cell<Option<MatchError>>,
}

impl<'m, 'a, S: AsRef<[u16]> + AsMut<[u16]>> LazyMask<'m, 'a, S> {
    pub(super) fn new(matcher: &'m mut Matcher<'a, S>) -> Self {
        Self { matcher: RefCell::new(matcher), failure: Cell::new(None) }
    }

    /// Ends the questions.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if some token could not be tested.
    pub fn finish(self) -> Result<(), MatchError> {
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
}

impl<S: AsRef<[u16]> + AsMut<[u16]>> Mask for LazyMask<'_, '_, S> {
    fn allows(&self, token: u32) -> bool {
        self.ask(|matcher| matcher.allows(token)) == Some(true)
    }

    fn check(&self) -> Result<(), &'static str> {
        self.failure.get().map_or(Ok(()), |_| Err("the matcher's storage ran out; raise it"))
    }
}

impl<S> fmt::Debug for LazyMask<'_, '_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyMask").field("failure", &self.failure.get()).finish_non_exhaustive()
    }
}
