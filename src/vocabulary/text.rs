//! From text to tokens, for settings that people give as text.

use core::fmt;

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
    /// The lowest id whose bytes are exactly `bytes` or, if there is none, the special token with
    /// that name.
    pub fn find(&self, bytes: impl AsRef<[u8]>) -> Option<u32> {
        let bytes = bytes.as_ref();
        self.find_by_bytes(bytes).or_else(|| self.find_by_name(bytes))
    }

    fn find_by_bytes(&self, bytes: &[u8]) -> Option<u32> {
        // Special tokens are sorted by their names, not by the bytes that they lack.
        let first = match bytes {
            [] => self.ids(group::CONTROL).min(),
            _ => self.spellings(bytes).next(),
        };
        self.end_tokens().filter(|&id| self.bytes(id) == Some(bytes)).chain(first).min()
    }

    /// Spells a short text as tokens. As a bias key, a text stands for each of these.
    ///
    /// A text that is one token gives that token, and a special token's name gives that token
    /// wherever it stands. Otherwise neighbours are merged, lowest resulting id first, which is
    /// what BPE does when ids follow the order of the merges. The table holds no pre-tokenizer, so
    /// the model's own tokenizer may split a text otherwise, and no leading space is added. A
    /// `buffer` with an entry for each byte of the text is always enough.
    ///
    /// # Errors
    /// If the text is over 256 bytes or cannot be spelled, or the buffer is too small.
    pub fn encode<'b>(
        &self,
        text: impl AsRef<[u8]>,
        buffer: &'b mut [u32],
    ) -> Result<&'b [u32], EncodeError> {
        self.spell_with_names(text.as_ref(), buffer)
    }

    fn spell_with_names<'b>(
        &self,
        text: &[u8],
        buffer: &'b mut [u32],
    ) -> Result<&'b [u32], EncodeError> {
        if text.len() > MAX_TEXT {
            return Err(EncodeError::TooLong);
        }
        let full = EncodeError::StorageFull { needed: text.len() };
        let (mut at, mut count) = (0, 0);
        while let Some(rest @ [_, ..]) = text.get(at..) {
            let name = self.first_name(rest).filter(|_| self.usual_spelling(rest).is_none());
            let plain = name.and_then(|name| rest.get(..name.start)).unwrap_or(rest);
            count += match self.spell(plain, buffer.get_mut(count..).unwrap_or_default()) {
                Ok(tokens) => tokens.len(),
                Err(EncodeError::NoToken(offset)) => return Err(EncodeError::NoToken(at + offset)),
                Err(_) => return Err(full),
            };
            let Some(name) = name else { break };
            *buffer.get_mut(count).ok_or(full)? = name.token;
            (at, count) = (at + name.end, count + 1);
        }
        Ok(buffer.get(..count).unwrap_or_default())
    }

    pub(crate) fn spell<'b>(
        &self,
        text: &[u8],
        buffer: &'b mut [u32],
    ) -> Result<&'b [u32], EncodeError> {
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
    /// The text is cut to 40 bytes. An empty text gives nothing. A special token's whole name
    /// stands for that token too.
    pub fn dry_breakers(&self, text: &str, mut breaker: impl FnMut(&[u32])) {
        self.find_breakers(text.as_bytes(), &mut breaker);
        if let Some(token) = self.find_by_name(text.as_bytes()) {
            breaker(&[token]);
        }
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

    /// The longest token that `text` starts with, and its length.
    pub(crate) fn longest_prefix(&self, text: &[u8]) -> Option<(u32, usize)> {
        let mut lengths = (1..text.len() + 1).rev();
        lengths.find_map(|length| Some((self.usual_spelling(text.get(..length)?)?, length)))
    }

    /// If some token in the group of `bytes` begins with them, whether one is exactly them.
    pub(crate) fn begins(&self, bytes: &[u8]) -> Option<bool> {
        let first = self.walk_from(group::classify(bytes, false).0, bytes).next()?;
        first.bytes.strip_prefix(bytes).map(<[u8]>::is_empty)
    }

    /// SentencePiece lists its byte fallbacks first, and uses them only where it has no other.
    fn usual_spelling(&self, bytes: &[u8]) -> Option<u32> {
        self.spellings(bytes).last()
    }

    /// The ids with these bytes in ascending order, end tokens excepted.
    fn spellings<'b>(&self, bytes: &'b [u8]) -> impl Iterator<Item = u32> + use<'a, 'b> {
        let walk = self.walk_from(group::classify(bytes, false).0, bytes);
        walk.take_while(move |entry| entry.bytes == bytes).map(|entry| entry.id)
    }
}
