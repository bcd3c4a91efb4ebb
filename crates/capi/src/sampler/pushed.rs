//! Steps whose logits are pushed, a tile at a time.

use core::ptr::NonNull;

use picosampler::lent::{AnyLogits, Lend};
use picosampler::{Finish, Pushed};

use super::{SamplerCell, State, with};
use crate::fault::{Fault, Note, Noted, Noteworthy, Outcome, Status};
use crate::format::{self, Row};
use crate::{object, pointer};

pub const PICOSAMPLER_STEP_WORDS_: usize = 640;

/// Memory for a pushed step, which takes logits as they come: from DMA or another core.
#[repr(C)]
pub struct StepCell {
    opaque: u64,
}

/// A [`Pushed`] step, with or without a grammar.
trait Step {
    fn next_needed(&mut self) -> Option<usize>;
    fn push(&mut self, first: usize, tile: AnyLogits<'_>, note: &mut Note) -> Outcome;
    fn finish(&mut self, note: &mut Note) -> Outcome<Finish>;
}

impl<With: Lend<Error: Noteworthy>> Step for Pushed<'_, With> {
    fn next_needed(&mut self) -> Option<usize> {
        self.next_needed()
    }

    fn push(&mut self, first: usize, tile: AnyLogits<'_>, note: &mut Note) -> Outcome {
        self.push(first, tile).noted(note)
    }

    fn finish(&mut self, note: &mut Note) -> Outcome<Finish> {
        self.finish().noted(note)
    }
}

/// A sampler's open step.
#[derive(Clone, Copy)]
pub(super) struct Open {
    /// The first word of the step's memory. It has the sampler's address, inverted, until another
    /// sampler or anything else is given that memory.
    owner: *const usize,
    step: NonNull<dyn Step>,
}

/// Makes a call on the open step. If `call` gives true, it is closed.
unsafe fn with_step(
    sampler: *mut SamplerCell,
    call: impl FnOnce(&mut dyn Step, &mut Note) -> Outcome<bool>,
) -> Status {
    object::with_pointer(sampler, |handle, note| {
        let Open { owner, mut step } = (*handle).step.ok_or(Fault::NoStep)?;
        if owner.read_volatile() != !sampler.addr() {
            return Err(Fault::StepLost);
        }
        if call(step.as_mut(), note)? {
            (*handle).step = None;
        }
        Ok(())
    })
}

unsafe fn begin<S: Step + 'static>(
    sampler: *mut SamplerCell,
    (memory, size): (*mut StepCell, usize),
    make: impl FnOnce(&'static mut State, &mut Note) -> Outcome<S>,
) -> Status {
    // Twice the words on a host, whose vector loops have larger scratch arrays.
    const NEEDED: usize = PICOSAMPLER_STEP_WORDS_ * size_of::<usize>() / 4 * size_of::<usize>();
    // After the owner's cell, with room to align it: a host aligns 128-bit sums more widely.
    const {
        assert!(
            size_of::<StepCell>() + size_of::<S>() + align_of::<S>() <= NEEDED,
            "raise PICOSAMPLER_STEP_WORDS_"
        )
    };
    object::with_pointer(sampler, |handle, note| {
        let state = super::state(handle)?;
        pointer::out(memory)?;
        if size < NEEDED {
            return Err(note.needs(NEEDED));
        }
        let (owner, rest) = (memory.cast::<usize>(), memory.add(1));
        let place = rest.byte_add(rest.addr().wrapping_neg() % align_of::<S>());
        let step: &mut dyn Step = pointer::out(place.cast::<S>())?.write(make(state, note)?);
        owner.write(!sampler.addr());
        (*handle).step = Some(Open { owner, step: step.into() });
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
    begin(sampler, (step, size), |state, note| match state.constraint {
        Some(_) => Err(Fault::HasGrammar),
        None => state.core.sampler_mut().begin_with(state.options.pushed(count)?).noted(note),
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
    begin(sampler, (step, size), |state, note| {
        state.core.begin_with(state.options.pushed(count)?).noted(note)
    })
}

/// Gives the first token whose logit this pass still needs, or SIZE_MAX when it is time to finish.
/// The tiles before that token need not be computed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_next_needed(
    sampler: *mut SamplerCell,
    first: *mut usize,
) -> Status {
    with_step(sampler, |step, _| {
        pointer::out(first)?.write(step.next_needed().unwrap_or(usize::MAX));
        Ok(false)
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
    with_step(sampler, |step, note| {
        format::with_row(tile, &mut |tile| step.push(first, tile, note)).map(|()| false)
    })
}

/// Ends a pass, proposes the token and closes the step. With any other status than PICOSAMPLER_OK
/// the step stays open; PICOSAMPLER_AGAIN asks for the same logits once more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_finish(sampler: *mut SamplerCell, token: *mut u32) -> Status {
    with_step(sampler, |step, note| {
        let token = pointer::out(token)?;
        let Finish::Token(proposed) = step.finish(note)? else { return Err(Fault::Again) };
        token.write(proposed);
        Ok(true)
    })
}

/// Closes the step, if one is open. The sampler is as it was before that began.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_cancel(sampler: *mut SamplerCell) -> Status {
    object::with_pointer(sampler, |handle, _| {
        (*handle).step = None;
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
    with(sampler, |state, _| {
        pointer::out(is_one_pass)?.write(state.sampler().is_one_pass());
        Ok(())
    })
}
