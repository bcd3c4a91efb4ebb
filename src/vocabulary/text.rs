//! From text to tokens, for settings that people give as text.

use core::fmt;

use super::layout::shared_prefix;
use super::{Vocabulary, group};

/// Merging is quadratic in the length, and meant for words and phrases.
pub(super) const MAX_TEXT: usize = 256;
/// llama.cpp cuts a breaker to this many bytes.
const BREAKER_BYTES: usize = 40;
/// llama.cpp keeps this many tokens after a breaker's first.
const BREAKER_TAIL: usize = 20;

/// Why text could not be turned into tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EncodeError {
    /// The text is over 256 bytes.
    TooLong,
    /// The vocabulary cannot spell the character at this byte offset.
    NoToken(usize),
    /// The buffer is too small.
    #[non_exhaustive]
    StorageFull {
        /// A number of entries that is enough.
        needed: usize,
    },
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "the text is over {MAX_TEXT} bytes; split it"),
            Self::NoToken(at) => write!(f, "no token spells byte {at} of the text; remove it"),
            Self::StorageFull { needed } => write!(f, "raise the token buffer to {needed} entries"),
        }
    }
}

impl core::error::Error for EncodeError {}

impl<'a> Vocabulary<'a> {
    /// The lowest id whose bytes are exactly `bytes`.
    pub fn find(&self, bytes: impl AsRef<[u8]>) -> Option<u32> {
        let bytes = bytes.as_ref();
        let ends = self.end_tokens().filter(|&id| self.bytes(id) == Some(bytes));
        self.spellings(bytes).chain(ends).min()
    }

    /// Spells a short text as tokens. As a bias key, a text stands for each of these.
    ///
    /// A text that is one token gives that token. Otherwise neighbours are merged, lowest resulting
    /// id first, which is what BPE does when ids follow the order of the merges. The table holds no
    /// pre-tokenizer, so the model's own tokenizer may split a text otherwise, and no leading space
    /// is added. A `buffer` with an entry for each byte of the text is always enough.
    ///
    /// # Errors
    /// If the text is over 256 bytes or cannot be spelled, or the buffer is too small.
    pub fn encode<'b>(
        &self,
        text: impl AsRef<[u8]>,
        buffer: &'b mut [u32],
    ) -> Result<&'b [u32], EncodeError> {
        self.spell(text.as_ref(), buffer)
    }

    fn spell<'b>(&self, text: &[u8], buffer: &'b mut [u32]) -> Result<&'b [u32], EncodeError> {
        if text.len() > MAX_TEXT {
            return Err(EncodeError::TooLong);
        }
        let (mut at, mut count) = (0, 0);
        while let Some(rest @ [lead, ..]) = text.get(at..) {
            let character = lead.leading_ones().max(1) as usize;
            let longest = if at == 0 { rest.len() } else { character };
            let (id, length) = [longest, character, 1]
                .into_iter()
                .find_map(|length| Some((self.usual_spelling(rest.get(..length)?)?, length)))
                .ok_or(EncodeError::NoToken(at))?;
            *buffer.get_mut(count).ok_or(EncodeError::StorageFull { needed: text.len() })? = id;
            (at, count) = (at + length, count + 1);
        }
        let mut tokens = buffer.get_mut(..count).unwrap_or_default();
        while let Some((merged, left)) = self.best_merge(text, tokens) {
            // Shift what follows the pair down by one, and put the merged token in its place.
            let mut carried = 0;
            for token in tokens.iter_mut().skip(left + 1).rev() {
                carried = core::mem::replace(token, carried);
            }
            if let Some(token) = tokens.get_mut(left) {
                *token = merged;
            }
            tokens = tokens.split_last_mut().map(|(_, rest)| rest).unwrap_or_default();
        }
        Ok(tokens)
    }

    /// Calls `breaker` with each token sequence that stands for `text` as a DRY breaker.
    ///
    /// As in llama.cpp, a token that contains the text is a breaker alone, and one that ends with
    /// the start of it is followed by the [encoding](Self::encode) of the rest, up to 20 tokens.
    /// The text is cut to 40 bytes. An empty text gives nothing.
    pub fn dry_breakers(&self, text: &str, mut breaker: impl FnMut(&[u32])) {
        self.find_breakers(text.as_bytes(), &mut breaker);
    }

    fn find_breakers(&self, text: &[u8], breaker: &mut dyn FnMut(&[u32])) {
        let text = text.get(..BREAKER_BYTES).unwrap_or(text);
        let contains_text = |bytes: &[u8]| {
            (0..bytes.len()).any(|at| bytes.get(at..).is_some_and(|rest| rest.starts_with(text)))
        };
        let mut sequence = [0; 1 + BREAKER_BYTES];
        for split in (1..=text.len()).rev() {
            let (start, rest) = text.split_at_checked(split).unwrap_or_default();
            let [_, tail @ ..] = &mut sequence;
            let Ok(tail) = self.spell(rest, tail) else {
                continue;
            };
            let last = tail.len().min(BREAKER_TAIL);
            for id in 0..self.count {
                let bytes = self.bytes(id).unwrap_or_default();
                let begins_breaker = match rest {
                    [] => contains_text(bytes),
                    _ => bytes.ends_with(start) && !contains_text(bytes),
                };
                if begins_breaker {
                    sequence[0] = id;
                    breaker(sequence.get(..=last).unwrap_or_default());
                }
            }
        }
    }

    /// The lowest id that two neighbours merge into, and the place of the left one.
    fn best_merge(&self, text: &[u8], tokens: &[u32]) -> Option<(u32, usize)> {
        let length = |id| self.bytes(id).map_or(0, <[u8]>::len);
        let mut at = 0;
        let pairs = tokens.iter().zip(tokens.iter().skip(1)).enumerate();
        let merges = pairs.filter_map(|(place, (&left, &right))| {
            let start = at;
            at += length(left);
            Some((self.usual_spelling(text.get(start..at + length(right))?)?, place))
        });
        merges.min()
    }

    /// SentencePiece lists its byte fallbacks first, and uses them only where it has no other.
    fn usual_spelling(&self, bytes: &[u8]) -> Option<u32> {
        self.spellings(bytes).last()
    }

    /// The ids with these bytes in ascending order, end tokens excepted.
    fn spellings<'b>(&self, bytes: &'b [u8]) -> impl Iterator<Item = u32> + use<'a, 'b> {
        let mut span = self.span(group::classify(bytes, false).0);
        while let Some(record) = self.record(span.start).filter(|_| !span.is_empty()) {
            if record.bytes >= bytes {
                break;
            }
            let branches_off = shared_prefix(record.bytes, bytes) <= record.shared;
            span.start = if branches_off { record.skip } else { record.next };
        }
        self.records(span).take_while(move |record| record.bytes == bytes).map(|record| record.id)
    }
}
