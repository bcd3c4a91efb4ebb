//! Measures the sampler's instructions and RAM. The command line names the figures wanted.
#![no_std]
#![no_main]

mod pushed;
mod ram;
mod speed;

use measure::{Once, Sampler, chains, chip, is_asked_for, rows::Gpt2Row};
use picosampler::{Chain, const_sampler};

static SAMPLER: Once<Sampler> = Once::new(const_sampler!(chains::DEFAULT, 42));

#[chip::entry]
fn main() -> ! {
    // SAFETY: this is the only call.
    let sampler = unsafe { SAMPLER.take() };
    speed::report(sampler);
    ram::report_plain_steps(sampler);
    if is_asked_for("ram") {
        ram::report(sampler);
    }
    if is_asked_for("ram-pushed") {
        pushed::report(sampler);
    }
    semihosting::process::exit(0)
}

/// Readies the sampler for a row, with a full history.
fn prepare(sampler: &mut Sampler, chain: &Chain, row: &Gpt2Row) {
    sampler.configure(*chain).unwrap();
    sampler.reset();
    sampler.accept_all(&row.history).unwrap();
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
