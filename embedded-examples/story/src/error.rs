//! Why there is no story, or no more of it.

use core::convert::Infallible;
use core::fmt;

use picosampler::config;
use picosampler::grammar::{CompileError, ConstrainedError, MatchError, TableError};

/// What stopped a command. `E` is the error of the caller's sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a, E = Infallible> {
    /// The words ask for `--help`. It displays as [`Help`](crate::Help).
    Help,
    /// A word is wrong.
    Flag(config::FlagError<'a>),
    /// DRY's breakers stand for more tokens than the sampler has room for.
    TooManyBreakers,
    /// The words name a grammar's file, and the caller has not supplied its text.
    NoFiles,
    /// The grammar's text is wrong.
    Grammar(CompileError),
    /// The grammar does not fit the caller's memory.
    GrammarTooLarge,
    /// The grammar fits, but its position in the text no longer does.
    TextTooDeep,
    /// The grammar's text cannot be complete within `-n` tokens. It has the least that would do.
    TooShort(Option<u32>),
    /// The words give a saved state, and sampling flags that it would override.
    StateAndFlags,
    /// The saved state is not pairs of hexadecimal digits.
    NotHexadecimal,
    /// The state is too large to save or to restore.
    StateTooLarge,
    /// A table is damaged.
    Table(TableError),
    /// The sampler refused, as when the flags or the grammar leave no token.
    Sampler(ConstrainedError),
    /// The sink refused the text.
    Sink(E),
}

impl<'a, E> From<config::FlagError<'a>> for Error<'a, E> {
    fn from(error: config::FlagError<'a>) -> Self {
        Self::Flag(error)
    }
}

impl<E> From<TableError> for Error<'_, E> {
    fn from(error: TableError) -> Self {
        Self::Table(error)
    }
}

impl<E> From<picosampler::Error> for Error<'_, E> {
    fn from(error: picosampler::Error) -> Self {
        Self::Sampler(error.into())
    }
}

impl<E> From<ConstrainedError> for Error<'_, E> {
    fn from(error: ConstrainedError) -> Self {
        match error {
            ConstrainedError::Grammar(MatchError::StorageFull { .. }) => Self::TextTooDeep,
            error => Self::Sampler(error),
        }
    }
}

impl<E> fmt::Display for Error<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Help => return crate::Help.fmt(f),
            Self::Flag(error) => return error.fmt(f),
            Self::Grammar(error) => return write!(f, "the grammar, {error}"),
            Self::Table(error) => return error.fmt(f),
            Self::Sampler(error) => return error.fmt(f),
            Self::TooShort(Some(needed)) => return write!(f, "raise -n: a complete text needs {needed}"),
            Self::TooShort(None) => "no complete text can be written",
            Self::TooManyBreakers => {
                "--dry-sequence-breaker matches too many tokens; give fewer or rarer texts"
            }
            Self::NoFiles => "there are no files here; give the grammar with --grammar-text",
            Self::GrammarTooLarge => "the grammar does not fit the memory here; make it smaller",
            Self::TextTooDeep => {
                "the grammar has used up the memory here; make it smaller, less deep or less ambiguous"
            }
            Self::StateAndFlags => "a saved state has its own chain and seed; drop the sampling flags",
            Self::NotHexadecimal => "the saved state is not pairs of hexadecimal digits; copy it again",
            Self::StateTooLarge => "the state is over 2048 bytes; use a simpler grammar",
            Self::Sink(_) => "the text could not be written",
        })
    }
}

impl<E: fmt::Debug> core::error::Error for Error<'_, E> {}
