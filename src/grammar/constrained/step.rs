//! One constrained step: chooses between testing tokens and working out the whole mask.
//!
//! Where a grammar allows most tokens, a chain that starts with a cut asks about a few dozen. Where
//! it allows few, finding them takes a question for every token, and the whole mask is far cheaper.

use core::cell::{Cell, RefCell};

use super::ConstrainedError;
use crate::grammar::{LazyMask, MatchError, Matcher};
use crate::{Error, Logits, Mask, Request};

/// How many tokens are tried to see whether most are allowed, and how many of them may be refused.
const PROBES: u32 = 16;
const MOST_REFUSED: usize = 4;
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
    let mut questions_left = matcher.vocabulary().token_count() / TOKENS_PER_QUESTION;
    let words = bits.as_mut();
    if !words.is_empty() {
        let needed = matcher.vocabulary().mask_words();
        if words.len() < needed {
            return Err(MatchError::MaskTooShort { needed }.into());
        }
        if !allows_most(matcher)? {
            if request.takes_bit_mask(words.len()) {
                matcher.fill_mask(words)?;
                return Ok(sample(request.shorten().allow(words))?);
            }
            questions_left = 0;
        }
    }
    let mask = StepMask {
        grammar: matcher.lazy_mask(),
        bits: RefCell::new(bits),
        questions_left: Cell::new(Some(questions_left)),
    };
    let outcome = sample(request.shorten().grammar(&mask));
    mask.grammar.finish()?;
    Ok(outcome?)
}

/// Estimated from tokens that are spread evenly over the ids.
fn allows_most<S>(matcher: &mut Matcher<'_, S>) -> Result<bool, MatchError>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
{
    let (count, mut refused) = (matcher.vocabulary().token_count(), 0);
    for probe in 0..PROBES {
        refused += usize::from(!matcher.allows(count * (2 * probe + 1) / (2 * PROBES))?);
        if refused > MOST_REFUSED {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Tests tokens until that has cost as much as the whole mask would, and then fills the buffer.
/// So a chain that reads every token, or a wrong estimate, at most doubles the grammar's work.
struct StepMask<'m, 'a, S, B> {
    grammar: LazyMask<'m, 'a, S>,
    /// Not a slice, so that firmware without a buffer links no code to fill one.
    bits: RefCell<&'m mut B>,
    /// `None` once the buffer is filled.
    questions_left: Cell<Option<u32>>,
}

impl<S: AsRef<[u16]> + AsMut<[u16]>, B: AsMut<[u32]>> StepMask<'_, '_, S, B> {
    fn grammar_allows(&self, token: u32) -> bool {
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
}

impl<S: AsRef<[u16]> + AsMut<[u16]>, B: AsMut<[u32]>> Mask for StepMask<'_, '_, S, B> {
    fn allows(&self, token: u32) -> bool {
        self.grammar_allows(token)
    }

    fn check(&self) -> Result<(), &'static str> {
        self.grammar.check()
    }
}
