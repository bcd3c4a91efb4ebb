//! Answers the conformance cases, in the JSON that `tests/conformance/check.py` reads.

use measure::rows::ROWS;
use picosampler::{Candidate, Chain, Error, Request, Sampler, const_sampler};

use crate::{print, println};

struct Case {
    /// As a JSON string.
    name: &'static str,
    chain: Chain,
    biases: &'static [&'static [(u32, f32)]],
    breakers: &'static [&'static [&'static [u32]]],
    history: &'static [u32],
    /// Each step's logits and draw.
    steps: &'static [(&'static [f32], f32)],
}

static CASES: &[Case] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

#[inline(never)]
pub fn report() {
    for case in CASES {
        print!(r#"{{"name": {}, "steps": ["#, case.name);
        match answer(case) {
            Ok(()) => println!("]}}"),
            Err(error) => println!(r#"], "error": "{}"}}"#, error.kind().code()),
        }
    }
}

fn answer(case: &Case) -> Result<(), Error> {
    let mut sampler: Sampler<64, 256, 256> = const_sampler!(Chain::new().greedy(), 0);
    sampler.configure(case.chain)?;
    for (nth, bias) in case.biases.iter().enumerate() {
        sampler.set_nth_bias(nth, bias)?;
    }
    for (nth, breakers) in case.breakers.iter().enumerate() {
        sampler.set_nth_breakers(nth, breakers)?;
    }
    sampler.accept_all(case.history)?;
    for (index, &(logits, u)) in case.steps.iter().enumerate() {
        let mut top = [Candidate::default(); 5];
        let (token, count, shown) = sampler
            .sample_and(Request::new(logits).draw(u), |token, candidates| {
                (token, candidates.count(), candidates.top(&mut top).len())
            })?;
        sampler.accept(token)?;
        print!(r#"{}{{"token": {token}, "count": {count}, "top": ["#, separator(index));
        for (index, top) in top[..shown].iter().enumerate() {
            print!("{}[{}, {:e}]", separator(index), top.token, top.probability());
        }
        print!("]}}");
    }
    Ok(())
}

fn separator(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}
