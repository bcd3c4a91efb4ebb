//! Mean instructions a step of llama2.c's method in plain C, for each set of small rows.
#![no_std]
#![no_main]

use measure::plain_c::{self, Candidate};
use measure::small_rows::{ROW_SETS, RowSet};
use measure::{Sampler, chains, chip, is_asked_for};
use picosampler::{Request, const_sampler};
use semihosting::println;

const MOST_TOKENS: usize = 4096;
/// Multiples of the golden ratio spread evenly over [0, 1).
const DRAW_STEP: f32 = 0.618_034;

#[chip::entry]
fn main() -> ! {
    chip::check_counter();
    ROW_SETS.iter().for_each(report);
    semihosting::process::exit(0)
}

fn report(set: &RowSet) {
    let name = format_args!("llama2-{}-{}-plain-c", set.name, set.tokens);
    if !is_asked_for(name) {
        return;
    }
    let copy = &mut [0.0; MOST_TOKENS][..set.tokens];
    let candidates = &mut [Candidate::EMPTY; MOST_TOKENS][..set.tokens];
    let mut judge: Sampler = const_sampler!(chains::LLAMA2, 42);
    let (mut total, mut worst, mut draw) = (0, 0, 0.0);
    for row in set.rows() {
        // llama2.c overwrites the model's own row, so this copy is not counted.
        copy.copy_from_slice(row);
        draw = (draw + DRAW_STEP) % 1.0;
        let mut token = 0;
        let count = chip::instructions(&mut || {
            // SAFETY: the lengths are equal, and the build script has checked the rows.
            token = unsafe { plain_c::sample(copy, candidates, draw) };
        });
        (total, worst) = (total + u64::from(count), worst.max(count));
        check(&mut judge, row, draw, token);
    }
    println!("{name} {total} {} the mean; the worst step takes {worst}", set.rows().len());
}

/// The token must be where `draw` points in picosampler's nucleus, laid out likeliest first.
fn check(judge: &mut Sampler, row: &[f32], draw: f32, token: u32) {
    const ROUNDING: f32 = 1e-3;
    let shares = judge.sample_and(Request::new(row), |_, nucleus| {
        let likelier = (0..).zip(row).filter(|&(_, &logit)| logit > row[token as usize]);
        let before: f32 = likelier.map(|(other, _)| nucleus.probability(other)).sum();
        (before, nucleus.probability(token))
    });
    let (before, own) = shares.unwrap();
    assert!(own > 0.0, "the C chose {token}, which is outside the nucleus");
    let span = before - ROUNDING..before + own + ROUNDING;
    assert!(span.contains(&draw), "the C chose {token} for {draw}, which is not in {span:?}");
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
