//! A constrained step whose logits are pushed to it.

use core::fmt;

use super::step::{self, StepMask};
use super::{Constrained, ConstrainedError};
use crate::sampler::{Lend, Memory};
use crate::vocabulary::Vocabulary;
use crate::{Error, Pushed, Request, Tiles};

/// What a [`Pushed`] step of a [`Constrained`] sampler was lent: the grammar's mask, and `With`.
pub struct UnderGrammar<'m, 'a, S, B, With = Tiles> {
    mask: Option<(StepMask<'m, 'a, S, B>, Vocabulary<'a>)>,
    with: With,
}

impl<S, B, With> Lend for UnderGrammar<'_, '_, S, B, With>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
    B: AsMut<[u32]>,
    With: Lend<Error = Error>,
{
    type Error = ConstrainedError;

    fn lend<T>(
        &mut self,
        call: impl FnOnce(&mut Request<'_, Tiles>) -> Result<T, Error>,
    ) -> Result<T, ConstrainedError> {
        let Some((mask, vocabulary)) = &self.mask else {
            return Ok(self.with.lend(call)?);
        };
        let outcome = self.with.lend(|request| call(&mut request.lend_with(mask, vocabulary)));
        mask.finish()?;
        Ok(outcome?)
    }
}

/// Steps whose logits are pushed.
impl<'a, S, B, const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Constrained<'a, S, B, CANDIDATES, HISTORY, LISTS, M>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
    B: AsMut<[u32]>,
{
    /// Begins a [`Pushed`] step, as [`Sampler::begin`](crate::Sampler::begin) does. Where the grammar
    /// allows few tokens, [`Pushed::next_needed`] passes over the tiles that hold none.
    ///
    /// # Errors
    /// As [`Sampler::begin`](crate::Sampler::begin) and [`Self::sample`]. If the matcher's storage
    /// runs out later, that call and all after it fail, and nothing has changed.
    pub fn begin(
        &mut self,
        len: usize,
    ) -> Result<Pushed<'_, UnderGrammar<'_, 'a, S, B>>, ConstrainedError> {
        self.begin_lent(Tiles::new(len))
    }

    /// Begins a [`Pushed`] step, with values and lists for this step only. Make the request with
    /// [`Request::pushed`].
    ///
    /// # Errors
    /// As [`Self::begin`] and [`Sampler::begin_with`](crate::Sampler::begin_with).
    pub fn begin_with<'r>(
        &mut self,
        request: Request<'r, Tiles>,
    ) -> Result<Pushed<'_, UnderGrammar<'_, 'a, S, B, Request<'r, Tiles>>>, ConstrainedError> {
        self.begin_lent(request)
    }

    fn begin_lent<With: Lend<Error = Error>>(
        &mut self,
        with: With,
    ) -> Result<Pushed<'_, UnderGrammar<'_, 'a, S, B, With>>, ConstrainedError> {
        let Self { sampler, matcher, bits } = self;
        if let Some(matcher) = matcher {
            step::check_buffer(matcher, bits.as_mut())?;
        }
        let mask = matcher.as_mut().map(|matcher| {
            let vocabulary = matcher.vocabulary();
            (StepMask::new(matcher, bits), vocabulary)
        });
        sampler.begin_lent(UnderGrammar { mask, with })
    }
}

impl<S, B, With> fmt::Debug for UnderGrammar<'_, '_, S, B, With> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnderGrammar")
            .field("has_grammar", &self.mask.is_some())
            .finish_non_exhaustive()
    }
}
