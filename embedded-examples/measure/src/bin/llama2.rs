//! Mean instructions a step of llama2.c's chain, for each set of small rows and each capacity.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::small_rows::{ROW_SETS, RowSet};
use measure::{chains, chip, is_asked_for};
use picosampler::{Sampler, const_sampler};
use semihosting::println;

#[chip::entry]
fn main() -> ! {
    chip::check_counter();
    for set in ROW_SETS {
        for report in [report::<8>, report::<16>, report::<64>, report::<256>] {
            report(set);
        }
    }
    semihosting::process::exit(0)
}

fn report<const CANDIDATES: usize>(set: &RowSet) {
    let name = format_args!("llama2-{}-{}-c{CANDIDATES}", set.name, set.tokens);
    if !is_asked_for(name) {
        return;
    }
    let mut sampler: Sampler<CANDIDATES, 64> = const_sampler!(chains::LLAMA2, 42);
    let (mut total, mut worst) = (0, 0);
    for row in set.rows() {
        let count = chip::instructions(&mut || {
            let token = sampler.sample(black_box(row)).unwrap();
            sampler.accept(token).unwrap();
        });
        (total, worst) = (total + u64::from(count), worst.max(count));
    }
    println!("{name} {total} {} the mean; the worst step takes {worst}", set.rows().len());
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
