//! A story whose sampler a host has made, from settings that a board has no flash to read.

use picosampler::Observer;
use picosampler::grammar::{Constrained, ConstrainedError, Grammar, MatchError, Matcher};
use picosampler::vocabulary::Vocabulary;
use tiny_model::Model;

use crate::telling::{Sampler, Telling};
use crate::{CANDIDATES, Ending, Error, HISTORY, Inputs, Story, VOCABULARY_TABLE};

/// Where a story's grammar comes from.
#[derive(Debug)]
pub enum Rules<'m> {
    /// Its own words, if they give one, with memory as for [`Story::tell`].
    Own(&'m mut [u8]),
    /// A table, with its matcher's storage. The text is then complete within `-n` tokens.
    Compiled(Grammar<'m>, &'m mut [u16]),
}

impl Story<'_> {
    /// [`Self::tell_traced`], with this sampler in place of the one that the words would give.
    ///
    /// # Errors
    ///
    /// As [`Self::tell`], and before any text if `-n` is too small for a compiled grammar.
    pub fn tell_with<'m, E, const LISTS: usize>(
        &self,
        sampler: picosampler::Sampler<CANDIDATES, HISTORY, LISTS>,
        inputs: impl Inputs<LISTS>,
        rules: Rules<'m>,
        trace: &'m mut dyn Observer,
        sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Ending, Error<'static, E>> {
        let vocabulary = Vocabulary::from_trusted_bytes(VOCABULARY_TABLE)?;
        let (sampler, trace) =
            (Constrained::without_grammar(sampler), self.is_traced.then_some(trace));
        let mut telling = Telling { sampler, model: Model::new(), inputs, trace };
        let is_compiled = matches!(rules, Rules::Compiled(..));
        telling.sampler.set_matcher(match rules {
            Rules::Own(memory) => self.matcher(vocabulary, memory)?,
            Rules::Compiled(grammar, words) => {
                Some(Matcher::new(grammar, vocabulary, words).or(Err(Error::GrammarTooLarge))?)
            }
        });
        if let Some(saved) = self.saved_state {
            telling.restore(saved)?;
        }
        telling.begin(self, vocabulary)?;
        if is_compiled {
            self.set_limit(&mut telling.sampler)?;
        }
        telling.finish(self, vocabulary, sink)
    }

    /// A matcher's limit counts the end token. So do the chain's lengths, which may force it, but
    /// `-n` does not.
    fn set_limit<E, const LISTS: usize>(
        &self,
        sampler: &mut Sampler<'_, LISTS>,
    ) -> Result<(), Error<'static, E>> {
        let own = self.length.map(|length| length.saturating_add(1));
        let chains = sampler.sampler().tokens_left();
        let limit = own.into_iter().chain(chains).min();
        match sampler.matcher_mut().map_or(Ok(()), |matcher| matcher.set_limit(limit)) {
            Err(MatchError::LimitTooSmall { needed, .. }) => {
                Err(Error::TooShort(needed.map(|it| it - u32::from(chains.is_none()))))
            }
            outcome => Ok(outcome.map_err(ConstrainedError::Grammar)?),
        }
    }
}
