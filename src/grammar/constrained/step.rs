//! One constrained step: the grammar's mask, with or without a buffer.

use core::cell::{Cell, RefCell};
use core::ops::Range;

use super::{Constrained, ConstrainedError};
use crate::grammar::{LazyMask, MatchError, Matcher};
use crate::sampler::{LentSampler, Slices};
use crate::{Error, Logits, Mask, Request, TokenTexts};

/// The whole mask costs about as much as one question for this many tokens of the vocabulary.
const TOKENS_PER_QUESTION: u32 = 64;

/// Calls `sample` with `request` and the grammar's mask. `bits` is the mask buffer, if not empty.
pub(super) fn run<S, B, L, R>(
    matcher: Option<&mut Matcher<'_, S>>,
    bits: &mut B,
    request: Request<'_, L>,
    sample: impl FnOnce(Request<'_, L>) -> Result<R, Error>,
) -> Result<R, ConstrainedError>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
    B: AsMut<[u32]>,
    L: Logits,
{
    let Some(matcher) = matcher else {
        return Ok(sample(request)?);
    };
    let (words, vocabulary) = (bits.as_mut(), matcher.vocabulary());
    check_buffer(matcher, words)?;
    if !words.is_empty() && request.takes_bit_mask(words.len()) && !matcher.allows_most()? {
        matcher.fill_mask(words)?;
        return Ok(request.with_bits(words, &vocabulary, sample)?);
    }
    let mask = StepMask::new(matcher, bits);
    // Here, the walk's stack does not come on top of the sampler's.
    mask.grammar.prepare();
    let outcome = request.with_grammar(&mask, &vocabulary, sample);
    mask.finish()?;
    Ok(outcome?)
}

#[doc(hidden)]
impl<'a, S: AsRef<[u16]> + AsMut<[u16]>> Constrained<'a, S, [u32; 0], 0, 0, 0, Slices<'a>> {
    /// For the C interface: calls `step` with what [`Request::set_grammar`] takes, if there is a grammar.
    #[inline]
    pub fn lend_grammar<R>(
        &mut self,
        step: impl FnOnce(&mut LentSampler<'a>, &dyn Mask, &dyn TokenTexts) -> R,
    ) -> Option<Result<R, MatchError>> {
        let matcher = self.matcher.as_mut()?;
        let (vocabulary, mask) = (matcher.vocabulary(), matcher.lazy_mask());
        mask.prepare();
        let outcome = step(&mut self.sampler, &mask, &vocabulary);
        Some(mask.outcome().map(|()| outcome))
    }
}

/// A mask buffer must be empty, or have a bit for each token.
pub(super) fn check_buffer<S: AsRef<[u16]> + AsMut<[u16]>>(
    matcher: &Matcher<'_, S>,
    words: &[u32],
) -> Result<(), MatchError> {
    let needed = matcher.vocabulary().mask_words();
    if (1..needed).contains(&words.len()) {
        Err(MatchError::MaskTooShort { needed })
    } else {
        Ok(())
    }
}

/// A [`LazyMask`] that fills the buffer, if there is one, once its tests have cost as much as that
/// would. So a chain that reads every token at most doubles the grammar's work.
pub(super) struct StepMask<'m, 'a, S, B> {
    grammar: LazyMask<'m, 'a, S>,
    /// Not a slice, so that firmware without a buffer links no code to fill one.
    bits: RefCell<&'m mut B>,
    /// `None` once the buffer is filled.
    questions_left: Cell<Option<u32>>,
}

impl<'m, 'a, S: AsRef<[u16]> + AsMut<[u16]>, B: AsMut<[u32]>> StepMask<'m, 'a, S, B> {
    pub fn new(matcher: &'m mut Matcher<'a, S>, bits: &'m mut B) -> Self {
        let questions = matcher.vocabulary().token_count() / TOKENS_PER_QUESTION;
        let (bits, questions_left) = (RefCell::new(bits), Cell::new(Some(questions)));
        Self { grammar: matcher.lazy_mask(), bits, questions_left }
    }

    /// Fails if some answer could not be worked out.
    pub fn finish(&self) -> Result<(), MatchError> {
        self.grammar.outcome()
    }
}

impl<S: AsRef<[u16]> + AsMut<[u16]>, B: AsMut<[u32]>> Mask for StepMask<'_, '_, S, B> {
    fn allows(&self, token: u32) -> bool {
        let Ok(mut bits) = self.bits.try_borrow_mut() else { return false };
        let words = B::as_mut(&mut bits);
        if words.is_empty() {
            return self.grammar.allows(token);
        }
        if let Some(left) = self.questions_left.get() {
            self.questions_left.set(left.checked_sub(1));
            if left > 0 {
                return self.grammar.allows(token);
            }
            self.grammar.fill(words);
        }
        words.get(token as usize / 32).is_some_and(|word| word >> (token % 32) & 1 == 1)
    }

    fn next_run(&self, from: u32) -> Range<u32> {
        self.grammar.next_run(from)
    }

    fn candidate_words(&self, first: usize, words: &mut [u32]) -> bool {
        self.grammar.candidate_words(first, words)
    }

    fn check(&self) -> Result<(), &'static str> {
        self.grammar.check()
    }
}
