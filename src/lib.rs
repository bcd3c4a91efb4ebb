#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(
    not(test),
    deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[cfg(feature = "config-files")]
extern crate alloc;
#[cfg(test)]
extern crate std;

// Beside the core, which uses none of them.
#[cfg(feature = "grammar")]
pub mod grammar;
#[cfg(any(feature = "grammar", feature = "config-files"))]
mod heapsort;
pub mod stop;
#[cfg(feature = "grammar")]
pub mod vocabulary;

// From the top layer down; each uses only those after it, but `name` is made from the stages' table.
#[cfg(feature = "config")]
pub mod config;

mod notation;

mod sampler;

mod request;

mod machine;

mod chain;
mod overrides;

mod stage;

mod candidates;

mod history;
mod lists;
mod random;
mod source;

mod error;
#[allow(missing_debug_implementations, reason = "only sealed traits mention its types")]
mod kernel;
mod name;
mod table;

pub use candidates::{
    Candidate, Candidates, CustomSelector, CustomStage, Draft, Mask, TokenTexts, Verdict,
};
pub use chain::Chain;
pub use error::{Error, ErrorKind};
pub use machine::{Observer, State};
pub use request::Request;
pub use sampler::{Counters, Finish, Pushed, Sampler};
pub use source::{
    Bf16, F16, F32, Format, Logits, Row, Scaled, SecondRow, Stream, Tiles, TryLogits, TryStream,
};
pub use stage::{List, Stage};

/// The table of stages as data, for this project's own front ends, generators and tests. It is no
/// part of the stable interface.
#[doc(hidden)]
pub mod declared {
    pub use crate::stage::{
        Declaration, FIRST_LATER_STAGE, Field, HAS_LATER_STAGES, Kind, MOST_PARAMETERS, Parameter,
        Role, STAGES, Spelling,
    };
}

/// Samplers in memory that is lent at run time, for this project's C interface. It is no part of
/// the stable interface.
#[doc(hidden)]
pub mod lent {
    pub use crate::sampler::{Arrays, Lend, LentSampler, Memory, Slices};
    pub use crate::source::AnyLogits;
}

/// The most logits in a row: 2²⁴.
pub const MAX_VOCABULARY: usize = 1 << 24;

/// Set for the C archives. They are compiled before the firmware is, so only this can leave out what
/// C has no call for: observers, counters, overrides, padded rows, and most that a request lends.
const FOR_C: bool = cfg!(picosampler_c);

const MAX_STAGES: usize = 16;
const WHOLE_HISTORY: u32 = u32::MAX;
/// The longest lent list that need not be sorted. Each of its entries is looked at for every batch.
const MAX_UNSORTED: usize = 256;

/// The manual's examples, as tests. The firmware's console runs those of `docs/firmware.md`.
#[cfg(all(doctest, feature = "config-files"))]
mod manual {
    macro_rules! pages {
        ($($name:ident $file:literal)*) => {$(
            #[doc = include_str!(concat!("../docs/", $file))]
            mod $name {}
        )*};
    }

    pages! {
        migrating "migrating.md"
        sampling "sampling.md"
        saved_state "saved-state.md"
        settings "settings.md"
        speculative "speculative.md"
        testing "testing.md"
        vocabulary "vocabulary.md"
    }
}
