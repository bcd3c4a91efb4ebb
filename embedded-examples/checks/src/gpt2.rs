//! Samples the GPT-2 rows where they lie, as f16 and as i8.

use measure::{Sampler, chains, rows::ROWS};
use picosampler::{Chain, F16, Logits, Request, Row, const_sampler};

use crate::{print, println};

const STEPS: usize = 2;

static CHAINS: [(&str, Chain); 5] = [
    ("default", chains::DEFAULT_WITH_PENALTIES),
    ("top_p", Chain::new().top_p(0.95).dist()),
    ("temperature", chains::TEMPERATURE),
    ("gumbel", Chain::new().penalties(64, 1.1, 0.0, 0.0).gumbel()),
    ("mirostat_v2", Chain::new().mirostat_v2(5.0, 0.1)),
];

/// A line for each chain, row and format, with each step's token and number of survivors.
#[inline(never)]
pub fn report() {
    let mut sampler: Sampler = const_sampler!(chains::DEFAULT, 42);
    for (name, chain) in &CHAINS {
        for (index, row) in ROWS.iter().enumerate() {
            sampler.configure(*chain).unwrap();
            sampler.accept_all(&row.history).unwrap();
            print!("gpt2 {name} row {index} f16:");
            steps(&mut sampler, Row::new(&row.f16, F16));
            print!("gpt2 {name} row {index} i8:");
            steps(&mut sampler, Row::new(&row.i8, row.scaled));
        }
    }
}

fn steps(sampler: &mut Sampler, logits: impl Logits + Copy) {
    for _ in 0..STEPS {
        let request = Request::new(logits);
        let (token, count) =
            sampler.sample_and(request, |token, kept| (token, kept.count())).unwrap();
        sampler.accept(token).unwrap();
        print!(" {token} of {count}");
    }
    println!();
}
