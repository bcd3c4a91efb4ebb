//! What went wrong, and what to change.

mod message;

use crate::name::Name;
use crate::table::TableError;

/// A refused call. The sampler is as it was before the call.
///
/// Its [`Display`](core::fmt::Display) form says what to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Error {
    problem: Problem,
    stage: Option<Name>,
    /// What the user calls a custom stage, or the name of something lent.
    own_name: Option<&'static str>,
    position: Option<u8>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ErrorKind {
    /// The chain, one of its values or one of its lists is wrong.
    InvalidConfig,
    /// The logits, a token or something lent for this call is wrong.
    InvalidRequest,
    /// Saved state is cut short, damaged, or from a newer release.
    InvalidState,
    /// No token is left to choose from.
    NoCandidates,
    /// A custom stage, a custom selector or a lazy mask returned an error of its own.
    StageFailed,
    /// The previous call never returned, as when a callback panics. The next call works.
    Internal,
    /// The callback of a [`TryStream`](crate::TryStream) returned an error of its own.
    StreamFailed,
}

impl ErrorKind {
    /// The kind in snake case, such as `invalid_config`.
    pub const fn code(self) -> &'static str {
        match self {
            Self::InvalidConfig => "invalid_config",
            Self::InvalidRequest => "invalid_request",
            Self::InvalidState => "invalid_state",
            Self::NoCandidates => "no_candidates",
            Self::StageFailed => "stage_failed",
            Self::Internal => "internal_error",
            Self::StreamFailed => "stream_failed",
        }
    }
}

/// The values that a parameter may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Bounds {
    Finite,
    Probability,
    NotNegative,
    Positive,
    Degree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Problem {
    OutOfBounds {
        parameter: &'static str,
        bounds: Bounds,
    },
    /// The same, for the parameter at this place among the stage's.
    #[cfg(picosampler_c)]
    NthOutOfBounds {
        index: usize,
        bounds: Bounds,
    },
    WindowTooLong {
        window: u32,
        capacity: usize,
    },
    NgramTooLong {
        n: u32,
        window: u32,
    },
    NoSelector,
    SelectorNotLast,
    TooManyStages,
    StrayMinKeep,
    StrayWindow,
    NoSuchStage,
    UnknownStage,
    NanBias {
        token: u32,
    },
    BadList,
    EntryTooLong {
        needed: usize,
        capacity: usize,
    },
    ListsFull {
        needed: usize,
        capacity: usize,
    },
    HistoryTooLong {
        needed: usize,
        capacity: usize,
    },

    NoLogits,
    VocabularyTooLarge {
        len: usize,
    },
    VocabularyBeyondRow {
        vocabulary: usize,
        len: usize,
    },
    BadScale,
    EmptyTile,
    BadDraw,
    TokenOutside {
        token: u32,
        vocabulary: usize,
    },
    HistoryOutside {
        token: u32,
        vocabulary: usize,
    },
    Unsorted {
        len: usize,
    },
    MaskTooShort {
        words: usize,
        needed: usize,
    },
    NothingToOverride,
    NotLent,
    /// Something that the caller must provide, to follow "it needs".
    Needs {
        what: &'static str,
    },
    NotACandidate {
        token: u32,
    },
    BadDraft,
    DraftImpossible,
    BufferTooSmall {
        needed: usize,
    },
    TileMissing {
        token: u32,
    },
    TileOutOfOrder {
        first: usize,
        next: u32,
    },
    TileBeyondRow {
        end: usize,
        len: u32,
    },
    NeedsTopK {
        capacity: usize,
    },
    NotPushable,
    StepEnded,

    Unreadable(TableError),
    NoCandidates,
    ForcedButMasked {
        token: u32,
    },
    Refused {
        reason: &'static str,
    },
    Interrupted,
    StreamFailed,
    /// A pushed step needs a pass over the logits. Users never see it.
    Waiting,
}

impl Problem {
    pub(crate) const fn check_token(token: u32, vocabulary: usize) -> Result<(), Self> {
        if (token as usize) < vocabulary {
            Ok(())
        } else {
            Err(Self::TokenOutside { token, vocabulary })
        }
    }

    /// The error of the stage at this position in the chain.
    pub(crate) const fn at(self, position: usize, stage: Name) -> Error {
        Error { problem: self, own_name: None, stage: Some(stage), position: Some(position as u8) }
    }

    /// The error of something that is not in the chain, such as a ban.
    pub(crate) const fn of(self, stage: Name) -> Error {
        Error { problem: self, own_name: None, stage: Some(stage), position: None }
    }

    pub(crate) const fn alone(self) -> Error {
        Error { problem: self, own_name: None, stage: None, position: None }
    }
}

impl Error {
    /// The class of the error.
    pub const fn kind(&self) -> ErrorKind {
        use Problem::*;
        match self.problem {
            #[cfg(picosampler_c)]
            NthOutOfBounds { .. } => ErrorKind::InvalidConfig,
            OutOfBounds { .. }
            | WindowTooLong { .. }
            | NgramTooLong { .. }
            | NoSelector
            | SelectorNotLast
            | TooManyStages
            | StrayMinKeep
            | StrayWindow
            | NoSuchStage
            | UnknownStage
            | NanBias { .. }
            | BadList
            | EntryTooLong { .. }
            | ListsFull { .. }
            | HistoryTooLong { .. } => ErrorKind::InvalidConfig,
            NoLogits
            | VocabularyTooLarge { .. }
            | VocabularyBeyondRow { .. }
            | BadScale
            | EmptyTile
            | BadDraw
            | TokenOutside { .. }
            | HistoryOutside { .. }
            | Unsorted { .. }
            | MaskTooShort { .. }
            | NothingToOverride
            | NotLent
            | Needs { .. }
            | NotACandidate { .. }
            | BadDraft
            | DraftImpossible
            | TileMissing { .. }
            | TileOutOfOrder { .. }
            | TileBeyondRow { .. }
            | NeedsTopK { .. }
            | NotPushable
            | StepEnded
            | BufferTooSmall { .. } => ErrorKind::InvalidRequest,
            Unreadable(_) => ErrorKind::InvalidState,
            NoCandidates | ForcedButMasked { .. } => ErrorKind::NoCandidates,
            Refused { .. } => ErrorKind::StageFailed,
            StreamFailed => ErrorKind::StreamFailed,
            Interrupted | Waiting => ErrorKind::Internal,
        }
    }

    /// The stage at fault, or the one that removed the last candidate. Outside the chain, that can
    /// also be `ban`, `logit_bias` or `mask`.
    pub const fn stage(&self) -> Option<&'static str> {
        match (self.own_name, self.stage) {
            (None, Some(stage)) => Some(stage.as_str()),
            (own_name, _) => own_name,
        }
    }

    pub(crate) const fn is_waiting(&self) -> bool {
        matches!(self.problem, Problem::Waiting)
    }

    pub(crate) const fn renamed(self, own_name: Option<&'static str>) -> Self {
        Self { own_name, ..self }
    }

    /// That stage's position in the chain, from 0.
    pub const fn position(&self) -> Option<usize> {
        match self.position {
            Some(position) => Some(position as usize),
            None => None,
        }
    }

    /// The parameter at fault.
    pub const fn parameter(&self) -> Option<&'static str> {
        match self.problem {
            Problem::OutOfBounds { parameter, .. } => Some(parameter),
            Problem::WindowTooLong { .. } | Problem::StrayWindow => Some("last_n"),
            Problem::NgramTooLong { .. } => Some("n"),
            Problem::StrayMinKeep => Some("min_keep"),
            Problem::NanBias { .. } => Some("bias"),
            _ => None,
        }
    }
}

impl core::error::Error for Error {}
