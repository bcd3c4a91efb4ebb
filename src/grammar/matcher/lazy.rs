//! Token tests through a shared reference, for a sampler that asks only about tokens that matter.

use core::cell::{Cell, RefCell};
use core::fmt;

use super::{MatchError, Matcher};

/// Answers for one position of a [`Matcher`] with a plain `bool`, and records any failure.
///
/// Call [`finish`](Self::finish) before trusting anything that was decided from the answers.
#[must_use = "only `finish` tells whether the answers were complete"]
pub struct LazyMask<'m, 'a, S> {
    matcher: RefCell<&'m mut Matcher<'a, S>>,
    failure: Cell<Option<MatchError>>,
}

impl<'m, 'a, S: AsRef<[u16]> + AsMut<[u16]>> LazyMask<'m, 'a, S> {
    pub(super) fn new(matcher: &'m mut Matcher<'a, S>) -> Self {
        Self { matcher: RefCell::new(matcher), failure: Cell::new(None) }
    }

    /// Whether `token` may come next. From the first failure on, the answer is always `false`.
    pub fn allows(&self, token: u32) -> bool {
        let (None, Ok(mut matcher)) = (self.failure.get(), self.matcher.try_borrow_mut()) else {
            return false;
        };
        let answer = matcher.allows(token);
        self.failure.set(answer.err());
        answer == Ok(true)
    }

    /// Ends the questions.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if some token could not be tested.
    pub fn finish(self) -> Result<(), MatchError> {
        self.failure.get().map_or(Ok(()), Err)
    }
}

impl<S> fmt::Debug for LazyMask<'_, '_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyMask").field("failure", &self.failure.get()).finish_non_exhaustive()
    }
}
