//! The firmware with llama2.c's chain.
#![no_std]
#![no_main]

use measure::{Once, Sampler, chains, flash};

static SAMPLER: Once<Sampler> = Once::new(picosampler::const_sampler!(chains::LLAMA2, 42));

// SAFETY: this is the only call.
measure::weigh!(flash::step(unsafe { SAMPLER.take() }));
