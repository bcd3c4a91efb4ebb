//! Why there is no story, or no more of it.

use core::convert::Infallible;
use core::fmt;

use picosampler::config;

use crate::breakers::MAX_BREAKERS;

/// What stopped a command. `E` is the error of the caller's sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a, E = Infallible> {
    /// The words ask for `--help`. It displays as [`Help`](crate::Help).
    Help,
    /// A word is wrong.
    Flag(config::Error<'a>),
    /// Too many tokens contain one of DRY's breakers.
    TooManyBreakers,
    /// The sampler refused, as when the flags ban every token.
    Sampler(picosampler::Error),
    /// The sink refused the text.
    Sink(E),
}

impl<'a, E> From<config::Error<'a>> for Error<'a, E> {
    fn from(error: config::Error<'a>) -> Self {
        Self::Flag(error)
    }
}

impl<E> From<picosampler::Error> for Error<'_, E> {
    fn from(error: picosampler::Error) -> Self {
        Self::Sampler(error)
    }
}

impl<E> fmt::Display for Error<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Help => crate::Help.fmt(f),
            Self::Flag(error) => error.fmt(f),
            Self::TooManyBreakers => write!(
                f,
                "--dry-sequence-breaker matches more than {MAX_BREAKERS} tokens; give fewer or rarer texts"
            ),
            Self::Sampler(error) => error.fmt(f),
            Self::Sink(_) => f.write_str("the text could not be written"),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for Error<'_, E> {}
