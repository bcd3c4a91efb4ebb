//! What is wrong with a command, and what is allowed.

use core::fmt::{self, Write};

use super::kind::Kind;
use super::spelling::letters;
use super::table::TABLE;
use crate::Chain;

/// A refused flag or line. Its [`Display`](fmt::Display) form names the flag and says what is
/// allowed, on one line.
///
/// It borrows the words. Where it must outlive them, as in a `Box<dyn Error>`, turn it into a
/// `ConfigError` or a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagError<'a> {
    pub(super) flag: &'a str,
    pub(super) problem: Problem<'a>,
}

impl<'a> FlagError<'a> {
    /// The flag or word at fault, unless it is the line as a whole.
    pub fn flag(&self) -> Option<&'a str> {
        Some(self.flag).filter(|flag| !flag.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem<'a> {
    UnknownFlag,
    Stray,
    NoValue(Option<Kind>),
    Invalid { value: &'a str, kind: Kind },
    Unexpected { value: &'a str, expected: &'static str },
    Full { most: usize, of: &'static str },
    BeyondHistory { tokens: u32, history: usize },
    BeyondVocabulary { token: u32, vocabulary: usize },
    TooManyStages,
    Inexpressible,
    Line(&'static str),
}

impl<'a> Problem<'a> {
    pub fn of(self, flag: &'a str) -> FlagError<'a> {
        FlagError { flag, problem: self }
    }
}

impl fmt::Display for FlagError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = Typed(self.flag);
        match self.problem {
            Problem::UnknownFlag => match nearest_flag(self.flag) {
                Some(near) => write!(f, "unknown flag {flag}; try {near}, or --help for the list"),
                None => write!(f, "unknown flag {flag}; --help lists the flags"),
            },
            Problem::Stray => {
                write!(f, "'{flag}' belongs to no flag; put a value with spaces in quotes")
            }
            Problem::NoValue(None) => write!(f, "{flag} needs a value"),
            Problem::NoValue(Some(kind)) => write!(f, "{flag} needs a value: {kind}"),
            Problem::Invalid { value, kind } => {
                write!(f, "{flag} cannot take '{}'; expected {kind}", Typed(value))
            }
            Problem::Unexpected { value, expected } => {
                write!(f, "{flag} cannot take '{}'; expected {expected}", Typed(value))
            }
            Problem::Full { most, of } => {
                write!(f, "{flag} has room for at most {most} {of}; give fewer")
            }
            Problem::BeyondHistory { tokens, history } => {
                write!(f, "{flag} is {tokens} but the history holds {history} tokens; lower it")
            }
            Problem::BeyondVocabulary { token, vocabulary } => {
                write!(f, "{flag} names token {token}, but ids must be below {vocabulary}")
            }
            Problem::TooManyStages => {
                write!(f, "the settings make more than {} stages; turn some off", Chain::MAX_STAGES)
            }
            Problem::Inexpressible => f.write_str("no flags give this chain"),
            Problem::Line(reason) => write!(f, "the line {reason}"),
        }
    }
}

impl core::error::Error for FlagError<'_> {}

#[cfg(feature = "defmt")]
impl defmt::Format for FlagError<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::Display2Format(self).format(f);
    }
}

/// The sampling flag that begins most like `typed`, if one shares most of its letters.
fn nearest_flag(typed: &str) -> Option<&'static str> {
    let shared =
        |flag: &&str| letters(flag).zip(letters(typed)).take_while(|(a, b)| a == b).count();
    // Reversed, so that the first in the table wins a tie.
    let flags = TABLE.iter().flat_map(|setting| setting.flags).rev().copied();
    flags.max_by_key(shared).filter(|flag| shared(flag) > (letters(typed).count() / 2).max(2))
}

/// The user's text, cut short, and with nothing that a terminal would obey.
pub(super) struct Typed<'a>(pub &'a str);

impl fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_CHARACTERS: usize = 60;
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(MOST_CHARACTERS) {
            if character.is_control() {
                write!(f, "\\x{:02x}", u32::from(character))?;
            } else {
                f.write_char(character)?;
            }
        }
        characters.next().map_or(Ok(()), |_| f.write_str("..."))
    }
}
