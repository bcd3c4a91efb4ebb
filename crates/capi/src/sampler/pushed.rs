//! Steps whose logits are pushed, a tile at a time.

use picosampler::lent::{AnyLogits, Lend};
use picosampler::{Finish, Pushed};

use super::{Handle, SamplerCell, State, with};
use crate::fault::{Cause, Fault, Outcome, Status};
use crate::format::{self, Row};
use crate::{object, pointer};

pub const PICOSAMPLER_STEP_WORDS_: usize = 640;

/// Memory for a pushed step, which takes logits as they come: from DMA or another core.
#[repr(C)]
pub struct StepCell {
    opaque: u64,
}

/// A [`Pushed`] step, with or without a grammar.
pub(super) trait Step {
    fn next_needed(&mut self) -> Option<usize>;
    fn push(&mut self, first: usize, tile: AnyLogits<'_>) -> Outcome;
    fn finish(&mut self) -> Outcome<Finish>;
}

impl<With: Lend<Error: Into<Fault>>> Step for Pushed<'_, With> {
    fn next_needed(&mut self) -> Option<usize> {
        self.next_needed()
    }

    fn push(&mut self, first: usize, tile: AnyLogits<'_>) -> Outcome {
        self.push(first, tile).map_err(Into::into)
    }

    fn finish(&mut self) -> Outcome<Finish> {
        self.finish().map_err(Into::into)
    }
}

impl Handle {
    fn step(&mut self) -> Outcome<&mut (dyn Step + 'static)> {
        self.step.as_deref_mut().ok_or(Status::PicosamplerWrongOrder.because(Cause::NoStep))
    }
}

unsafe fn begin<S: Step + 'static>(
    sampler: *mut SamplerCell,
    (memory, size): (*mut StepCell, usize),
    make: impl FnOnce(&'static mut State) -> Outcome<S>,
) -> Status {
    // Twice the words on a host, whose vector loops have larger scratch arrays.
    const NEEDED: usize = PICOSAMPLER_STEP_WORDS_ * size_of::<usize>() / 4 * size_of::<usize>();
    // With room to align it: a host aligns 128-bit sums more widely than a cell.
    const { assert!(size_of::<S>() + align_of::<S>() <= NEEDED, "raise PICOSAMPLER_STEP_WORDS_") };
    object::with(sampler, |handle| {
        let state = handle.state()?;
        pointer::out(memory)?;
        if size < NEEDED {
            return Err(Status::PicosamplerTooSmall.because(Cause::Needs(NEEDED)));
        }
        let place = memory.byte_add(memory.addr().wrapping_neg() % align_of::<S>());
        handle.step = Some(pointer::out(place.cast::<S>())?.write(make(state)?));
        Ok(())
    })
}

/// Opens a step over a row of `count` logits, for a sampler without a grammar. It keeps `step` until
/// picosampler_finish gives a token or picosampler_cancel is called. Meanwhile the sampler takes
/// only the calls of a step.
///
/// tail_free, top_h and mirostat need a top_k of at most `candidates` before them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_begin(
    sampler: *mut SamplerCell,
    step: *mut StepCell,
    size: usize,
    count: usize,
) -> Status {
    begin(sampler, (step, size), |state| match state.constraint {
        Some(_) => Err(Status::PicosamplerWrongOrder.because(Cause::HasGrammar)),
        None => Ok(state.core.sampler_mut().begin_with(state.options.pushed(count)?)?),
    })
}

/// The same for any sampler. It links the code of grammars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_begin_constrained(
    sampler: *mut SamplerCell,
    step: *mut StepCell,
    size: usize,
    count: usize,
) -> Status {
    begin(sampler, (step, size), |state| Ok(state.core.begin_with(state.options.pushed(count)?)?))
}

/// Gives the first token whose logit this pass still needs, or SIZE_MAX when it is time to finish.
/// The tiles before that token need not be computed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_next_needed(
    sampler: *mut SamplerCell,
    first: *mut usize,
) -> Status {
    object::with(sampler, |handle| {
        pointer::out(first)?.write(handle.step()?.next_needed().unwrap_or(usize::MAX));
        Ok(())
    })
}

/// Gives the logits from token `first` on. Tiles come in ascending order, and may differ in length
/// and format. After a tile that is refused, the step can go on with the right one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_push(
    sampler: *mut SamplerCell,
    first: usize,
    tile: *const Row,
) -> Status {
    object::with(sampler, |handle| {
        let step = handle.step()?;
        format::with_row(tile, &mut |tile| step.push(first, tile))
    })
}

/// Ends a pass, proposes the token and closes the step. With any other status than PICOSAMPLER_OK
/// the step stays open; PICOSAMPLER_AGAIN asks for the same logits once more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_finish(sampler: *mut SamplerCell, token: *mut u32) -> Status {
    object::with(sampler, |handle| {
        let token = pointer::out(token)?;
        let Finish::Token(proposed) = handle.step()?.finish()? else {
            return Err(Status::PicosamplerAgain.because(Cause::Unknown));
        };
        token.write(proposed);
        handle.step = None;
        Ok(())
    })
}

/// Closes the step, if one is open. The sampler is as it was before that began.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_cancel(sampler: *mut SamplerCell) -> Status {
    object::with(sampler, |handle| {
        handle.step = None;
        Ok(())
    })
}

/// Says whether the chain is sure to read each logit at most once, so that no step needs its logits
/// again. A first top_k of at most `candidates` makes any chain so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_is_one_pass(
    sampler: *mut SamplerCell,
    is_one_pass: *mut bool,
) -> Status {
    with(sampler, |state| {
        pointer::out(is_one_pass)?.write(state.sampler().is_one_pass());
        Ok(())
    })
}
