//! The bytes of a model's tokens, as a table that is used in place.
//!
//! The `vocabulary` example makes a table from a Hugging Face `tokenizer.json`.
//! [`Vocabulary::build`] makes one anywhere, without an allocator.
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
mod layout;
mod settings;
mod text;
mod validate;
mod walk;

use core::fmt;
use core::ops::Range;

pub use crate::table::TableError;
pub use build::BuildError;
pub use settings::TextBiasError;
pub use text::EncodeError;
pub(crate) use walk::MAX_SHARED;

use crate::table::read_u32;
use layout::Record;

/// A checked vocabulary table: each token's bytes, and which tokens end a sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vocabulary<'a> {
    table: &'a [u8],
    count: u32,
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
        let table = layout::FORMAT.open(bytes)?;
        let vocabulary = Self { table, count: read_u32(table, layout::COUNT_AT) };
        vocabulary.validate().ok_or(TableError::Damaged)?;
        Ok(vocabulary)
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

    /// A token's bytes, which are empty for a control token; `None` if there is no such token.
    pub fn bytes(&self, token: u32) -> Option<&'a [u8]> {
        Some(self.record(self.locate(token)?)?.bytes)
    }

    /// Whether a token ends a sequence.
    pub fn is_end(&self, token: u32) -> bool {
        self.is_in(token, group::END)
    }

    /// The tokens that end a sequence.
    pub fn end_tokens(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.records(self.span(group::END)).map(|record| record.id)
    }

    fn locate(&self, token: u32) -> Option<usize> {
        (token < self.count)
            .then(|| read_u32(self.table, layout::INDEX_AT + 4 * token as usize) as usize)
    }

    pub(crate) fn is_in(&self, token: u32, group: usize) -> bool {
        self.locate(token).is_some_and(|at| self.span(group).contains(&at))
    }

    /// Where a group's records lie.
    fn span(&self, group: usize) -> Range<usize> {
        let start = |group| read_u32(self.table, layout::STARTS_AT + 4 * group) as usize;
        start(group)..start(group + 1)
    }

    #[inline]
    fn record(&self, at: usize) -> Option<Record<'a>> {
        Record::read(self.table, at)
    }

    fn records(&self, span: Range<usize>) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let table = self.table.get(..span.end).unwrap_or_default();
        let first = Record::read(table, span.start);
        core::iter::successors(first, move |record| Record::read(table, record.next))
    }

    /// The words of one bit set over the ids.
    fn plane(&self, plane: usize) -> &'a [[u8; 4]] {
        let start = |plane| layout::plane_at(self.count as usize, plane);
        self.table.get(start(plane)..start(plane + 1)).unwrap_or_default().as_chunks().0
    }
}

impl fmt::Debug for Vocabulary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vocabulary").field("token_count", &self.count).finish_non_exhaustive()
    }
}
