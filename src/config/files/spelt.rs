//! The lists that settings give as text, and that take a vocabulary to spell.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::token_set::TokenSet;
use super::{Config, ConfigError};
use crate::sampler::Memory;
use crate::vocabulary::Vocabulary;
use crate::{Error, List, Sampler};

impl Config {
    /// [`Self::set_lists`], and also what takes a vocabulary: biases by text, DRY's breakers, the
    /// reasoning budget's tags, and the vocabulary's end tokens unless a layer has `eos_token_id`.
    ///
    /// # Errors
    ///
    /// If a text cannot be spelled, or the lists do not fit in `LISTS` words.
    pub fn set_text_lists<
        const CANDIDATES: usize,
        const HISTORY: usize,
        const LISTS: usize,
        M: Memory,
    >(
        &self,
        sampler: &mut Sampler<CANDIDATES, HISTORY, LISTS, M>,
        vocabulary: Vocabulary<'_>,
    ) -> Result<(), ConfigError> {
        let refuse = |error: Error| ConfigError::new(error.to_string());
        self.set_lists_but_bias(sampler).map_err(refuse)?;
        let biased = sampler.set_text_bias(vocabulary, &self.bias(), &self.text_bias);
        biased
            .map_err(|error| ConfigError::of("logit_bias", format_args!("is refused: {error}")))?;
        if self.uses(List::Breakers) {
            sampler.set_text_breakers(vocabulary, &self.breakers).map_err(refuse)?;
        }
        if self.uses(List::EndTokens) && !self.replaces_end_tokens {
            let (mut ends, known) = (self.end_tokens.clone(), TokenSet::new(&self.end_tokens));
            ends.extend(vocabulary.end_tokens().filter(|&token| !known.contains(token)));
            sampler.set_tokens(List::EndTokens, &ends).map_err(refuse)?;
        }
        if self.uses(List::ReasoningEnds) {
            let ends = self.spelt(List::ReasoningEnds, vocabulary)?;
            let ends = Vec::from_iter(ends.iter().map(Vec::as_slice));
            sampler.set_sequences(List::ReasoningEnds, &ends).map_err(refuse)?;
            for list in [List::ReasoningStart, List::ReasoningMessage] {
                sampler
                    .set_tokens(list, &self.spelt(list, vocabulary)?.concat())
                    .map_err(refuse)?;
            }
        }
        Ok(())
    }

    fn spelt(&self, list: List, vocabulary: Vocabulary<'_>) -> Result<Vec<Vec<u32>>, ConfigError> {
        let key = self.given_key(list).unwrap_or_default();
        let spell = |text: &alloc::string::String| {
            let mut buffer = alloc::vec![0; text.len()];
            let tokens = vocabulary.encode(text, &mut buffer).map(Vec::from);
            tokens.map_err(|error| ConfigError::of(key, format!("cannot be spelled: {error}")))
        };
        self.texts(list).iter().map(spell).collect()
    }
}
