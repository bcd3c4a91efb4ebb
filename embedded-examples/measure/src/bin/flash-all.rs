//! The firmware with every stage and selector.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{Once, Sampler, chains, flash};
use picosampler::Chain;

static SAMPLER: Once<Sampler> = Once::new(picosampler::const_sampler!(chains::DEFAULT, 42));

/// Names all that the default chain lacks. One chain cannot hold them, so these are never run.
static THE_REST: [Chain; 2] = [
    Chain::new()
        .mask()
        .logit_bias()
        .softcap(30.0)
        .penalties(64, 1.1, 0.0, 0.0)
        .dry(0.8, 1.75, 2, 64)
        .no_repeat_ngram(3)
        .dynamic_temperature(0.8, 0.3, 1.0)
        .custom(0)
        .top_n_sigma(1.0)
        .tail_free(0.9)
        .typical(0.9)
        .top_a(0.2)
        .epsilon(3e-4)
        .eta(3e-4)
        .xtc(0.5, 0.1)
        .greedy(),
    Chain::new()
        .gumbel()
        .mirostat(5.0, 0.1, 100)
        .mirostat_v2(5.0, 0.1)
        .adaptive_p(0.3, 0.9)
        .custom_selector(),
];

measure::weigh!({
    black_box(&THE_REST);
    // SAFETY: this is the only call.
    flash::step(black_box(unsafe { SAMPLER.take() }))
});
