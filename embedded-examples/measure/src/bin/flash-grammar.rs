//! The firmware with the default chain under a compiled grammar.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::flash;
use picosampler::grammar::Grammar;

measure::weigh!(flash::constrained_step(Grammar::from_bytes(black_box(&[])).ok()).is_none());
