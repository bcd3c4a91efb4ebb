//! The firmware with the default chain under a grammar that it compiles from text.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::flash;
use picosampler::grammar::Grammar;

measure::weigh!({
    let grammar = Grammar::compile(black_box(""), black_box(&mut []));
    flash::constrained_step(grammar.ok()).is_none()
});
