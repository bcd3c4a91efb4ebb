//! The loop that samples a token and feeds it back.

use picosampler::{Request, Sampler, Scaled, Stage, Stream};
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode, token_bytes};

use crate::breakers::{self, Breakers};
use crate::{Error, HISTORY, Story};

/// How many logits exist at a time.
const TILE: usize = 32;

impl Story<'_> {
    /// Writes the text to `sink`, a token at a time. Nothing that `sampler` or `model` held before
    /// matters, nor do the sampler's capacities; it needs no `LISTS`.
    ///
    /// # Errors
    ///
    /// If the sampler or the sink refuses, or DRY's breakers match too many tokens.
    pub fn tell<const CANDIDATES: usize, const LISTS: usize, E>(
        &self,
        sampler: &mut Sampler<CANDIDATES, HISTORY, LISTS>,
        model: &mut Model,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), Error<'static, E>> {
        let mut telling = self.telling(sampler, model);
        while let Some(bytes) = telling.next_bytes()? {
            sink(bytes).map_err(Error::Sink)?;
        }
        Ok(())
    }

    /// [`Self::tell`] for a caller that pulls each token, as one with an `async` sink must.
    pub fn telling<'a, const CANDIDATES: usize, const LISTS: usize>(
        &'a self,
        sampler: &'a mut Sampler<CANDIDATES, HISTORY, LISTS>,
        model: &'a mut Model,
    ) -> Telling<'a, CANDIDATES, LISTS> {
        let (breakers, left) = (Breakers::new(), self.length);
        Telling { story: self, sampler, model, breakers, left, has_begun: false }
    }
}

/// A story that is being told.
pub struct Telling<'a, const CANDIDATES: usize, const LISTS: usize> {
    story: &'a Story<'a>,
    sampler: &'a mut Sampler<CANDIDATES, HISTORY, LISTS>,
    model: &'a mut Model,
    breakers: Breakers,
    left: Option<u32>,
    has_begun: bool,
}

impl<const CANDIDATES: usize, const LISTS: usize> Telling<'_, CANDIDATES, LISTS> {
    /// The next token's bytes, or `None` at the end. The first call also reads the prompt.
    ///
    /// # Errors
    ///
    /// As [`Story::tell`], but never [`Error::Sink`].
    pub fn next_bytes<E>(&mut self) -> Result<Option<&'static [u8]>, Error<'static, E>> {
        if !self.has_begun {
            self.begin()?;
            self.has_begun = true;
        }
        if self.left == Some(0) {
            return Ok(None);
        }
        let token = self.sample()?;
        if token == END {
            self.left = Some(0);
            return Ok(None);
        }
        self.accept(token)?;
        self.left = self.left.map(|left| left - 1);
        Ok(Some(token_bytes(token)))
    }

    // Not inlined, so that the chain's copies have left the stack before sampling starts.
    #[inline(never)]
    fn begin<E>(&mut self) -> Result<(), Error<'static, E>> {
        let settings = &self.story.settings;
        self.sampler.configure(settings.chain())?;
        self.sampler.set_bias(&[])?;
        self.sampler.set_breakers(&[])?;
        self.sampler.reseed(self.story.seed());
        self.sampler.reset();
        self.model.reset();

        self.breakers.clear();
        let has_dry = self.sampler.chain().stages().any(|stage| matches!(stage, Stage::Dry { .. }));
        if has_dry && !breakers::find(settings.breakers(), &mut self.breakers) {
            return Err(Error::TooManyBreakers);
        }
        Ok(encode(self.story.prompt().as_bytes()).try_for_each(|token| self.accept(token))?)
    }

    #[inline(never)]
    fn sample(&mut self) -> Result<u32, picosampler::Error> {
        let (settings, mut tile) = (&self.story.settings, [0; TILE]);
        let output_layer = |first, tile: &mut [i32]| self.model.logits(first, tile);
        let logits = Stream::new(VOCABULARY, Scaled::new(LOGIT_SCALE), &mut tile, output_layer);
        let bans: &[u32] = if settings.ignore_eos() { &[END] } else { &[] };
        let request = Request::new(logits).ban(bans).bias(settings.bias()).breakers(&self.breakers);
        self.sampler.sample_with(request)
    }

    fn accept(&mut self, token: u32) -> Result<(), picosampler::Error> {
        self.model.push(token);
        self.sampler.accept(token)
    }
}
