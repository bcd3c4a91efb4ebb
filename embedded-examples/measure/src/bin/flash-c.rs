//! The firmware with llama2.c's method in plain C.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::plain_c::{self, Candidate};

measure::weigh!({
    let (mut row, mut candidates) = ([0.5, 20.0, -1.0], [Candidate::EMPTY; 3]);
    // SAFETY: the lengths are equal, and the values in range.
    unsafe { plain_c::sample(black_box(&mut row), &mut candidates, 0.5) == 1 }
});
