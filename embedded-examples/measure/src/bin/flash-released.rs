//! The firmware with the stages and selectors of the first release.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{Once, Sampler, chains, flash};

/// The code of the first stage that came later.
const LATER: u32 = 26;

static SAMPLER: Once<Sampler> = Once::new(picosampler::const_sampler!(chains::DEFAULT, 42));
static RELEASED: flash::Rows = flash::rows_below(LATER);

measure::weigh!({
    black_box(&RELEASED);
    // SAFETY: this is the only call.
    flash::step(black_box(unsafe { SAMPLER.take() }))
});
