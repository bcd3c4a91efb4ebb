//! The sampler: what it holds, and how a call reaches that.

// In the header's order.
mod init;

mod sample;

mod lifecycle;

mod lists;

mod options;

mod constraint;

mod pushed;

mod flags;

use picosampler::grammar::Constrained;
use picosampler::lent::{LentSampler, Slices};

use crate::fault::{Fault, Note, Outcome, Status};
use crate::object::{self, Cell, Kind};

pub const PICOSAMPLER_SAMPLER_WORDS_: usize = 216;

/// Turns logits into tokens. Sampling proposes a token, and accepting one commits it.
#[repr(C)]
pub struct SamplerCell {
    opaque: u64,
}

impl Cell for SamplerCell {
    type Body = Handle;
    const KIND: Kind = Kind::Sampler;
    const WORDS: usize = PICOSAMPLER_SAMPLER_WORDS_;
}

/// An open step borrows the state, so no reference to the whole of this is ever made.
pub struct Handle {
    step: Option<pushed::Open>,
    state: State,
}

/// cbindgen:ignore
type Core = Constrained<'static, &'static mut [u16], [u32; 0], 0, 0, 0, Slices<'static>>;

struct State {
    core: Core,
    /// Present exactly when `core` has a matcher.
    constraint: Option<constraint::Constraint>,
    options: options::Options,
}

impl State {
    fn sampler(&mut self) -> &mut LentSampler<'static> {
        self.core.sampler_mut()
    }
}

/// Makes a call on the state, unless a step has it.
unsafe fn with(
    sampler: *mut SamplerCell,
    call: impl FnOnce(&mut State, &mut Note) -> Outcome,
) -> Status {
    object::with_pointer(sampler, |handle, note| call(state(handle)?, note))
}

unsafe fn state<'a>(handle: *mut Handle) -> Outcome<&'a mut State> {
    if (*handle).step.is_some() { Err(Fault::StepOpen) } else { Ok(&mut (*handle).state) }
}
