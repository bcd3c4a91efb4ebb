//! The usual approach, written plainly: copy the row, take a full softmax, sort, cut and draw.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::rows::{ROWS, VOCABULARY};
use measure::{Once, chip};
use semihosting::println;

type Candidates = [(u32, f32); VOCABULARY];

static CANDIDATES: Once<Candidates> = Once::new([(0, 0.0); _]);

/// The default chain with penalties, for the draw `u`.
fn sample(logits: &[f32], history: &[u32], all: &mut Candidates, u: f32) -> u32 {
    for (token, (candidate, &logit)) in (0..).zip(all.iter_mut().zip(logits)) {
        *candidate = (token, logit);
    }
    for &token in history {
        let logit = logits[token as usize];
        all[token as usize].1 = if logit > 0.0 { logit / 1.1 } else { logit * 1.1 };
    }
    let max = all.iter().fold(f32::NEG_INFINITY, |max, candidate| max.max(candidate.1));
    all.iter_mut().for_each(|candidate| candidate.1 = libm::expf(candidate.1 - max));
    normalize(all);
    all.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));

    let kept = &mut all[..40];
    normalize(kept);
    let nucleus = reaching(kept, 0.95) + 1;
    let count = kept[..nucleus].partition_point(|candidate| candidate.1 >= 0.05 * kept[0].1);
    let kept = &mut kept[..count];
    kept.iter_mut().for_each(|candidate| candidate.1 = libm::powf(candidate.1, 1.0 / 0.8));
    normalize(kept);
    kept[reaching(kept, u)].0
}

fn normalize(candidates: &mut [(u32, f32)]) {
    let factor = 1.0 / candidates.iter().map(|candidate| candidate.1).sum::<f32>();
    candidates.iter_mut().for_each(|candidate| candidate.1 *= factor);
}

/// Where the running probability reaches `mass`.
fn reaching(candidates: &[(u32, f32)], mass: f32) -> usize {
    let mut sum = 0.0;
    let found = candidates.iter().position(|candidate| {
        sum += candidate.1;
        sum >= mass
    });
    found.unwrap_or(candidates.len() - 1)
}

#[chip::entry]
fn main() -> ! {
    // SAFETY: this is the only call.
    let all = unsafe { CANDIDATES.take() };
    chip::check_counter();
    for (index, row) in ROWS.iter().enumerate() {
        let mut count = 0;
        let stack = chip::peak_stack(&mut || {
            count = chip::instructions(&mut || {
                black_box(sample(black_box(&row.f32), &row.history, all, black_box(0.5)));
            });
        });
        println!("baseline-f32 {count} {VOCABULARY} row {index}");
        println!("baseline-ram {} 1 row {index}", size_of::<Candidates>() + stack);
    }
    semihosting::process::exit(0)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
