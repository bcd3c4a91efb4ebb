//! The sampler's size plus the peak stack of a pushed step, which holds the step and a tile.

use measure::rows::ROWS;
use measure::{Sampler, chains, chip};
use picosampler::{F16, F32, Finish, Format, Pushed, Request, Row, SecondRow, Tiles};
use semihosting::println;

use crate::ram::{Source, TILE, has_top_k, prepare, with_everything};

const SOURCES: [Source; 3] = [
    ("f32", |sampler, row| step(sampler, &row.f32, F32)),
    ("f16", |sampler, row| step(sampler, &row.f16, F16)),
    ("i8", |sampler, row| step(sampler, &row.i8, row.scaled)),
];

/// Runs each chain on each row, with the formats in rotation.
pub fn report(sampler: &mut Sampler) {
    let (size, step) = (size_of::<Sampler>(), size_of::<Pushed<Request<Tiles>>>());
    let mut sources = SOURCES.iter().cycle();
    for (name, chain) in chains::every_stage() {
        for ((index, row), (format, run)) in ROWS.iter().enumerate().zip(&mut sources) {
            prepare(sampler, chain, row);
            let stack = chip::peak_stack(&mut || run(sampler, row));
            let parts = format_args!("sampler {size} + stack {stack}, with a step of {step}");
            println!("ram-pushed {} 1 {parts}: {name}, row {index}, {format}", size + stack);
        }
    }
}

fn step<F: Format<Raw: bytemuck::Pod>>(sampler: &mut Sampler, row: &[F::Raw], format: F) {
    let has_top_k = has_top_k(sampler);
    let second_row = SecondRow::new(&ROWS[0].f32[..]);
    let request = with_everything(Request::pushed(row.len())).second_row(&second_row);
    // The stages that cannot wait for a tile need a `top_k` that fits the sampler.
    let request = if has_top_k { request.top_k(64) } else { request };
    let mut begun = sampler.begin_with(request);
    let step = match &mut begun {
        Ok(step) => step,
        // Such a stage, with no `top_k` to lower.
        Err(error) if error.stage().is_some() && !has_top_k => return,
        Err(error) => panic!("{error}"),
    };
    let room = &mut [bytemuck::Zeroable::zeroed(); TILE];
    let token = loop {
        while let Some(first) = step.next_needed() {
            let tile = &mut room[..TILE.min(row.len() - first)];
            tile.copy_from_slice(&row[first..][..tile.len()]);
            step.push(first, Row::new(tile, format)).unwrap();
        }
        if let Finish::Token(token) = step.finish().unwrap() {
            break token;
        }
    };
    sampler.accept(token).unwrap();
}
