//! One call's logits, and what holds for that call only.

use core::fmt;

use crate::candidates::{
    CustomSelector, CustomStage, Draft, Lent, LentDraft, Mask, SURVEY, TokenTexts,
};
use crate::chain::Chain;
use crate::machine::{Observer, PRELUDE, Prelude};
use crate::overrides::Overrides;
use crate::random::Randomness;
use crate::source::{Logits, SecondRow, Tiles};
use crate::stage::bans;

/// The logits of one step, with values, lists and callbacks that hold for that step only.
///
/// Calling a builder twice keeps only the second value: give several ban lists with
/// [`Self::ban_lists`], and several masks with [`Self::masks`]. Lists of more than 256 entries must be
/// sorted by token; they are read where they lie, so they can stay in flash.
///
/// ```
/// use picosampler::{Chain, Request, Sampler};
///
/// let mut sampler: Sampler = Sampler::new(Chain::llama_cpp(), 42)?;
/// let logits = [1.0, 9.0, 4.0, 0.0];
/// assert_eq!(sampler.sample_with(Request::new(&logits).ban(&[1]).temperature(0.0))?, 2);
/// # Ok::<(), picosampler::Error>(())
/// ```
#[must_use]
pub struct Request<'a, L> {
    pub(crate) logits: L,
    pub(crate) options: Options<'a>,
}

pub(crate) struct Options<'a> {
    pub vocabulary: Option<usize>,
    pub lent: Lent<'a>,
    pub prelude: Option<&'static Prelude>,
    pub overrides: Overrides<'a>,
    pub randomness: Randomness<'a>,
    pub observer: Option<&'a mut dyn Observer>,
    pub use_simd: bool,
}

impl Options<'_> {
    #[inline]
    pub fn new() -> Self {
        Self {
            vocabulary: None,
            lent: Lent::default(),
            prelude: None,
            overrides: Overrides::default(),
            randomness: Randomness::BuiltIn,
            observer: None,
            use_simd: true,
        }
    }
}

impl<L: Logits> Request<'_, L> {
    /// A plain request for these logits.
    #[inline]
    pub fn new(logits: L) -> Self {
        let mut options = Options::new();
        options.lent.survey = logits.is_streamed().then_some(SURVEY);
        Self { logits, options }
    }
}

impl Request<'_, Tiles> {
    /// A plain request for a [pushed step](crate::Sampler::begin_with) of `len` logits.
    #[inline]
    pub fn pushed(len: usize) -> Self {
        let mut options = Options::new();
        options.lent.survey = Some(SURVEY);
        Self { logits: Tiles::new(len), options }
    }
}

impl<L> fmt::Debug for Request<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Lent { bans, bias, .. } = self.options.lent;
        f.debug_struct("Request").field("ban", &bans).field("bias", &bias).finish_non_exhaustive()
    }
}

impl<'a, L> Request<'a, L> {
    /// Uses only the first `size` logits, for a model that pads its rows.
    #[inline]
    pub fn vocabulary(mut self, size: usize) -> Self {
        self.options.vocabulary = Some(size);
        self
    }

    /// Removes these tokens before any stage runs. A second call replaces them; to add more, use
    /// [`Self::ban_lists`].
    #[inline]
    pub fn ban(mut self, tokens: &'a [u32]) -> Self {
        self.banning().bans = tokens;
        self
    }

    /// Removes the tokens of all these lists, beside those of [`Self::ban`].
    #[inline]
    pub fn ban_lists(mut self, lists: &'a [&'a [u32]]) -> Self {
        self.banning().more_bans = lists;
        self
    }

    /// Adds to these tokens' logits, on top of the [sampler's list](crate::Sampler::set_bias).
    /// −∞ bans a token, and +∞ forces it.
    #[inline]
    pub fn bias(mut self, bias: &'a [(u32, f32)]) -> Self {
        self.lent().bias = bias;
        self
    }

    /// Allows only the tokens whose bit is set: bit `token % 32` of word `token / 32`. The words
    /// must cover the vocabulary.
    #[inline]
    pub fn allow(mut self, words: &'a [u32]) -> Self {
        self.lent().allowed = Some(words);
        self
    }

    /// Allows only the tokens that `mask` allows, asking about as few as it can. A second call
    /// replaces it; to add more, use [`Self::masks`].
    #[inline]
    pub fn mask(mut self, mask: &'a dyn Mask) -> Self {
        self.lent().mask = Some(mask);
        self
    }

    /// Allows only the tokens that all these masks allow, and [`Self::mask`] and [`Self::allow`] too.
    #[inline]
    pub fn masks(mut self, masks: &'a [&'a dyn Mask]) -> Self {
        self.lent().more_masks = masks;
        self
    }

    /// Lends the tokens' bytes. [`Chain::banned_phrases`] needs them. With them a reasoning budget
    /// waits for the end of a character, and a forced token that has none passes the masks by. A
    /// constrained sampler with a grammar lends its vocabulary by itself.
    #[inline]
    pub fn texts(mut self, texts: &'a dyn TokenTexts) -> Self {
        self.options.lent.texts = Some(texts);
        self
    }

    /// Lends the row that [`Chain::guidance`] needs.
    #[inline]
    pub fn second_row(mut self, row: &'a SecondRow<impl Logits>) -> Self {
        self.lent().second_row = Some(row);
        self
    }

    /// Verifies a token that a cheaper model proposed. The call returns that token if it stands,
    /// and otherwise its replacement.
    #[inline]
    pub fn draft(mut self, draft: &'a Draft<'a>) -> Self {
        self.lent().draft = Some(LentDraft::new(draft));
        self
    }

    #[inline]
    fn lent(&mut self) -> &mut Lent<'a> {
        self.options.prelude = Some(&PRELUDE);
        &mut self.options.lent
    }

    #[inline]
    fn banning(&mut self) -> &mut Lent<'a> {
        self.options.lent.check_bans = Some(bans::check);
        self.lent()
    }

    /// Gives every `dry` stage these breakers, beside the
    /// [sampler's own](crate::Sampler::set_breakers).
    #[inline]
    pub fn breakers(mut self, breakers: &'a [&'a [u32]]) -> Self {
        self.options.lent.breakers = breakers;
        self
    }

    /// Lends the stages that [`Chain::custom`] refers to.
    #[inline]
    pub fn stages(mut self, stages: &'a [&'a dyn CustomStage]) -> Self {
        self.lent().stages = stages;
        self
    }

    /// Lends the selector that [`Chain::custom_selector`] refers to.
    #[inline]
    pub fn selector(mut self, selector: &'a dyn CustomSelector) -> Self {
        self.lent().selector = Some(selector);
        self
    }

    /// Changes the chain's values as [`Chain::with`] does. Here and in the four shorthands below,
    /// the call is refused if the chain has no such stage.
    #[inline]
    pub fn with(mut self, changes: &'a Chain) -> Self {
        self.overrides().stages = Some(changes);
        self
    }

    /// Overrides the temperature, plain or dynamic.
    #[inline]
    pub fn temperature(mut self, t: f32) -> Self {
        self.overrides().temperature = Some(t);
        self
    }

    /// Overrides `top_k`.
    #[inline]
    pub fn top_k(mut self, k: u32) -> Self {
        self.overrides().top_k = Some(k);
        self
    }

    /// Overrides the `p` of `top_p`.
    #[inline]
    pub fn top_p(mut self, p: f32) -> Self {
        self.overrides().top_p = Some(p);
        self
    }

    /// Overrides the `p` of `min_p`.
    #[inline]
    pub fn min_p(mut self, p: f32) -> Self {
        self.overrides().min_p = Some(p);
        self
    }

    #[inline]
    fn overrides(&mut self) -> &mut Overrides<'a> {
        self.options.overrides.turn_on()
    }

    /// Draws from a closure that gives 64 random bits, and leaves the built-in generator alone.
    #[inline]
    pub fn generator(mut self, next: &'a mut dyn FnMut() -> u64) -> Self {
        self.options.randomness = Randomness::Closure(next);
        self
    }

    /// Draws from a generator of rand_core 0.10. For other versions, use [`Self::generator`].
    #[inline]
    pub fn rand_core_0_10(mut self, generator: &'a mut dyn rand_core::Rng) -> Self {
        self.options.randomness = Randomness::RandCore(generator);
        self
    }

    /// Uses `u`, from 0 to below 1, as the draw.
    ///
    /// It serves *every* draw of the step, so `xtc`'s coin and the selector's draw are no longer
    /// independent. With `xtc`, use a generator for anything but tests.
    #[inline]
    pub fn draw(mut self, u: impl Into<f64>) -> Self {
        self.options.randomness = Randomness::fixed(u.into());
        self
    }

    /// Shows `observer` each state of the machine and each stage's survivors.
    #[inline]
    pub fn observer(mut self, observer: &'a mut dyn Observer) -> Self {
        self.options.observer = Some(observer);
        self
    }

    /// Runs the scalar loops even where there are vector ones. The token is the same; this lets
    /// a test on a host run the loops that a chip runs.
    #[inline]
    pub fn without_simd(mut self) -> Self {
        self.options.use_simd = false;
        self
    }
}

#[cfg(feature = "grammar")]
impl Options<'_> {
    /// The same options for a shorter time, so that they can take a mask that lives on the stack.
    fn reborrow(&mut self) -> Options<'_> {
        Options {
            vocabulary: self.vocabulary,
            lent: self.lent,
            prelude: self.prelude,
            overrides: self.overrides,
            randomness: self.randomness.reborrow(),
            observer: self.observer.as_deref_mut().map(|observer| observer as _),
            use_simd: self.use_simd,
        }
    }
}

#[cfg(feature = "grammar")]
impl Request<'_, Tiles> {
    /// The request for one call of a pushed step, with a grammar's mask beside the caller's masks.
    pub(crate) fn lend_with<'s>(
        &'s mut self,
        grammar: &'s dyn Mask,
        texts: &'s dyn TokenTexts,
    ) -> Request<'s, Tiles> {
        Request { logits: self.logits, options: self.options.reborrow() }
            .grammar(grammar)
            .or_texts(texts)
    }
}

/// For a constrained step.
#[cfg(feature = "grammar")]
impl<'a, L> Request<'a, L> {
    fn grammar(mut self, mask: &'a dyn Mask) -> Self {
        self.lent().grammar = Some(mask);
        self
    }

    /// Lends the grammar's vocabulary, unless the caller has lent texts.
    fn or_texts(mut self, texts: &'a dyn TokenTexts) -> Self {
        self.options.lent.texts.get_or_insert(texts);
        self
    }

    /// Lends what `Constrained::lend_grammar` gives, without moving the request.
    #[doc(hidden)]
    #[inline]
    pub fn set_grammar(&mut self, mask: &'a dyn Mask, texts: &'a dyn TokenTexts) {
        self.options.prelude.get_or_insert(&crate::machine::MASKING);
        self.options.lent.grammar = Some(mask);
        self.options.lent.texts.get_or_insert(texts);
    }

    /// Calls `sample` with a grammar's lazy mask beside the caller's masks.
    pub(crate) fn with_grammar<R>(
        self,
        mask: &dyn Mask,
        texts: &dyn TokenTexts,
        sample: impl FnOnce(Request<'_, L>) -> R,
    ) -> R {
        let Self { logits, mut options } = self;
        sample(Request { logits, options: options.reborrow() }.grammar(mask).or_texts(texts))
    }

    /// Calls `sample` with a grammar's whole mask.
    pub(crate) fn with_bits<R>(
        self,
        words: &[u32],
        texts: &dyn TokenTexts,
        sample: impl FnOnce(Request<'_, L>) -> R,
    ) -> R {
        let Self { logits, mut options } = self;
        sample(Request { logits, options: options.reborrow() }.allow(words).or_texts(texts))
    }

    /// Whether [`Self::allow`] is still free, and this many words cover the row.
    pub(crate) fn takes_bit_mask(&self, words: usize) -> bool
    where
        L: Logits,
    {
        let row = self.options.vocabulary.or(self.logits.checked_len().ok()).unwrap_or(0);
        self.options.lent.allowed.is_none() && row.div_ceil(32) <= words
    }
}
