//! The loop that samples a token and feeds it back.

use picosampler::grammar::{Constrained, ConstrainedError, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{
    Chain, ErrorKind, List, Logits, Observer, Request, Scaled, Stage, Stream, const_sampler,
};
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY};

use crate::command::GrammarSource;
use crate::output::Output;
use crate::{CANDIDATES, Error, HISTORY, Story, VOCABULARY_TABLE, grammar, state, tokens};

/// How many logits exist at a time.
const TILE: usize = 32;
/// Room for every bias that the flags can give, and for 47 breakers beside them.
const BOARD_LISTS: usize = 128;

/// A story's sampler, with its grammar.
pub type Sampler<'m, const LISTS: usize> =
    Constrained<'m, &'m mut [u16], [u32; 0], CANDIDATES, HISTORY, LISTS>;

type Matching<'m, E> = Result<Option<Matcher<'m, &'m mut [u16]>>, Error<'static, E>>;

/// How a story ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// As the words asked.
    Clean,
    /// At `-n` tokens or a stop, before the text matched the whole grammar.
    MidGrammar,
}

/// What some stages need beside the logits. A board has no flash for any of it, and gives `()`.
pub trait Inputs<const LISTS: usize> {
    /// Is called once the prompt is accepted.
    fn begin(&mut self, _sampler: &mut Sampler<'_, LISTS>) {}

    /// Is told each token that is written.
    fn push(&mut self, _token: u32) {}

    /// Samples from the logits, without the tokens in `bans`.
    ///
    /// # Errors
    ///
    /// If the sampler refuses.
    fn sample(
        &self,
        sampler: &mut Sampler<'_, LISTS>,
        logits: impl Logits,
        bans: &[u32],
        trace: Option<&mut dyn Observer>,
    ) -> Result<u32, ConstrainedError> {
        sampler.sample_with(request(logits, bans, trace))
    }
}

/// What every step of a story asks. [`Inputs::sample`] makes it, since a request that was handed
/// in could not be lent anything that lasts only for that call.
#[inline]
pub fn request<'a, L: Logits>(
    logits: L,
    bans: &'a [u32],
    trace: Option<&'a mut (dyn Observer + '_)>,
) -> Request<'a, L> {
    let request = Request::new(logits).ban(bans);
    match trace {
        Some(trace) => request.observer(trace),
        None => request,
    }
}

impl Inputs<BOARD_LISTS> for () {}

pub struct Telling<'m, const LISTS: usize, I> {
    pub sampler: Sampler<'m, LISTS>,
    pub model: Model,
    pub inputs: I,
    pub trace: Option<&'m mut dyn Observer>,
}

impl Story<'_> {
    /// Writes the text to `sink`, which is called for every token, if only with no bytes.
    /// `memory` is for the grammar. Its size decides whether that fits, and never a token.
    ///
    /// # Errors
    ///
    /// If the grammar, the saved state or DRY's breakers cannot be used, or the sampler or the sink refuses.
    pub fn tell<E>(
        &self,
        memory: &mut [u8],
        sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Ending, Error<'static, E>> {
        self.tell_traced(memory, None, sink)
    }

    /// [`Self::tell`], showing `trace` every step if `--trace` was given.
    ///
    /// # Errors
    ///
    /// As [`Self::tell`].
    pub fn tell_traced<'m, E>(
        &self,
        memory: &'m mut [u8],
        trace: Option<&'m mut dyn Observer>,
        sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Ending, Error<'static, E>> {
        // A constant is copied straight from flash, with no second copy on the stack.
        let mut telling = const {
            let sampler = Sampler::without_grammar(const_sampler!(Chain::new().greedy(), 0));
            Telling { sampler, model: Model::new(), inputs: (), trace: None }
        };
        telling.trace = trace.filter(|_| self.is_traced);
        let vocabulary = Vocabulary::from_trusted_bytes(VOCABULARY_TABLE)?;
        telling.sampler.set_matcher(self.matcher(vocabulary, memory)?);
        match self.saved_state {
            Some(saved) => telling.restore(saved)?,
            None => telling.configure(self, vocabulary)?,
        }
        telling.begin(self, vocabulary)?;
        telling.finish(self, vocabulary, sink)
    }

    pub(crate) fn matcher<'m, E>(
        &self,
        vocabulary: Vocabulary<'static>,
        memory: &'m mut [u8],
    ) -> Matching<'m, E> {
        match self.grammar {
            Some(GrammarSource::Text(text)) => grammar::matcher(text, vocabulary, memory).map(Some),
            Some(GrammarSource::File(_)) => Err(Error::NoFiles),
            None => Ok(None),
        }
    }
}

// The steps are not inlined, so that each one's working memory leaves the stack before the next.
impl<const LISTS: usize, I: Inputs<LISTS>> Telling<'_, LISTS, I> {
    pub fn restore<E>(&mut self, saved: &str) -> Result<(), Error<'static, E>> {
        state::restore(&mut self.sampler, saved)?;
        // The state is the sampler's alone, so the model gets what the sampler remembers.
        self.sampler.sampler().history().iter().for_each(|&token| self.model.push(token));
        Ok(())
    }

    /// Reads the prompt.
    pub fn begin<E>(
        &mut self,
        story: &Story,
        vocabulary: Vocabulary,
    ) -> Result<(), Error<'static, E>> {
        tokens::encode(vocabulary, story.prompt().as_bytes())
            .try_for_each(|token| self.accept(token, false))?;
        self.end_prompt(story)?;
        self.inputs.begin(&mut self.sampler);
        Ok(())
    }

    /// Writes the text, and then the state if that is wanted.
    pub fn finish<E>(
        &mut self,
        story: &Story,
        vocabulary: Vocabulary,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Ending, Error<'static, E>> {
        let ending = self.write(story, vocabulary, Output::new(&story.stops, &mut sink))?;
        if story.saves_state {
            state::save(&self.sampler, sink)?;
        }
        Ok(ending)
    }

    #[inline(never)]
    fn configure<E>(
        &mut self,
        story: &Story,
        vocabulary: Vocabulary,
    ) -> Result<(), Error<'static, E>> {
        let (sampler, settings) = (self.sampler.sampler_mut(), &story.settings);
        sampler.configure(settings.chain())?;
        sampler.reseed(story.seed());
        sampler.set_bias(settings.bias())?;
        if sampler.chain().stages().any(|stage| matches!(stage, Stage::Dry { .. })) {
            let fit = sampler.set_text_breakers(vocabulary, settings.breakers());
            fit.or(Err(Error::TooManyBreakers))?;
        }
        Ok(())
    }

    /// Tells the stages that go by length what they need. A saved state knows it already, and one
    /// without such stages stays readable by the first release.
    #[inline(never)]
    fn end_prompt(&mut self, story: &Story) -> Result<(), picosampler::Error> {
        use Stage::{LengthRamp, MaxLength, MaxNewTokens, MinLength, MinNewTokens};
        let sampler = self.sampler.sampler_mut();
        let goes_by_length = sampler.chain().stages().any(|stage| {
            matches!(
                stage,
                MinLength { .. }
                    | MinNewTokens { .. }
                    | LengthRamp { .. }
                    | MaxLength { .. }
                    | MaxNewTokens { .. }
            )
        });
        if goes_by_length && story.saved_state.is_none() {
            sampler.set_tokens(List::EndTokens, &[END])?;
            sampler.end_prompt();
        }
        Ok(())
    }

    fn early_ending(&self) -> Ending {
        if self.sampler.is_complete() { Ending::Clean } else { Ending::MidGrammar }
    }

    #[inline(never)]
    fn write<E>(
        &mut self,
        story: &Story,
        vocabulary: Vocabulary,
        mut output: Output<impl FnMut(&[u8]) -> Result<(), E>>,
    ) -> Result<Ending, Error<'static, E>> {
        let mut left = story.length;
        let ending = loop {
            if left == Some(0) || self.sampler.sampler().tokens_left() == Some(0) {
                break Ok(self.early_ending());
            }
            left = left.map(|left| left - 1);
            let token = match self.next_token(story) {
                Ok(END) => break Ok(Ending::Clean),
                Ok(token) => token,
                Err(error) => break Err(error.into()),
            };
            if output
                .push(token, vocabulary.bytes(token).unwrap_or_default())
                .map_err(Error::Sink)?
            {
                break Ok(self.early_ending());
            }
        };
        output.flush().map_err(Error::Sink)?;
        ending
    }

    /// Samples a token, and accepts it unless it is [`END`].
    fn next_token(&mut self, story: &Story) -> Result<u32, ConstrainedError> {
        match self.sample(story) {
            Ok(END) => Ok(END),
            Ok(token) => {
                self.inputs.push(token);
                self.accept(token, true).map(|()| token)
            }
            // `--ignore-eos` cannot lengthen a text that its grammar has ended.
            Err(ConstrainedError::Sampler(error))
                if error.kind() == ErrorKind::NoCandidates
                    && self.sampler.matcher().is_some_and(|matcher| matcher.is_complete()) =>
            {
                Ok(END)
            }
            Err(error) => Err(error),
        }
    }

    #[inline(never)]
    fn sample(&mut self, story: &Story) -> Result<u32, ConstrainedError> {
        let mut tile = [0; TILE];
        let output_layer = |first, tile: &mut [i32]| self.model.logits(first, tile);
        let logits = Stream::new(VOCABULARY, Scaled::new(LOGIT_SCALE), &mut tile, output_layer);
        let bans: &[u32] = if story.settings.ignore_eos() { &[END] } else { &[] };
        let trace = self.trace.as_deref_mut().map(|trace| trace as _);
        self.inputs.sample(&mut self.sampler, logits, bans, trace)
    }

    #[inline(never)]
    fn accept(&mut self, token: u32, is_generated: bool) -> Result<(), ConstrainedError> {
        self.model.push(token);
        self.sampler.accept(token, is_generated)
    }
}
