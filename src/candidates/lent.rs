//! What a caller lends for one call: lists, masks, and stages of their own.

use core::ops::Range;

use super::{Candidates, FindNucleus, LentDraft, Op};
use crate::FOR_C;
use crate::error::Problem;
use crate::history::History;
use crate::source::SecondSource;

/// Says which tokens may come next, when asked. A grammar is one.
///
/// The sampler asks only about tokens that could matter, in no promised order and perhaps more
/// than once. The result is the same as masking every logit first. A closure `Fn(u32) -> bool` is
/// a mask.
pub trait Mask {
    /// Whether `token` is allowed. The answer must not change during a step.
    fn allows(&self, token: u32) -> bool;

    /// The next tokens worth asking about: none is allowed from `from` up to the range's start,
    /// and the sampler asks again at its end. Start at `u32::MAX` if none is left. A mask that
    /// knows its few tokens spares the sampler all the others, and a stream their tiles.
    fn next_run(&self, from: u32) -> Range<u32> {
        from..u32::MAX
    }

    /// Writes the words, from `first` on, of a bit mask that holds every allowed token and few
    /// others, or returns false. The grammar's mask has this; it is not part of the API.
    #[doc(hidden)]
    fn candidate_words(&self, _first: usize, _words: &mut [u32]) -> bool {
        false
    }

    /// Whether every answer so far was sound. The sampler asks before it commits a step.
    ///
    /// # Errors
    ///
    /// A reason to fail the call with [`ErrorKind::StageFailed`](crate::ErrorKind::StageFailed).
    fn check(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

impl<F: Fn(u32) -> bool> Mask for F {
    fn allows(&self, token: u32) -> bool {
        self(token)
    }
}

/// The bytes of a model's tokens, for the stages that go by text. A `Vocabulary` has them, and so
/// does an array or a slice of texts.
pub trait TokenTexts {
    /// The token's bytes, which are none for a special or an unknown token.
    fn text(&self, token: u32) -> &[u8];
}

impl<T: AsRef<[u8]>> TokenTexts for &[T] {
    fn text(&self, token: u32) -> &[u8] {
        self.get(token as usize).map_or(&[], T::as_ref)
    }
}

impl<T: AsRef<[u8]>, const N: usize> TokenTexts for [T; N] {
    fn text(&self, token: u32) -> &[u8] {
        self.get(token as usize).map_or(&[], T::as_ref)
    }
}

impl History<'_> {
    /// The remembered text, newest byte first.
    pub(crate) fn bytes_backwards(&self, texts: &dyn TokenTexts) -> impl Iterator<Item = u8> {
        self.recent.iter().rev().flat_map(|&token| texts.text(token).iter().rev().copied())
    }
}

/// A stage of your own. Place it with [`Chain::custom`](crate::Chain::custom), and lend it with
/// [`Request::stages`](crate::Request::stages). Keep any state in `Cell`s, and change it only in
/// [`accept`](Self::accept) and [`reset`](Self::reset): a step may fail, or be made twice.
///
/// ```
/// use picosampler::{Candidates, Chain, CustomStage, Request, Sampler, Verdict};
///
/// /// Keeps the tokens within a margin of the best.
/// struct Margin(f32);
///
/// impl CustomStage for Margin {
///     fn name(&self) -> &'static str {
///         "margin"
///     }
///
///     fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
///         let best = candidates.best().ok_or("there is no best token")?;
///         Ok(Verdict::KeepAtLeast(best.logit - self.0))
///     }
/// }
///
/// let mut sampler: Sampler = Sampler::new(Chain::new().custom(0).dist(), 1)?;
/// let token = sampler.sample_with(Request::new(&[0.0, 5.0, 3.0]).stages(&[&Margin(1.0)]))?;
/// assert_eq!(token, 1);
/// # Ok::<(), picosampler::Error>(())
/// ```
pub trait CustomStage {
    /// The name that errors give this stage.
    fn name(&self) -> &'static str;

    /// Looks at the candidates, of which there is at least one, and says what to do with them. By
    /// default the stage adjusts every logit.
    ///
    /// # Errors
    ///
    /// A reason to fail the call with [`ErrorKind::StageFailed`](crate::ErrorKind::StageFailed).
    fn decide(&self, _candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        Ok(Verdict::Adjust)
    }

    /// The token's new logit, after a verdict that asks for it; NaN or −∞ removes it. This is
    /// replayed in every later pass, so the answer must not change during a step.
    fn adjust(&self, _token: u32, logit: f32) -> f32 {
        logit
    }

    /// The lowest token from `from` on that [`Verdict::AdjustSome`] adjusts. By default, each.
    fn next_adjusted(&self, from: u32) -> Option<u32> {
        Some(from)
    }

    /// [`Sampler::accept_with`](crate::Sampler::accept_with) has committed `token`, which is new if
    /// it follows the [prompt's end](crate::Sampler::end_prompt).
    fn accept(&self, _token: u32, _is_new: bool) {}

    /// The text starts again, as by [`Sampler::reset_with`](crate::Sampler::reset_with).
    fn reset(&self) {}
}

/// What a [`CustomStage`] does to the candidates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing.
    Pass,
    /// Replace each logit with what [`CustomStage::adjust`] returns.
    Adjust,
    /// Keep those with at least this logit, and the best one in any case.
    KeepAtLeast(f32),
    /// Keep this many of the best, and at least one.
    KeepBest(u32),
    /// As [`Self::Adjust`], for just the tokens that [`CustomStage::next_adjusted`] names.
    AdjustSome,
    /// As [`Self::Adjust`], but no logit rises, so only the tokens that could matter are asked about.
    Lower,
}

/// A selector of your own. End the chain with
/// [`Chain::custom_selector`](crate::Chain::custom_selector), and lend it with
/// [`Request::selector`](crate::Request::selector).
pub trait CustomSelector {
    /// The name that errors give this selector.
    fn name(&self) -> &'static str;

    /// Chooses one of the candidates, of which there is at least one; any other token fails the
    /// call. Each call of `draw` gives 64 bits from the step's source of randomness.
    ///
    /// # Errors
    ///
    /// A reason to fail the call with [`ErrorKind::StageFailed`](crate::ErrorKind::StageFailed).
    fn select(
        &self,
        candidates: &mut Candidates<'_>,
        draw: &mut dyn FnMut() -> u64,
    ) -> Result<u32, &'static str>;
}

/// Gives the operation of the call's bans, if it has any and they suit the vocabulary.
type CheckBans = fn(&Candidates<'_>) -> Result<Option<Op>, Problem>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Lent<'a> {
    pub bans: &'a [u32],
    pub more_bans: &'a [&'a [u32]],
    /// Set with either, so that firmware that bans nothing links no bans.
    pub check_bans: Option<CheckBans>,
    pub bias: &'a [(u32, f32)],
    pub allowed: Option<&'a [u32]>,
    pub mask: Option<&'a dyn Mask>,
    pub more_masks: &'a [&'a dyn Mask],
    /// A second lazy mask, so that a constrained step keeps the caller's.
    pub grammar: Option<&'a dyn Mask>,
    pub breakers: &'a [&'a [u32]],
    pub stages: &'a [&'a dyn CustomStage],
    pub selector: Option<&'a dyn CustomSelector>,
    pub texts: Option<&'a dyn TokenTexts>,
    pub second_row: Option<&'a dyn SecondSource>,
    pub draft: Option<LentDraft<'a>>,
    /// Set with streamed logits, so that firmware that has only rows links no survey.
    pub survey: Option<FindNucleus>,
}

impl<'a> Lent<'a> {
    pub fn lazy_masks(&self) -> impl Iterator<Item = &'a dyn Mask> + use<'a> {
        let (mask, more) = if FOR_C { (None, &[][..]) } else { (self.mask, self.more_masks) };
        self.grammar.into_iter().chain(mask).chain(more.iter().copied())
    }

    #[inline]
    pub fn draft(&self) -> Option<LentDraft<'a>> {
        if FOR_C { None } else { self.draft }
    }

    pub fn ban_lists(&self) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        core::iter::once(self.bans).chain(self.more_bans.iter().copied())
    }
}
