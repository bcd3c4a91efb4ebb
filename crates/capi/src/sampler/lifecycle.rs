//! What a sampler does between steps.

use core::ffi::c_void;

use super::{SamplerCell, with};
use crate::chain::ChainCell;
use crate::fault::{Noted, Status};
use crate::{object, pointer};

/// Commits a token to the history, and moves any grammar past it. It need not be the one proposed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_accept(sampler: *mut SamplerCell, token: u32) -> Status {
    with(sampler, |state, note| match &state.constraint {
        Some(constraint) => (constraint.accept)(&mut state.core, token, note),
        None => state.sampler().accept(token).noted(note),
    })
}

/// Commits a prompt, or a further part of one. Penalties see it, and a grammar does not. Stages that
/// count new tokens count from its end, and refuse to run before this call; `count` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_accept_prompt(
    sampler: *mut SamplerCell,
    tokens: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        state.sampler().accept_all(pointer::slice(tokens, count)?).noted(note)?;
        state.sampler().end_prompt();
        Ok(())
    })
}

/// Starts a new text: empties the history, restarts from the seed, and takes any grammar to its
/// start. The chain and all that was set stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_reset(sampler: *mut SamplerCell) -> Status {
    with(sampler, |state, _| {
        state.sampler().reset();
        if let Some(constraint) = &state.constraint {
            (constraint.reset)(&mut state.core);
        }
        Ok(())
    })
}

/// Restarts the random generator from `seed`, and touches nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_reseed(sampler: *mut SamplerCell, seed: u64) -> Status {
    with(sampler, |state, _| {
        state.sampler().reseed(seed);
        Ok(())
    })
}

/// Replaces the chain. The history, the generator and all that was set stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_chain(
    sampler: *mut SamplerCell,
    chain: *const ChainCell,
) -> Status {
    with(sampler, |state, note| state.sampler().configure(*object::read(chain)?).noted(note))
}

/// Writes the chain, the generator, the history, the copied lists and the position in any grammar,
/// as bytes that are the same on every target. What the sampler keeps is not saved.
///
/// `length` becomes their number, even if the status is PICOSAMPLER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_save(
    sampler: *mut SamplerCell,
    buffer: *mut c_void,
    size: usize,
    length: *mut usize,
) -> Status {
    with(sampler, |state, note| {
        let (buffer, length) = (pointer::slice_mut(buffer.cast(), size)?, pointer::out(length)?);
        let needed = *length.write(state.core.saved_size());
        if size < needed {
            return Err(note.needs(needed));
        }
        state.core.save(buffer).map(drop).noted(note)
    })
}

/// Takes on saved state. The capacities may differ, but the grammar must be the same, or absent
/// from both. Since the state may have any chain, this links every stage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_restore(
    sampler: *mut SamplerCell,
    saved: *const c_void,
    size: usize,
) -> Status {
    with(sampler, |state, note| {
        state.core.restore(pointer::slice(saved.cast(), size)?).map(drop).noted(note)
    })
}
