//! Steps whose logits are at hand, or can be asked for.

use picosampler::lent::AnyLogits;
use picosampler::{F32, Request, SecondRow};

use super::options::{Call, Whole};
use super::{SamplerCell, State, with};
use crate::fault::{Note, Outcome, Status};
use crate::format::{self, Row, Stream};
use crate::pointer;

/// Proposes the next token. The logits are only read; NaN and -INFINITY are never chosen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_sample(
    sampler: *mut SamplerCell,
    logits: *const f32,
    count: usize,
    token: *mut u32,
) -> Status {
    with(sampler, |state, note| {
        let mut logits = picosampler::Row::new(pointer::slice(logits, count)?, F32);
        state.sample(&mut Request::new(AnyLogits::row(&mut logits)), token, note)
    })
}

/// Proposes the next token from logits in any format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_sample_row(
    sampler: *mut SamplerCell,
    row: *const Row,
    token: *mut u32,
) -> Status {
    with(sampler, |state, note| {
        format::with_row(row, &mut |mut logits| {
            state.sample(&mut Request::new(AnyLogits::row(&mut logits)), token, note)
        })
    })
}

/// Proposes the next token from a callback's logits. It asks for no tile that a grammar or a mask
/// rules out, and for the others once in each pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_sample_stream(
    sampler: *mut SamplerCell,
    stream: *const Stream,
    token: *mut u32,
) -> Status {
    with(sampler, |state, note| {
        format::with_stream(stream, note, &mut |mut logits, note| {
            state.sample(&mut Request::new(AnyLogits::stream(&mut logits)), token, note)
        })
    })
}

/// Proposes the next token for a chain with guidance. `second` has the logits that it moves away
/// from: the model's, after a negative prompt and the same new tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_sample_guided(
    sampler: *mut SamplerCell,
    row: *const Row,
    second: *const Row,
    token: *mut u32,
) -> Status {
    with(sampler, |state, note| {
        format::with_row(second, &mut |second| {
            let second = SecondRow::new(second);
            format::with_row(row, &mut |mut logits| {
                state.sample(
                    &mut Request::new(AnyLogits::row(&mut logits)).second_row(&second),
                    token,
                    note,
                )
            })
        })
    })
}

impl State {
    #[inline]
    unsafe fn sample(
        &mut self,
        request: &mut Whole<'_, '_>,
        token: *mut u32,
        note: &mut Note,
    ) -> Outcome {
        // No reference is held, since a callback may use the same variable.
        pointer::out(token)?;
        let Self { core, constraint, options } = self;
        let call = &mut Call { options, token, note };
        match constraint {
            Some(constraint) => (constraint.sample)(core, request, call),
            None => (options.sample)(core.sampler_mut(), request, call),
        }
    }
}
