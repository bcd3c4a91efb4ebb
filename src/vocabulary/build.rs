//! Makes a table from tokens' bytes and names.

use core::fmt;

use super::{Vocabulary, v2};

/// One token, for [`Vocabulary::build_named`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Token<'t> {
    /// The bytes that it adds to a text.
    Text(&'t [u8]),
    /// The name of a token that adds nothing to a text, such as `<|im_start|>`.
    Special(&'t [u8]),
}

impl<'t> Token<'t> {
    pub(super) fn bytes(self) -> &'t [u8] {
        if let Self::Text(bytes) = self { bytes } else { &[] }
    }

    /// What a table holds of it.
    pub(super) fn stored(self) -> &'t [u8] {
        let (Self::Text(stored) | Self::Special(stored)) = self;
        stored
    }
}

/// Why a vocabulary table could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BuildError {
    /// There are no tokens, more than [`Vocabulary::MAX_TOKENS`], or over 4 GiB of them.
    BadSize,
    /// The token with this id is longer than [`Vocabulary::MAX_TOKEN_BYTES`].
    TokenTooLong(u32),
    /// This id is listed as an end token, but is outside the vocabulary.
    UnknownEndToken(u32),
    /// The storage is too small.
    #[non_exhaustive]
    StorageFull {
        /// The size of the table, in bytes.
        needed: usize,
    },
    /// A token had other bytes when it was asked for again.
    Inconsistent,
    /// From this byte on, the file is not as llama2.c's `tokenizer.bin` is.
    NotLlama2c(usize),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadSize => f.write_str("give 1 to 16777216 tokens, under 4 GiB in all"),
            Self::TokenTooLong(id) => write!(f, "token {id} is over 65535 bytes; shorten it"),
            Self::UnknownEndToken(id) => {
                write!(f, "end token {id} is outside the vocabulary; check its id")
            }
            Self::StorageFull { needed } => {
                write!(f, "raise the vocabulary's storage to {needed} bytes")
            }
            Self::Inconsistent => f.write_str("give the same bytes for a token every time"),
            Self::NotLlama2c(at) => write!(
                f,
                "no token of llama2.c's tokenizer.bin at byte {at}; give the whole file, \
                 whose first tokens are <unk>, <s> and </s>"
            ),
        }
    }
}

impl core::error::Error for BuildError {}

impl<'a> Vocabulary<'a> {
    /// The size of the table for `token_count` tokens that have `total_bytes` between them, the
    /// names of special tokens included.
    pub const fn table_size(token_count: u32, total_bytes: usize) -> usize {
        if token_count > Self::MAX_TOKENS {
            return usize::MAX;
        }
        v2::table_size(token_count as usize, total_bytes)
    }

    /// Makes a table at the start of `storage`, which needs [`table_size`](Self::table_size) bytes.
    ///
    /// `bytes_of` is called twice for each id below `token_count`. Give control tokens no bytes, so
    /// that a grammar never takes their names for text, or use [`build_named`](Self::build_named).
    ///
    /// # Errors
    /// If a limit is passed, an end token does not exist, or the storage is too small.
    pub fn build<'t>(
        token_count: u32,
        bytes_of: impl Fn(u32) -> &'t [u8],
        end_tokens: &[u32],
        storage: &'a mut [u8],
    ) -> Result<Self, BuildError> {
        Self::build_named(token_count, |id| Token::Text(bytes_of(id)), end_tokens, storage)
    }

    /// [`build`](Self::build), with names by which stops, grammars and biases find special tokens.
    ///
    /// # Errors
    /// As [`build`](Self::build).
    pub fn build_named<'t>(
        token_count: u32,
        token_of: impl Fn(u32) -> Token<'t>,
        end_tokens: &[u32],
        storage: &'a mut [u8],
    ) -> Result<Self, BuildError> {
        if token_count > Self::MAX_TOKENS {
            return Err(BuildError::BadSize);
        }
        let tokens: v2::Listing<'_> = &|add| (0..token_count).for_each(|id| add(token_of(id)));
        v2::write(tokens, end_tokens, storage)
    }
}
