//! The firmware with every stage and selector, and with the code for their lists.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{Once, Sampler, chains, flash};
use picosampler::List;

static SAMPLER: Once<Sampler> = Once::new(picosampler::const_sampler!(chains::DEFAULT, 42));
static ALL: flash::Rows = flash::rows_below(u32::MAX);

measure::weigh!({
    black_box(&ALL);
    // SAFETY: this is the only call.
    let sampler = black_box(unsafe { SAMPLER.take() });
    sampler.end_prompt();
    sampler.set_tokens(black_box(List::EndTokens), black_box(&[])).is_ok() && flash::step(sampler)
});
