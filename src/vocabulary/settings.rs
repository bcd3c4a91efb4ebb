//! A sampler's lists, given as text.

use core::fmt;

use super::text::MAX_TEXT;
use super::{EncodeError, Vocabulary};
use crate::sampler::Memory;
use crate::{Error, Sampler};

/// Why a bias list with texts for keys was refused. The old list stays in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TextBiasError {
    /// The key of the entry at this index could not be turned into tokens.
    Key(usize, EncodeError),
    /// The sampler refused the list.
    Sampler(Error),
}

impl fmt::Display for TextBiasError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(index, error) => write!(f, "bias key {index}: {error}"),
            Self::Sampler(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for TextBiasError {}

/// Lists given as text. These need the `grammar` feature.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// [`Self::set_breakers`], with every [sequence](Vocabulary::dry_breakers) that stands for one
    /// of these texts. A common character is in hundreds of tokens, so `LISTS` must be large.
    ///
    /// # Errors
    /// If the lists do not fit in `LISTS` words; the message says how many they need.
    pub fn set_text_breakers(
        &mut self,
        vocabulary: Vocabulary<'_>,
        texts: impl IntoIterator<Item: AsRef<str>> + Clone,
    ) -> Result<(), Error> {
        self.set_nth_breakers_from(0, |add| {
            for text in texts.clone() {
                vocabulary.dry_breakers(text.as_ref(), &mut *add);
            }
        })
    }

    /// [`Self::set_bias`] with one list of both kinds of entry. A value of `by_text` goes to every
    /// token that [spells](Vocabulary::encode) its text, as in llama.cpp. A special token's name
    /// stands for that token.
    ///
    /// # Errors
    /// If a text is too long or cannot be spelled, and as [`Self::set_bias`].
    pub fn set_text_bias(
        &mut self,
        vocabulary: Vocabulary<'_>,
        by_token: &[(u32, f32)],
        by_text: &[(impl AsRef<str>, f32)],
    ) -> Result<(), TextBiasError> {
        let list = |add: &mut dyn FnMut((u32, f32))| {
            let mut buffer = [0; MAX_TEXT];
            by_token.iter().copied().for_each(&mut *add);
            for (index, (text, value)) in by_text.iter().enumerate() {
                let tokens = vocabulary.encode(text.as_ref(), &mut buffer);
                let tokens = tokens.map_err(|error| TextBiasError::Key(index, error))?;
                tokens.iter().for_each(|&token| add((token, *value)));
            }
            Ok(())
        };
        list(&mut |_| ())?;
        self.set_nth_bias_from(0, |add| _ = list(add)).map_err(TextBiasError::Sampler)
    }
}
