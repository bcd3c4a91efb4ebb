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

use core::ptr::NonNull;

use picosampler::grammar::Constrained;
use picosampler::lent::{LentSampler, Slices};

use crate::fault::{Cause, Outcome, Status};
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

/// An open step borrows the state, so that lies apart, where a reference to this does not reach.
pub struct Handle {
    state: NonNull<State>,
    step: Option<&'static mut dyn pushed::Step>,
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

impl Handle {
    /// The state, unless a step has it. The result must be dropped before the next call.
    unsafe fn state(&mut self) -> Outcome<&'static mut State> {
        match self.step {
            None => Ok(self.state.as_mut()),
            Some(_) => Err(Status::PicosamplerWrongOrder.because(Cause::StepOpen)),
        }
    }
}

unsafe fn with(sampler: *mut SamplerCell, call: impl FnOnce(&mut State) -> Outcome) -> Status {
    object::with(sampler, |handle| call(handle.state()?))
}
