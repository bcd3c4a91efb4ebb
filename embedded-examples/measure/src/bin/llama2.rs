//! Mean instructions a step of llama2.c's chain, for each set of small rows and each capacity.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::small_rows::{ROW_SETS, RowSet};
use measure::{chains, chip, is_asked_for};
use picosampler::{Error, Finish, Sampler, const_sampler};
use semihosting::println;

const TILE: usize = 32;

#[chip::entry]
fn main() -> ! {
    chip::check_counter();
    for set in ROW_SETS {
        report::<8>(set, "c8", from_slice);
        report::<16>(set, "c16", from_slice);
        report::<64>(set, "c64", from_slice);
        report::<256>(set, "c256", from_slice);
        report::<64>(set, "pushed", from_tiles);
    }
    semihosting::process::exit(0)
}

fn from_slice<const C: usize>(sampler: &mut Sampler<C, 64>, row: &[f32]) -> Result<u32, Error> {
    sampler.sample(row)
}

fn from_tiles<const C: usize>(sampler: &mut Sampler<C, 64>, row: &[f32]) -> Result<u32, Error> {
    let mut step = sampler.begin(row.len())?;
    loop {
        while let Some(needed) = step.next_needed() {
            let first = needed / TILE * TILE;
            step.push(first, &row[first..first + TILE])?;
        }
        if let Finish::Token(token) = step.finish()? {
            return Ok(token);
        }
    }
}

fn report<const C: usize>(
    set: &RowSet,
    variant: &str,
    sample: fn(&mut Sampler<C, 64>, &[f32]) -> Result<u32, Error>,
) {
    let name = format_args!("llama2-{}-{}-{variant}", set.name, set.tokens);
    if !is_asked_for(name) {
        return;
    }
    let mut sampler = const_sampler!(chains::LLAMA2, 42);
    let (mut total, mut worst) = (0, 0);
    for row in set.rows() {
        let count = chip::instructions(&mut || {
            let token = sample(&mut sampler, black_box(row)).unwrap();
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
