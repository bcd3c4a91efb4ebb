//! What may follow a flag.

use core::fmt;

use super::order::STEPS;
use crate::error::Bounds;
use crate::stage;

/// The values that a whole setting may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wholes {
    /// Below zero is off, like zero.
    Limit,
    Count,
    /// −1 is the whole history.
    Window,
    /// −1 is no limit.
    Budget,
    MirostatVersion,
}

impl Wholes {
    pub fn contain(self, value: i32) -> bool {
        match self {
            Self::Limit => true,
            Self::Count => value >= 0,
            Self::Window | Self::Budget => value >= -1,
            Self::MirostatVersion => (0..=2).contains(&value),
        }
    }
}

/// What follows a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Real(Bounds),
    Whole(Wholes),
    Seed,
    Bias,
    Breaker,
    StageNames,
    StageLetters,
    Selector,
    IgnoreEos,
}

impl Kind {
    pub const MIROSTAT_VERSION: Self = Self::Whole(Wholes::MirostatVersion);

    /// How a parameter of this kind is typed.
    #[allow(clippy::panic, reason = "at compile time")]
    pub const fn of(parameter: stage::Kind) -> Self {
        use stage::Kind::*;
        match parameter {
            Finite => Self::Real(Bounds::Finite),
            Probability => Self::Real(Bounds::Probability),
            NotNegative => Self::Real(Bounds::NotNegative),
            Positive => Self::Real(Bounds::Positive),
            Degree => Self::Real(Bounds::Degree),
            Budget => Self::Whole(Wholes::Budget),
            Count | Length | MinKeep | Slot => Self::Whole(Wholes::Count),
            Limit => Self::Whole(Wholes::Limit),
            Window => Self::Whole(Wholes::Window),
            Bias => Self::Bias,
            Breakers => Self::Breaker,
            Tokens | Sequences | SequenceBias | Positions | Texts => {
                panic!("no flag can give a list of this kind")
            }
        }
    }
}

/// What is allowed, to follow "expected".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Real(Bounds::Finite) => "a finite number, such as 0.5",
            Self::Real(Bounds::Probability) => "a number from 0 to 1, such as 0.5",
            Self::Real(Bounds::NotNegative) => "a finite number of at least 0, such as 0.5",
            Self::Real(Bounds::Positive) => "a finite number above 0, such as 1.1",
            Self::Real(Bounds::Degree) => "a number from 1 to 3, such as 1.5",
            Self::Whole(Wholes::Budget) => "a number of tokens, or -1 for no limit",
            Self::Whole(Wholes::Limit) => "a whole number below 2^31, or 0 for off",
            Self::Whole(Wholes::Count) => "a whole number from 0 to 2^31 - 1",
            Self::Whole(Wholes::Window) => "a number of tokens, or -1 for the whole history",
            Self::Whole(Wholes::MirostatVersion) => "0 (off), 1 or 2",
            Self::Seed => "a whole number from 0 to 2^64 - 1, or -1 for none",
            Self::Bias => "a token id below 2^24 and a signed bias, such as 198+1.5 or 13-inf",
            Self::Breaker => "a text, or none",
            Self::StageNames => "names separated by ';', out of",
            Self::StageLetters => "letters, out of",
            Self::Selector => "dist, gumbel or greedy",
            Self::IgnoreEos => "no value",
        })?;
        STEPS.iter().try_for_each(|step| match (self, step.names, step.letter) {
            (Self::StageNames, [name, ..], _) => write!(f, " {name}"),
            (Self::StageLetters, [name, ..], Some(letter)) => write!(f, " {letter} ({name})"),
            _ => Ok(()),
        })
    }
}
