//! Why a call failed: a status at once, and words only for whoever asks.

use core::ffi::c_int;
use core::fmt;

use picosampler::grammar::{
    BuilderError, CompileError, ConstrainedError, MatchError, PositionError, TableError,
};
use picosampler::stop::StopError;
use picosampler::vocabulary::BuildError;
use picosampler::{Error, ErrorKind, grammar};

/// What a call returns. Later versions may add failures.
#[derive(Clone, Copy, PartialEq)]
#[repr(i32)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Status {
    /// The call succeeded.
    PicosamplerOk = 0,
    /// No failure: a pushed step needs the same logits again.
    PicosamplerAgain = 1,
    /// A pointer is NULL or misaligned, its count is impossible, or two overlap.
    PicosamplerBadPointer = 2,
    /// An object, a buffer or some storage is too small.
    PicosamplerTooSmall = 3,
    /// An object was never set up, failed to be, has been moved, or is of another type.
    PicosamplerNotSetUp = 4,
    /// The call cannot be made now.
    PicosamplerWrongOrder = 5,
    /// A chain, a capacity, a flag, a list, a token limit or a stop string is wrong.
    PicosamplerInvalidConfig = 6,
    /// The logits, a token or a struct is wrong.
    PicosamplerInvalidRequest = 7,
    /// A table, a tokenizer or saved state is damaged, or of another kind.
    PicosamplerInvalidData = 8,
    /// A grammar's text or its triggers are wrong.
    PicosamplerInvalidGrammar = 9,
    /// No token is left to choose from.
    PicosamplerNoCandidates = 10,
    /// The grammar does not allow the token.
    PicosamplerForbiddenToken = 11,
    /// A stream's callback failed.
    PicosamplerCallbackFailed = 12,
    /// A fault of this library.
    PicosamplerInternal = 13,
}

use Status::*;

pub type Outcome<T = ()> = Result<T, Fault>;

/// It holds no text, so that firmware which asks for no message links none.
#[derive(Clone, Copy)]
pub struct Fault {
    pub status: Status,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Null,
    Misaligned,
    Count,
    Overlap,
    Argument,
    Needs(usize),
    StructSize,
    Capacities,
    StepOpen,
    NoStep,
    HasGrammar,
    NoGrammar,
    StorageInUse,
    ReportInStep,
    Triggers,
    List,
    Callback(c_int),
    /// Text in the object itself, which is of no other use since it failed to be set up.
    Written(&'static [u8]),
    Sampler(Error),
    Matcher(MatchError),
    Position(PositionError),
    Table(TableError),
    Vocabulary(BuildError),
    Compiler(CompileError),
    Builder(BuilderError),
    Stop(StopError),
    Unknown,
}

impl Status {
    pub(crate) const fn because(self, cause: Cause) -> Fault {
        Fault { status: self, cause }
    }

    /// What can be said without the object.
    pub(crate) fn advice(status: i32) -> &'static str {
        const ADVICE: [(Status, &str); 14] = [
            (PicosamplerOk, "no error"),
            (PicosamplerAgain, "the step needs the same logits again"),
            (PicosamplerBadPointer, "a pointer is NULL or misaligned"),
            (PicosamplerTooSmall, "the memory is too small; use the CELLS macro, and give sizeof"),
            (PicosamplerNotSetUp, "the object is not set up; set it up, and do not move it"),
            (PicosamplerWrongOrder, "the object is in use; do not call it from its own callback"),
            (PicosamplerInvalidConfig, "a setting is wrong"),
            (PicosamplerInvalidRequest, "a token is outside the vocabulary, or an input is wrong"),
            (PicosamplerInvalidData, "the data is damaged, or of another kind"),
            (PicosamplerInvalidGrammar, "the grammar is wrong"),
            (PicosamplerNoCandidates, "no token is left to choose from"),
            (PicosamplerForbiddenToken, "the grammar does not allow the token"),
            (PicosamplerCallbackFailed, "the stream's callback failed"),
            (PicosamplerInternal, "picosampler has a fault; please report it"),
        ];
        let known = ADVICE.iter().find(|(known, _)| *known as i32 == status);
        known.map_or("the number is no status of this version", |(_, advice)| advice)
    }
}

/// Gives each of the core's errors its cause and its status.
macro_rules! statuses {
    ($($cause:ident($error:ident: $type:ty) => $status:expr,)*) => {$(
        impl From<$type> for Fault {
            fn from($error: $type) -> Self {
                $status.because(Cause::$cause($error))
            }
        }
    )*};
}

statuses! {
    Sampler(error: Error) => match error.kind() {
        ErrorKind::InvalidConfig => PicosamplerInvalidConfig,
        ErrorKind::InvalidRequest => PicosamplerInvalidRequest,
        ErrorKind::InvalidState => PicosamplerInvalidData,
        ErrorKind::NoCandidates => PicosamplerNoCandidates,
        ErrorKind::StreamFailed => PicosamplerCallbackFailed,
        _ => PicosamplerInternal,
    },
    Matcher(error: MatchError) => match error {
        MatchError::Forbidden(_) => PicosamplerForbiddenToken,
        MatchError::StorageFull { .. } | MatchError::MaskTooShort { .. } => PicosamplerTooSmall,
        _ => PicosamplerInvalidConfig,
    },
    Position(error: PositionError) => match error {
        PositionError::BufferTooSmall { .. } | PositionError::StorageFull => PicosamplerTooSmall,
        _ => PicosamplerInvalidData,
    },
    Table(error: TableError) => PicosamplerInvalidData,
    Vocabulary(error: BuildError) => match error {
        BuildError::StorageFull { .. } => PicosamplerTooSmall,
        _ => PicosamplerInvalidData,
    },
    Compiler(error: CompileError) => match error.cause {
        grammar::Cause::StorageFull => PicosamplerTooSmall,
        _ => PicosamplerInvalidGrammar,
    },
    Builder(error: BuilderError) => match error {
        BuilderError::StorageFull => PicosamplerTooSmall,
        _ => PicosamplerInvalidGrammar,
    },
    Stop(error: StopError) => PicosamplerInvalidConfig,
}

impl From<ConstrainedError> for Fault {
    fn from(error: ConstrainedError) -> Self {
        match error {
            ConstrainedError::Sampler(error) => error.into(),
            ConstrainedError::Grammar(error) => error.into(),
            ConstrainedError::Position(error) => error.into(),
            _ => PicosamplerInternal.because(Cause::Unknown),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.cause {
            Cause::Null => "a pointer is NULL; give one, or a count of 0",
            Cause::Misaligned => "a pointer is misaligned; give an array of its own type",
            Cause::Count => "a count is larger than any array; is it negative?",
            Cause::Overlap => "the storage overlaps what is read; give other storage",
            Cause::Argument => "an object among the arguments is not set up; set it up first",
            Cause::StructSize => {
                "a struct's size is wrong, or it uses a later version's members; set size to its sizeof"
            }
            Cause::Capacities => {
                "give at least 1 candidate, a history of at most 65535, and lists below 2^24"
            }
            Cause::StepOpen => "a pushed step is open; finish it, or call picosampler_cancel",
            Cause::NoStep => "no pushed step is open; call picosampler_begin",
            Cause::HasGrammar => "the sampler has a grammar; call picosampler_begin_constrained",
            Cause::NoGrammar => "the sampler has no grammar; call picosampler_set_grammar",
            Cause::StorageInUse => {
                "the present grammar uses that storage; call picosampler_clear_grammar first"
            }
            Cause::ReportInStep => "a pushed step cannot report; set the report to NULL",
            Cause::Triggers => "give at most PICOSAMPLER_MAX_TRIGGERS triggers, in UTF-8",
            Cause::List => "this call does not set that list; its constant names the one that does",
            Cause::Written(text) => text.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
            Cause::Unknown => Status::advice(self.status as i32),
            Cause::Needs(bytes) => return write!(f, "the memory is too small; give {bytes} bytes"),
            Cause::Callback(code) => return write!(f, "the stream's callback returned {code}"),
            Cause::Sampler(error) => return error.fmt(f),
            Cause::Matcher(error) => return error.fmt(f),
            Cause::Position(error) => return error.fmt(f),
            Cause::Table(error) => return error.fmt(f),
            Cause::Vocabulary(error) => return error.fmt(f),
            Cause::Compiler(error) => return error.fmt(f),
            Cause::Builder(error) => return error.fmt(f),
            Cause::Stop(error) => return error.fmt(f),
        })
    }
}
