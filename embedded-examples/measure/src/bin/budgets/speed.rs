//! Instructions per logit, for sampling a token and accepting it.

use core::hint::black_box;

use measure::rows::{Gpt2Row, ROWS, VOCABULARY};
use measure::{Sampler, chains, chip, is_asked_for};
use picosampler::{Chain, Error, F16, Row};
use semihosting::println;

type Sample = fn(&mut Sampler, &Gpt2Row) -> Result<u32, Error>;

const F32_ROW: Sample = |sampler, row| sampler.sample(&row.f32[..]);
const F16_ROW: Sample = |sampler, row| sampler.sample(Row::new(&row.f16, F16));
const I8_ROW: Sample = |sampler, row| sampler.sample(Row::new(&row.i8, row.scaled));

static FIGURES: [(&str, Chain, Sample); 6] = [
    ("default-f32", chains::DEFAULT_WITH_PENALTIES, F32_ROW),
    ("default-f16", chains::DEFAULT_WITH_PENALTIES, F16_ROW),
    ("default-i8", chains::DEFAULT_WITH_PENALTIES, I8_ROW),
    ("temperature-f32", chains::TEMPERATURE, F32_ROW),
    ("temperature-f16", chains::TEMPERATURE, F16_ROW),
    ("temperature-i8", chains::TEMPERATURE, I8_ROW),
];

pub fn report(sampler: &mut Sampler) {
    for (name, chain, sample) in FIGURES.iter().filter(|figure| is_asked_for(figure.0)) {
        chip::check_counter();
        for (index, row) in ROWS.iter().enumerate() {
            crate::prepare(sampler, chain, row);
            let count = chip::instructions(&mut || {
                let token = sample(sampler, black_box(row)).unwrap();
                sampler.accept(token).unwrap();
            });
            println!("{name} {count} {VOCABULARY} row {index}");
        }
    }
}
