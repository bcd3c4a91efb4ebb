//! Steps whose logits are at hand, or can be asked for.

use core::mem::MaybeUninit;

use picosampler::lent::AnyLogits;
use picosampler::{Candidates, F32, Request, SecondRow};

use super::{SamplerCell, State, with};
use crate::fault::{Outcome, Status};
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
    with(sampler, |state| {
        let mut logits = picosampler::Row::new(pointer::slice(logits, count)?, F32);
        state.sample(Request::new(AnyLogits::row(&mut logits)), pointer::out(token)?)
    })
}

/// Proposes the next token from logits in any format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_sample_row(
    sampler: *mut SamplerCell,
    row: *const Row,
    token: *mut u32,
) -> Status {
    with(sampler, |state| {
        let token = pointer::out(token)?;
        format::with_row(row, &mut |mut logits| {
            state.sample(Request::new(AnyLogits::row(&mut logits)), token)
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
    with(sampler, |state| {
        let token = pointer::out(token)?;
        format::with_stream(stream, &mut |mut logits| {
            state.sample(Request::new(AnyLogits::stream(&mut logits)), token)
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
    with(sampler, |state| {
        let token = pointer::out(token)?;
        format::with_row(second, &mut |second| {
            let second = SecondRow::new(second);
            format::with_row(row, &mut |mut logits| {
                state.sample(Request::new(AnyLogits::row(&mut logits)).second_row(&second), token)
            })
        })
    })
}

/// Is shown a step's token and candidates, and returns the token.
/// cbindgen:ignore
pub(super) type Reporter<'r> = &'r dyn Fn(u32, &mut Candidates<'_>) -> u32;

impl State {
    unsafe fn sample(
        &mut self,
        request: Request<'_, AnyLogits<'_>>,
        token: &mut MaybeUninit<u32>,
    ) -> Outcome {
        let Self { core, constraint, options } = self;
        let request = options.lend(request);
        let report = |token, candidates: &mut Candidates<'_>| {
            options.report(token, candidates);
            token
        };
        token.write(match constraint {
            Some(constraint) => (constraint.sample)(core, request, &report)?,
            None => core.sampler_mut().sample_and(request, report)?,
        });
        Ok(())
    }
}
