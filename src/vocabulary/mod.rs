//! The bytes of a model's tokens, as a table that is used in place.
//!
//! The `vocabulary` command makes a table from a Hugging Face `tokenizer.json` or llama2.c's
//! `tokenizer.bin`. [`Vocabulary::build`] makes one anywhere, without an allocator.
//!
//! ```
//! use picosampler::vocabulary::Vocabulary;
//!
//! let tokens = ["", "yes", "no"];
//! let mut storage = [0; Vocabulary::table_size(3, 5)];
//! let built = Vocabulary::build(3, |id| tokens[id as usize].as_bytes(), &[0], &mut storage)?;
//!
//! // Typically `include_bytes!`.
//! let vocabulary = Vocabulary::from_bytes(built.as_bytes())?;
//! assert_eq!(vocabulary.bytes(1), Some(&b"yes"[..]));
//! assert!(vocabulary.is_end(0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
pub(crate) mod group;
mod llama2c;
mod names;
mod planes;
mod settings;
mod text;
mod v1;
mod v2;
mod walk;

use core::fmt;

pub use crate::table::TableError;
pub use build::{BuildError, Token};
pub use settings::TextBiasError;
pub use text::EncodeError;
pub(crate) use walk::MAX_SHARED;

use crate::table::{Format, VERSION_AT, read_u32};

/// A vocabulary table: each token's bytes or name, and which tokens end a sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vocabulary<'a> {
    table: &'a [u8],
    count: u32,
}

/// A table, as the reader of its version sees it.
enum Version<'a> {
    One(v1::Table<'a>),
    Two(v2::Table<'a>),
}

/// The format that `bytes` must have, and where that keeps the count of tokens.
fn format_of(bytes: &[u8]) -> (Format, usize) {
    if is_version_1(bytes) { (v1::FORMAT, v1::COUNT_AT) } else { (v2::FORMAT, v2::COUNT_AT) }
}

#[inline]
fn is_version_1(bytes: &[u8]) -> bool {
    bytes.get(VERSION_AT) == Some(&1)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl<'a> Vocabulary<'a> {
    /// The most tokens in a vocabulary.
    pub const MAX_TOKENS: u32 = 1 << 24;
    /// The most bytes in one token.
    pub const MAX_TOKEN_BYTES: usize = u16::MAX as usize;

    /// Checks a table and borrows it. It may have any alignment, and padding after it.
    ///
    /// # Errors
    /// If the bytes are not a whole, undamaged vocabulary table of a known version.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, TableError> {
        let vocabulary = Self::from_trusted_bytes(format_of(bytes).0.open(bytes)?)?;
        let checked = match vocabulary.version() {
            Version::One(table) => table.validate(),
            Version::Two(table) => table.validate(),
        };
        checked.map(|()| vocabulary).ok_or(TableError::Damaged)
    }

    /// [`from_bytes`](Self::from_bytes) for a table that is known to be sound, such as one that is
    /// part of the firmware. It reads only the header, so it takes no time at any size.
    ///
    /// Damage further in goes unseen. It can give wrong tokens, and text that a grammar forbids,
    /// but no panic and no endless loop.
    ///
    /// # Errors
    /// If the bytes are cut short, or are not a vocabulary table of a known version.
    pub fn from_trusted_bytes(bytes: &'a [u8]) -> Result<Self, TableError> {
        let (format, count_at) = format_of(bytes);
        let table = format.open_trusted(bytes)?;
        let vocabulary = Self { table, count: read_u32(table, count_at) };
        let least_size = || match vocabulary.version() {
            Version::One(table) => table.least_size(),
            Version::Two(table) => table.least_size(),
        };
        let fits =
            (1..=Self::MAX_TOKENS).contains(&vocabulary.count) && least_size() <= table.len();
        if fits { Ok(vocabulary) } else { Err(TableError::Damaged) }
    }

    /// The table, to be stored and later given to [`from_bytes`](Self::from_bytes).
    pub fn as_bytes(&self) -> &'a [u8] {
        self.table
    }

    /// How many tokens there are. Their ids are `0..token_count()`.
    pub fn token_count(&self) -> u32 {
        self.count
    }

    /// How many words a mask of this vocabulary takes, at a bit for each token.
    pub fn mask_words(&self) -> usize {
        self.count.div_ceil(32) as usize
    }

    /// A token's bytes, which are empty for a special token; `None` if there is no such token.
    pub fn bytes(&self, token: u32) -> Option<&'a [u8]> {
        self.token(token).map(Token::bytes)
    }

    /// A special token's name; `None` for any other token, and if the table was given no name.
    pub fn name(&self, token: u32) -> Option<&'a [u8]> {
        if let Token::Special(name) = self.token(token)? { Some(name) } else { None }
    }

    /// Whether a token ends a sequence.
    pub fn is_end(&self, token: u32) -> bool {
        self.is_in(token, group::END)
    }

    /// The tokens that end a sequence.
    pub fn end_tokens(&self) -> impl Iterator<Item = u32> + Clone + use<'a> {
        self.ids(group::END)
    }

    /// Whether a grammar's token item can match a token of this vocabulary.
    pub(crate) fn can_be_item(&self, token: u32) -> bool {
        !self.is_end(token) && !self.is_in(token, group::BARRED)
    }

    pub(crate) fn is_in(&self, token: u32, group: usize) -> bool {
        match self.version() {
            Version::One(table) => table.is_in(token as usize, group),
            Version::Two(table) => table.is_in(token as usize, group),
        }
    }

    fn token(&self, token: u32) -> Option<Token<'a>> {
        match self.version() {
            Version::One(table) => table.text(token as usize).map(Token::Text),
            Version::Two(table) => table.token(token as usize),
        }
    }

    #[inline]
    fn version(&self) -> Version<'a> {
        let (bytes, count) = (self.table, self.count as usize);
        if is_version_1(bytes) {
            Version::One(v1::Table { bytes, count })
        } else {
            Version::Two(v2::Table { bytes, count })
        }
    }
}

impl crate::TokenTexts for Vocabulary<'_> {
    fn text(&self, token: u32) -> &[u8] {
        self.bytes(token).unwrap_or_default()
    }
}

impl fmt::Debug for Vocabulary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vocabulary").field("token_count", &self.count).finish_non_exhaustive()
    }
}
