//! What went wrong, and what to change.

use core::fmt;

use crate::name::Name;
use crate::table::TableError;
use crate::{MAX_STAGES, MAX_UNSORTED, MAX_VOCABULARY};

/// A refused call. The sampler is as it was before the call.
///
/// Its [`Display`](fmt::Display) form says what to change.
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Problem::*;
        // Texts go through `write_str`: as arguments, they would link the code that pads them.
        if let Some(stage) = self.stage() {
            f.write_str(stage)?;
            match self.position() {
                Some(position) => write!(f, " (stage {position}): ")?,
                None => f.write_str(": ")?,
            }
        }
        match self.problem {
            OutOfBounds { parameter, bounds } => {
                f.write_str(parameter)?;
                f.write_str(match bounds {
                    Bounds::Finite => " must be a finite number",
                    Bounds::Probability => " must be from 0 to 1",
                    Bounds::NotNegative => " must be finite and at least 0",
                    Bounds::Positive => " must be finite and above 0",
                    Bounds::Degree => " must be from 1 to 3",
                })
            }
            WindowTooLong { window, capacity } => write!(
                f,
                "last_n is {window} but the history holds {capacity} tokens; lower it or raise the history capacity"
            ),
            NgramTooLong { n, window } => write!(
                f,
                "n is {n} but the window holds {window} tokens; lower it, or raise last_n or the history capacity"
            ),
            NoSelector => {
                f.write_str("the chain has no selector; end it with one, such as dist or greedy")
            }
            SelectorNotLast => f.write_str(
                "a selector must be the last stage; move it to the end, and keep only one",
            ),
            TooManyStages => write!(f, "a chain holds at most {MAX_STAGES} stages; remove some"),
            StrayMinKeep => {
                f.write_str("min_keep must directly follow a filter that has one, such as top_p")
            }
            StrayWindow => {
                f.write_str("last_n must directly follow penalties, dry or no_repeat_ngram")
            }
            NoSuchStage => f.write_str("the chain has no such stage; add it first"),
            UnknownStage => f.write_str("the chain has an unknown stage; use a newer release"),
            NanBias { token } => {
                write!(f, "the bias of token {token} is NaN; give a number or an infinity")
            }
            BadList => f.write_str("an entry is empty, or not of the kind that this list holds"),
            EntryTooLong { needed, capacity } => write!(
                f,
                "an entry looks back {needed} tokens but the history holds {capacity}; raise the history capacity"
            ),
            ListsFull { needed, capacity } => write!(
                f,
                "the lists need {needed} words but the sampler holds {capacity}; raise its LISTS capacity or lend the list with each request"
            ),
            HistoryTooLong { needed, capacity } => write!(
                f,
                "the saved history has {needed} tokens but the sampler holds {capacity}; raise the history capacity"
            ),
            NoLogits => f.write_str("the vocabulary is empty; give at least one logit"),
            VocabularyTooLarge { len } => write!(
                f,
                "{len} logits are more than the limit of {MAX_VOCABULARY}; give one row, or set the vocabulary size"
            ),
            VocabularyBeyondRow { vocabulary, len } => write!(
                f,
                "the vocabulary has {vocabulary} tokens but the row only {len}; lower it or give the whole row"
            ),
            BadScale => f.write_str("the scale of integer logits must be from 1e-30 to 1e28"),
            EmptyTile => {
                f.write_str("the stream's tile is empty; give it room for at least one logit")
            }
            BadDraw => f.write_str("the draw u must be at least 0 and below 1"),
            TokenOutside { token, vocabulary } => {
                write!(f, "token {token} is outside the vocabulary; ids must be below {vocabulary}")
            }
            HistoryOutside { token, vocabulary } => write!(
                f,
                "the history holds token {token} but there are only {vocabulary} logits; give the whole row, or reset the sampler"
            ),
            Unsorted { len } => write!(
                f,
                "the list has {len} entries; one with more than {MAX_UNSORTED} must be sorted by token"
            ),
            MaskTooShort { words, needed } => write!(
                f,
                "the mask has {words} words but the vocabulary needs {needed}, a bit for each token"
            ),
            NothingToOverride => f.write_str(
                "the chain has no such stage to override; add it, with a neutral value if need be",
            ),
            NotLent => f.write_str("the request does not lend this stage; lend it with every call"),
            Needs { what } => f.write_str("it needs ").and_then(|()| f.write_str(what)),
            ForcedButMasked { token } => write!(
                f,
                "it forces token {token}, which the grammar or mask forbids; allow it there, or lend the tokens' texts if it has none"
            ),
            NotACandidate { token } => {
                write!(f, "token {token} is not a candidate; choose among those that are left")
            }
            BadDraft => f.write_str(
                "the draft's probabilities must be from 0 to 1 and add up to 1; give its whole final distribution, not logits",
            ),
            DraftImpossible => f.write_str(
                "the draft token has probability 0; give the distribution that it was drawn from",
            ),
            BufferTooSmall { needed } => {
                write!(f, "the state does not fit; raise the buffer to {needed} bytes")
            }
            TileMissing { token } => {
                write!(f, "the logit of token {token} has not come; push its tile first")
            }
            TileOutOfOrder { first, next } => write!(
                f,
                "the tile starts at token {first} but those below {next} have come; push tiles in ascending order"
            ),
            TileBeyondRow { end, len } => {
                write!(f, "the tile ends at {end} but the row has {len} logits; shorten it")
            }
            NeedsTopK { capacity } => write!(
                f,
                "a pushed step needs a top_k of at most {capacity} before this stage; add one, or sample from a slice or a stream"
            ),
            NotPushable => f.write_str(
                "a pushed step cannot show the row to an observer or a custom stage; sample from a slice or a stream",
            ),
            StepEnded => f.write_str("the pushed step has ended; begin another"),
            StreamFailed => f.write_str("the stream's callback failed"),
            Unreadable(TableError::WrongKind) => {
                f.write_str("the bytes are not a saved sampler; give what save wrote")
            }
            Unreadable(TableError::UnknownVersion(version)) => write!(
                f,
                "the saved state has format version {version}; restore it with a newer release"
            ),
            Unreadable(TableError::Truncated) => {
                f.write_str("the saved state is cut short; give all of its bytes")
            }
            Unreadable(TableError::Damaged) => {
                f.write_str("the saved state is damaged; use another copy")
            }
            NoCandidates if self.stage().is_some() => {
                f.write_str("it removed the last candidate; loosen it or the stages before it")
            }
            NoCandidates => f.write_str("every logit is NaN or -inf; check the model's output"),
            Refused { reason } => f.write_str(reason),
            Interrupted | Waiting => f.write_str(
                "the previous call was interrupted; the sampler has recovered, so call again",
            ),
        }
    }
}

impl core::error::Error for Error {}
