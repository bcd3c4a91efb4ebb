//! Firmware: a chain in a constant, a sampler in a static, small number formats and a stream.

use std::sync::Mutex;

use picosampler::{Bf16, Chain, F16, F32, Logits, Row, Sampler, Scaled, Stream, const_sampler};

const CHAIN: Chain = Chain::new()
    .penalties(Chain::WHOLE_HISTORY, 1.1, 0.0, 0.0)
    .no_repeat_ngram(3)
    .last_n(8)
    .top_k(8)
    .min_p(0.01)
    .temperature(0.9)
    .gumbel();

type Small = Sampler<8, 16, 0>;

static SAMPLER: Mutex<Small> = Mutex::new(const_sampler!(CHAIN, 42));
const PAGE: [u8; Small::MAX_SAVED_SIZE] = [0xFF; Small::MAX_SAVED_SIZE];

fn step(sampler: &mut Small, logits: impl Logits) -> u32 {
    let token = sampler.sample(logits).unwrap();
    sampler.accept(token).unwrap();
    token
}

#[test]
fn every_source_from_a_static() {
    let sampler = &mut *SAMPLER.lock().unwrap();
    sampler.set_clock(Some(|| 0));
    sampler.reseed(5);
    sampler.accept_all(&[0, 1]).unwrap();
    let mut tile = [0.0; 16];
    let layer = |first: usize, tile: &mut [f32]| {
        (first..).zip(tile).for_each(|(token, logit)| *logit = (token % 17) as f32);
    };
    let tokens = [
        step(sampler, Row::new(&[0x3c00, 0x3e00, 0x3d00, 0x3c80], F16)),
        step(sampler, Row::new(&[0x3f80, 0x3fc0, 0x3fa0, 0x3f90], Bf16)),
        step(sampler, Row::new(&[3_i8, -4, 9, 8], Scaled::new(0.1).zero_point(2))),
        step(sampler, Row::new(&[30_i16, -40, 90, 80], Scaled::new(0.01))),
        step(sampler, Row::new(&[300_i32, -400, 900, 800], Scaled::new(0.001))),
        step(sampler, Stream::new(1000, F32, &mut tile, layer)),
    ];
    assert_eq!(format!("{tokens:?}"), "[3, 1, 0, 2, 2, 135]");

    let mut page = PAGE;
    sampler.save(&mut page).unwrap();
    sampler.configure(Chain::new().greedy()).unwrap();
    sampler.restore(&page).unwrap();
    assert_eq!(sampler.chain().stages().map(|stage| stage.name()).last(), Some("gumbel"));
}
