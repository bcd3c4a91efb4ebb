//! What is known of the tokens behind a row of logits.

use picosampler::TokenTexts;
use picosampler::vocabulary::Vocabulary;

use super::gpt2::{self, Gpt2};

#[derive(Clone, Copy)]
pub enum Texts<'a> {
    All(Vocabulary<'a>),
    /// Those that matter most to the embedded rows.
    Few(&'a Gpt2),
    None,
}

impl<'a> Texts<'a> {
    pub fn bytes(self, token: u32) -> Option<&'a [u8]> {
        match self {
            Self::All(vocabulary) => vocabulary.bytes(token),
            Self::Few(gpt2) => gpt2.text(token).map(str::as_bytes),
            Self::None => None,
        }
    }

    /// The id, and its text or name if that is known.
    pub fn label(self, token: u32) -> String {
        let name = if let Self::All(vocabulary) = self { vocabulary.name(token) } else { None };
        match name.filter(|name| !name.is_empty()).or(self.bytes(token)) {
            Some(bytes) => format!("{token} {:?}", String::from_utf8_lossy(bytes)),
            None => token.to_string(),
        }
    }

    pub fn end_tokens(self) -> Vec<u32> {
        match self {
            Self::All(vocabulary) => vocabulary.end_tokens().collect(),
            Self::Few(_) => vec![gpt2::END_OF_TEXT],
            Self::None => Vec::new(),
        }
    }
}

impl TokenTexts for Texts<'_> {
    fn text(&self, token: u32) -> &[u8] {
        self.bytes(token).unwrap_or_default()
    }
}
