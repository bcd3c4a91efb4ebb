//! The firmware with every stage and selector.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{Once, Sampler, chains, flash};
use picosampler::{Chain, declared::STAGES};

static SAMPLER: Once<Sampler> = Once::new(picosampler::const_sampler!(chains::DEFAULT, 42));

/// Names every stage. One chain cannot hold them, so these are never run.
static ALL: [Chain; STAGES.len().div_ceil(Chain::MAX_STAGES)] = {
    let (mut chains, mut row) = ([Chain::new(); _], 0);
    while row < STAGES.len() {
        let chain = &mut chains[row / Chain::MAX_STAGES];
        *chain = chain.example(&STAGES[row]);
        row += 1;
    }
    chains
};

measure::weigh!({
    black_box(&ALL);
    // SAFETY: this is the only call.
    flash::step(black_box(unsafe { SAMPLER.take() }))
});
