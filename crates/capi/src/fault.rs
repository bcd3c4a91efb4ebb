//! Why a call failed: a byte at once, any details in the object, and words only for whoever asks.

use core::ffi::c_int;
use core::{fmt, mem};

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

/// Declares [`Fault`], by status. One without words has them in the object's [`Note`].
macro_rules! faults {
    ($($status:ident { $first:ident $($words:literal)? $(, $name:ident $($more:literal)?)* $(,)? })*) => {
        /// It holds no text, so that firmware which asks for no message links none. Its upper half
        /// is its status.
        #[derive(Clone, Copy, PartialEq)]
        #[repr(u8)]
        pub enum Fault {
            $($first = ($status as u8) << 4, $($name,)*)*
        }

        impl Fault {
            pub fn words(self) -> Option<&'static str> {
                match self {
                    $(Self::$first => None$(.or(Some($words)))?,
                    $(Self::$name => None$(.or(Some($more)))?,)*)*
                }
            }
        }

        const _: () = {$($(assert!(Fault::$name as i32 >> 4 == $status as i32);)*)*};
    };
}

faults! {
    PicosamplerAgain { Again "the step needs the same logits again" }
    PicosamplerBadPointer {
        Null "a pointer is NULL; give one, or a count of 0",
        Misaligned "a pointer is misaligned; give an array of its own type",
        Count "a count is larger than any array; is it negative?",
        Overlap "the storage overlaps what is read; give other storage",
    }
    PicosamplerTooSmall { TooSmall, Cut "the buffer is too small; give 256 bytes" }
    PicosamplerNotSetUp { Argument "an object among the arguments is not set up; set it up first" }
    PicosamplerWrongOrder {
        InUse "an object among the arguments is in use; let its call return first",
        StepOpen "a pushed step is open; finish it, or call picosampler_cancel",
        NoStep "no pushed step is open; call picosampler_begin",
        StepLost "the step's memory has been used again; call picosampler_cancel, and give each step its own",
        HasGrammar "the sampler has a grammar; call picosampler_begin_constrained",
        NoGrammar "the sampler has no grammar; call picosampler_set_grammar",
        StorageInUse "the present grammar uses that storage; call picosampler_clear_grammar first",
        ReportInStep "a pushed step cannot report; set the report to NULL",
    }
    PicosamplerInvalidConfig {
        Config,
        Capacities "give at least 1 candidate, a history of at most 65535, and lists below 2^24",
        List "this call does not set that list; its constant names the one that does",
    }
    PicosamplerInvalidRequest {
        Request,
        StructSize "a struct's size is wrong, or it uses a later version's members; set size to its sizeof",
        Scale "only integers take a scale or a zero point; set both to 0",
        Flags "a token has a flag that this version does not know; give 0 or PICOSAMPLER_TOKEN_SPECIAL",
        Outside "the token is outside the vocabulary; check its id",
    }
    PicosamplerInvalidData { Data }
    PicosamplerInvalidGrammar {
        Grammar,
        Triggers "give at most PICOSAMPLER_MAX_TRIGGERS triggers, in UTF-8",
    }
    PicosamplerNoCandidates { NoCandidates }
    PicosamplerForbiddenToken { Forbidden }
    PicosamplerCallbackFailed { Callback }
    PicosamplerInternal { Internal }
}

impl Fault {
    pub fn status(self) -> Status {
        // SAFETY: `faults!` has put one there, and asserts that it is.
        unsafe { mem::transmute(self as i32 >> 4) }
    }
}

impl Status {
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

/// The details of an object's last fault, if that has no words of its own. Errors are written here
/// where they arise, since handing them up would take much of a chip's flash.
#[derive(Clone, Copy)]
pub enum Note {
    Blank,
    Needs(usize),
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
}

impl Note {
    pub fn needs(&mut self, bytes: usize) -> Fault {
        *self = Self::Needs(bytes);
        Fault::TooSmall
    }
}

/// One of the core's errors.
pub trait Noteworthy {
    fn note(&self, note: &mut Note) -> Fault;
}

pub trait Noted<T> {
    fn noted(self, note: &mut Note) -> Outcome<T>;
}

impl<T, E: Noteworthy> Noted<T> for Result<T, E> {
    #[inline(always)]
    fn noted(self, note: &mut Note) -> Outcome<T> {
        match self {
            Ok(value) => Ok(value),
            Err(ref error) => Err(error.note(note)),
        }
    }
}

/// Gives each of the core's errors its note and its fault.
macro_rules! noteworthy {
    ($($note:ident($error:ident: $type:ty) => $fault:expr,)*) => {$(
        impl Noteworthy for $type {
            #[inline(never)]
            fn note(&self, note: &mut Note) -> Fault {
                let $error = self;
                *note = Note::$note(*$error);
                $fault
            }
        }
    )*};
}

noteworthy! {
    Sampler(error: Error) => match error.kind() {
        ErrorKind::InvalidConfig => Fault::Config,
        ErrorKind::InvalidRequest => Fault::Request,
        ErrorKind::InvalidState => Fault::Data,
        ErrorKind::NoCandidates => Fault::NoCandidates,
        ErrorKind::StreamFailed => Fault::Callback,
        _ => Fault::Internal,
    },
    Matcher(error: MatchError) => match error {
        MatchError::Forbidden(_) => Fault::Forbidden,
        MatchError::StorageFull { .. } | MatchError::MaskTooShort { .. } => Fault::TooSmall,
        _ => Fault::Config,
    },
    Position(error: PositionError) => match error {
        PositionError::BufferTooSmall { .. } | PositionError::StorageFull => Fault::TooSmall,
        _ => Fault::Data,
    },
    Table(error: TableError) => Fault::Data,
    Vocabulary(error: BuildError) => match error {
        BuildError::StorageFull { .. } => Fault::TooSmall,
        _ => Fault::Data,
    },
    Compiler(error: CompileError) => match error.cause {
        grammar::Cause::StorageFull => Fault::TooSmall,
        _ => Fault::Grammar,
    },
    Builder(error: BuilderError) => match error {
        BuilderError::StorageFull => Fault::TooSmall,
        _ => Fault::Grammar,
    },
    Stop(error: StopError) => Fault::Config,
}

impl Noteworthy for ConstrainedError {
    #[inline(always)]
    fn note(&self, note: &mut Note) -> Fault {
        match self {
            Self::Sampler(error) => error.note(note),
            Self::Grammar(error) => error.note(note),
            Self::Position(error) => error.note(note),
            _ => {
                *note = Note::Blank;
                Fault::Internal
            }
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str(Status::advice(PicosamplerInternal as i32)),
            Self::Needs(bytes) => write!(f, "the memory is too small; give {bytes} bytes"),
            Self::Callback(code) => write!(f, "the stream's callback returned {code}"),
            Self::Written(text) => text.utf8_chunks().try_for_each(|it| f.write_str(it.valid())),
            Self::Sampler(error) => error.fmt(f),
            Self::Matcher(error) => error.fmt(f),
            Self::Position(error) => error.fmt(f),
            Self::Table(error) => error.fmt(f),
            Self::Vocabulary(error) => error.fmt(f),
            Self::Compiler(error) => error.fmt(f),
            Self::Builder(error) => error.fmt(f),
            Self::Stop(error) => error.fmt(f),
        }
    }
}
