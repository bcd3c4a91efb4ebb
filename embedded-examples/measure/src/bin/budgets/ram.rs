//! The sampler's size plus the peak stack of a step, with its request and a stream's tile.

use measure::rows::{Gpt2Row, ROWS, VOCABULARY};
use measure::{Sampler, chains, chip, is_asked_for};
use picosampler::{
    Candidates, Chain, CustomSelector, CustomStage, F16, F32, Format, Logits, Request, Row,
    SecondRow, Stream, TryStream, const_sampler,
};
use semihosting::println;

pub const TILE: usize = 32;
static ALLOWED: [u32; VOCABULARY.div_ceil(32)] = [!0x0100_0000; _];

/// A name, and a step that takes the row in that way.
pub type Source = (&'static str, fn(&mut Sampler, &Gpt2Row));

const SOURCES: [Source; 7] = [
    ("f32 slice", |sampler, row| step(sampler, &row.f32[..])),
    ("f16 stream", |sampler, row| streamed_step(sampler, &row.f16, F16)),
    ("i8 slice", |sampler, row| step(sampler, Row::new(&row.i8, row.scaled))),
    ("f32 stream", |sampler, row| streamed_step(sampler, &row.f32, F32)),
    ("f16 slice", |sampler, row| step(sampler, Row::new(&row.f16, F16))),
    ("i8 stream", |sampler, row| streamed_step(sampler, &row.i8, row.scaled)),
    ("fallible f32 stream", |sampler, row| fallible_step(sampler, &row.f32)),
];

/// What most users pay: one chain, a slice and no request.
pub fn report_plain_steps(sampler: &mut Sampler) {
    for (name, chain) in [("ram-default", &chains::DEFAULT), ("ram-llama2", &chains::LLAMA2)] {
        for (index, row) in ROWS.iter().enumerate().filter(|_| is_asked_for(name)) {
            crate::prepare(sampler, chain, row);
            let stack = chip::peak_stack(&mut || {
                let token = sampler.sample(&row.f32[..]).unwrap();
                sampler.accept(token).unwrap();
            });
            let size = size_of::<Sampler>();
            println!("{name} {} 1 sampler {size} + stack {stack}: row {index}", size + stack);
        }
    }
}

/// Readies the sampler for a row, with the lists that its stages need and a few new tokens.
pub fn prepare(sampler: &mut Sampler, chain: &Chain, row: &Gpt2Row) {
    *sampler = const_sampler!(chains::DEFAULT, 42);
    crate::prepare(sampler, chain, row);
    sampler.set_example_lists().unwrap();
    sampler.end_prompt();
    sampler.accept_all(&[0, 0, 0, 0, 1]).unwrap();
    sampler.set_bias(&[(13, -1.0), (262, 0.5), (50_256, f32::NEG_INFINITY)]).unwrap();
    sampler.set_breakers(&[&[198], &[25], &[1, 366]]).unwrap();
}

/// Runs each chain on each row with the sources in rotation, since every combination would take
/// minutes. Then it repeats the deepest runs from every source.
pub fn report(sampler: &mut Sampler) {
    let mut deepest = [(0, &("default", chains::DEFAULT), 0); SOURCES.len()];
    let mut sources = (0..SOURCES.len()).cycle();
    for chain in chains::every_stage() {
        for (row, source) in (0..ROWS.len()).zip(&mut sources) {
            let stack = measure(sampler, chain, row, &SOURCES[source]);
            if stack > deepest[source].0 {
                deepest[source] = (stack, chain, row);
            }
        }
    }
    // Sources differ in depth, so each one's deepest run may be the deepest of all.
    for (_, chain, row) in deepest {
        for source in &SOURCES {
            measure(sampler, chain, row, source);
        }
    }
}

fn measure(sampler: &mut Sampler, chain: &(&str, Chain), row: usize, source: &Source) -> usize {
    prepare(sampler, &chain.1, &ROWS[row]);
    let stack = chip::peak_stack(&mut || source.1(sampler, &ROWS[row]));
    let (size, chain, source) = (size_of::<Sampler>(), chain.0, source.0);
    println!("ram {} 1 sampler {size} + stack {stack}: {chain}, row {row}, {source}", size + stack);
    stack
}

fn streamed_step<F: Format<Raw: bytemuck::Pod>>(sampler: &mut Sampler, row: &[F::Raw], format: F) {
    let fill = |first: usize, tile: &mut [F::Raw]| {
        tile.copy_from_slice(&row[first..][..tile.len()]);
    };
    let tile = &mut [bytemuck::Zeroable::zeroed(); TILE];
    step(sampler, Stream::new(row.len(), format, tile, fill));
}

fn fallible_step(sampler: &mut Sampler, row: &[f32]) {
    let fill = |first: usize, tile: &mut [f32]| {
        let fetched = row.get(first..first + tile.len()).ok_or("past the row");
        fetched.map(|fetched| tile.copy_from_slice(fetched))
    };
    let tile = &mut [0.0; TILE];
    TryStream::new(row.len(), F32, tile, fill).run(|logits| step(sampler, logits)).unwrap();
}

fn step(sampler: &mut Sampler, logits: impl Logits) {
    let second_row = SecondRow::new(&ROWS[0].f32[..]);
    let request = with_everything(Request::new(logits)).second_row(&second_row);
    let request = if has_top_k(sampler) { request.top_k(200) } else { request };
    let token = sampler.sample_with(request).unwrap();
    sampler.accept(token).unwrap();
}

/// Adds everything that a call can lend.
pub fn with_everything<L>(request: Request<'_, L>) -> Request<'_, L> {
    request
        .ban(&[0, 628])
        .bias(&[(11, 0.25), (290, -0.5)])
        .breakers(&[&[30], &[9]])
        .allow(&ALLOWED)
        .mask(&|token| token != 257)
        .texts(&["0", "1", "2"])
        .stages(&[&Custom])
        .selector(&Custom)
}

pub fn has_top_k(sampler: &Sampler) -> bool {
    sampler.chain().stages().any(|stage| stage.name() == "top_k")
}

struct Custom;

impl CustomStage for Custom {
    fn name(&self) -> &'static str {
        "favour even tokens"
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        if token.is_multiple_of(2) { logit + 0.5 } else { logit }
    }
}

impl CustomSelector for Custom {
    fn name(&self) -> &'static str {
        "best"
    }

    fn select(
        &self,
        candidates: &mut Candidates<'_>,
        _draw: &mut dyn FnMut() -> u64,
    ) -> Result<u32, &'static str> {
        Ok(candidates.best().ok_or("there is no candidate")?.token)
    }
}
