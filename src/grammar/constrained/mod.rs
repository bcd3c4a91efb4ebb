//! A sampler and a grammar that move together.

mod pushed;
mod saved;
mod step;

use core::fmt;

pub use pushed::UnderGrammar;

use super::{MatchError, Matcher, PositionError};
use crate::sampler::{Arrays, Memory};
use crate::{Candidates, CustomStage, Error, Logits, Request, Sampler, TokenTexts};

/// Why a [`Constrained`] sampler refused a call. Neither it nor its grammar has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ConstrainedError {
    /// The sampler refused. A grammar that allows nothing gives
    /// [`NoCandidates`](crate::ErrorKind::NoCandidates), from the stage `mask`.
    Sampler(Error),
    /// The matcher refused.
    Grammar(MatchError),
    /// The position in the grammar could not be saved or restored.
    Position(PositionError),
}

impl From<Error> for ConstrainedError {
    fn from(error: Error) -> Self {
        Self::Sampler(error)
    }
}

impl From<MatchError> for ConstrainedError {
    fn from(error: MatchError) -> Self {
        Self::Grammar(error)
    }
}

impl fmt::Display for ConstrainedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sampler(error) => error.fmt(f),
            Self::Grammar(error) => error.fmt(f),
            Self::Position(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for ConstrainedError {}

/// A [`Sampler`] that proposes only the tokens that a [`Matcher`] allows, if it has one.
///
/// The grammar acts before the chain, or where [`Chain::mask`](crate::Chain::mask) stands in it.
/// The token is always the one that masking every logit there would give. Where the grammar
/// allows few tokens, only their logits are read, so a [`Stream`](crate::Stream) computes only the
/// tiles that hold them.
///
/// A call that fails changes nothing. A clone has the grammar's position too, and needs a matcher
/// whose storage `S` is owned.
///
/// ```
/// use picosampler::grammar::{Constrained, Grammar, Matcher};
/// use picosampler::vocabulary::Vocabulary;
/// use picosampler::{Chain, Sampler};
///
/// let tokens = ["", "y", "es", "no", "maybe"];
/// let (mut table, mut storage) = ([0; 256], [0; 512]);
/// let vocabulary = Vocabulary::build(5, |id| tokens[id as usize].as_bytes(), &[0], &mut table)?;
/// let grammar = Grammar::compile(r#"root ::= "yes" | "no""#, &mut storage)?;
///
/// let sampler: Sampler = Sampler::new(Chain::new().greedy(), 1)?;
/// let mut sampler = Constrained::new(sampler, Matcher::new(grammar, vocabulary, [0; 256])?);
/// while !sampler.is_complete() {
///     let token = sampler.sample(&[0.0, 2.0, 0.0, 1.0, 9.0])?;
///     sampler.accept(token, true)?;
/// }
/// assert_eq!(sampler.sampler().history(), [1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Constrained<
    'a,
    S,
    B = [u32; 0],
    const CANDIDATES: usize = 128,
    const HISTORY: usize = 128,
    const LISTS: usize = 33,
    M = Arrays<CANDIDATES, HISTORY, LISTS>,
> {
    sampler: Sampler<CANDIDATES, HISTORY, LISTS, M>,
    matcher: Option<Matcher<'a, S>>,
    bits: B,
}

impl<'a, S, const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Constrained<'a, S, [u32; 0], CANDIDATES, HISTORY, LISTS, M>
{
    /// Constrains `sampler` from the position that `matcher` is at.
    pub const fn new(
        sampler: Sampler<CANDIDATES, HISTORY, LISTS, M>,
        matcher: Matcher<'a, S>,
    ) -> Self {
        Self { sampler, matcher: Some(matcher), bits: [] }
    }

    /// Samples just as `sampler` does, until it is given a [matcher](Self::set_matcher).
    pub const fn without_grammar(sampler: Sampler<CANDIDATES, HISTORY, LISTS, M>) -> Self {
        Self { sampler, matcher: None, bits: [] }
    }

    /// Lends a bit for each token. That speeds up chains that weigh every token, and grammars that
    /// allow thousands of scattered ones. The tokens are the same.
    ///
    /// `words` needs [`mask_words`](crate::vocabulary::Vocabulary::mask_words) words. If the model
    /// pads its rows, a bit for each logit is faster.
    pub fn with_mask_buffer<B: AsMut<[u32]>>(
        self,
        words: B,
    ) -> Constrained<'a, S, B, CANDIDATES, HISTORY, LISTS, M> {
        Constrained { sampler: self.sampler, matcher: self.matcher, bits: words }
    }
}

impl<'a, S, B, const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Constrained<'a, S, B, CANDIDATES, HISTORY, LISTS, M>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
    B: AsMut<[u32]>,
{
    /// Proposes the next token, as [`Sampler::sample`] does. Logits past the matcher's vocabulary
    /// are never chosen.
    ///
    /// # Errors
    /// As [`Sampler::sample`], and if the matcher's storage runs out or the mask buffer is short.
    pub fn sample(&mut self, logits: impl Logits) -> Result<u32, ConstrainedError> {
        self.sample_with(Request::new(logits))
    }

    /// Proposes the next token, as [`Sampler::sample_with`] does. The request's own masks hold too.
    ///
    /// # Errors
    /// As [`Self::sample`], and for anything wrong in the request.
    pub fn sample_with(
        &mut self,
        request: Request<'_, impl Logits>,
    ) -> Result<u32, ConstrainedError> {
        let Self { sampler, matcher, bits } = self;
        step::run(matcher.as_mut(), bits, request, |request| sampler.sample_with(request))
    }

    /// Proposes the next token and reports on it, as [`Sampler::sample_and`] does.
    ///
    /// # Errors
    /// As [`Self::sample_with`]. The report's own questions can use up the matcher's storage too.
    pub fn sample_and<R>(
        &mut self,
        request: Request<'_, impl Logits>,
        report: impl FnOnce(u32, &mut Candidates<'_>) -> R,
    ) -> Result<R, ConstrainedError> {
        let Self { sampler, matcher, bits } = self;
        step::run(matcher.as_mut(), bits, request, |request| sampler.sample_and(request, report))
    }

    /// Commits a token to the history, and moves the grammar past it if `apply_grammar` is true.
    /// Pass `false` for a prompt's tokens and `true` for generated ones. A forced token that has no
    /// bytes passes by a grammar that forbids it.
    ///
    /// # Errors
    /// As [`Sampler::accept`] and [`Matcher::accept`].
    pub fn accept(&mut self, token: u32, apply_grammar: bool) -> Result<(), ConstrainedError> {
        // The matcher goes first: the sampler takes any token of any vocabulary.
        if let Some(matcher) = self.matcher.as_mut().filter(|_| apply_grammar) {
            let may_pass_by =
                self.sampler.may_have_forced(token) && matcher.vocabulary().text(token).is_empty();
            if !may_pass_by || matcher.allows(token)? {
                matcher.accept(token)?;
            }
        }
        Ok(self.sampler.accept(token)?)
    }

    /// [`Self::accept`], and then each stage's [`accept`](CustomStage::accept).
    ///
    /// # Errors
    /// As [`Self::accept`].
    pub fn accept_with(
        &mut self,
        token: u32,
        apply_grammar: bool,
        stages: &[&dyn CustomStage],
    ) -> Result<(), ConstrainedError> {
        self.accept(token, apply_grammar).map(|()| self.sampler.tell(&[token], stages))
    }

    /// Whether the text so far matches the whole grammar. Without a grammar, any text does.
    pub fn is_complete(&self) -> bool {
        self.matcher.as_ref().is_none_or(Matcher::is_complete)
    }

    /// Starts a new text: [resets](Sampler::reset) the sampler, and takes the grammar to its root.
    pub fn reset(&mut self) {
        self.sampler.reset();
        if let Some(matcher) = &mut self.matcher {
            matcher.reset();
        }
    }

    /// Replaces the grammar, or removes it with `None`, and returns the old matcher, whose
    /// [storage](Matcher::into_storage) can be used again. The sampler is left as it is.
    pub fn set_matcher(&mut self, matcher: Option<Matcher<'a, S>>) -> Option<Matcher<'a, S>> {
        core::mem::replace(&mut self.matcher, matcher)
    }

    /// The matcher, if there is a grammar.
    pub const fn matcher(&self) -> Option<&Matcher<'a, S>> {
        self.matcher.as_ref()
    }

    /// The matcher, to ask for its mask, or to reset or restore it alone.
    pub const fn matcher_mut(&mut self) -> Option<&mut Matcher<'a, S>> {
        self.matcher.as_mut()
    }

    /// The sampler.
    pub const fn sampler(&self) -> &Sampler<CANDIDATES, HISTORY, LISTS, M> {
        &self.sampler
    }

    /// The sampler, to configure it or give it a prompt. The grammar sees nothing done here.
    pub const fn sampler_mut(&mut self) -> &mut Sampler<CANDIDATES, HISTORY, LISTS, M> {
        &mut self.sampler
    }

    /// Gives back the sampler, the matcher and the mask buffer.
    pub fn into_parts(self) -> (Sampler<CANDIDATES, HISTORY, LISTS, M>, Option<Matcher<'a, S>>, B) {
        (self.sampler, self.matcher, self.bits)
    }
}

impl<S, B, const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory> fmt::Debug
    for Constrained<'_, S, B, CANDIDATES, HISTORY, LISTS, M>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Constrained")
            .field("sampler", &self.sampler)
            .field("matcher", &self.matcher)
            .finish_non_exhaustive()
    }
}
