//! The RAM that the JSON grammar adds to a sampler: its matcher, and the deeper stack of a step.
//! Also the stack that compiling it takes.
#![no_std]
#![no_main]

use measure::{Sampler, chains, chip, rows::ROWS};
use picosampler::Chain;
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use semihosting::println;

static JSON: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/json.bin"));
static GPT2: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary.bin"));

/// The storage that the guide advises for JSON, and no mask buffer.
type Json = Constrained<'static, [u16; 1280], [u32; 0], 64, 64>;

const TOP_P: Chain = Chain::new().top_p(0.95).dist();

/// The tokens of a text that has every kind of value.
const TEXT: [&str; 13] =
    ["{\"", "a", "\":[", "-", "1", ".", "5", ",", "null", ",\"", "\\", "\"\"", "]}"];

#[chip::entry]
fn main() -> ! {
    let vocabulary = Vocabulary::from_bytes(GPT2).unwrap();
    let matcher = Matcher::new(Grammar::from_bytes(JSON).unwrap(), vocabulary, [0; _]).unwrap();
    let sampler = picosampler::const_sampler!(chains::DEFAULT, 42);
    let json: &mut Json = &mut Constrained::new(sampler, matcher);

    // Without a cut before it, `top_p` asks the grammar from its deepest frame. That is slow.
    report(json, "top_p", &TOP_P, &TEXT[..2]);
    report(json, "default", &chains::DEFAULT, &TEXT);
    assert!(json.is_complete());
    report_compiling();
    semihosting::process::exit(0)
}

#[inline(never)]
fn report_compiling() {
    let mut storage = [0; 2308];
    let stack = chip::peak_stack(&mut || {
        assert!(Grammar::compile(picosampler::grammar::JSON, &mut storage).is_ok());
    });
    println!("compiling {stack} 1 stack");
}

fn report(json: &mut Json, name: &str, chain: &Chain, text: &[&str]) {
    json.sampler_mut().configure(*chain).unwrap();
    json.reset();
    let (mut plain, mut constrained) = (0, 0);
    for (piece, row) in text.iter().zip(ROWS.iter().cycle()) {
        let token = json.matcher().unwrap().vocabulary().find(piece).unwrap();
        plain = plain.max(chip::peak_stack(&mut || {
            json.sampler_mut().sample(&row.f32[..]).unwrap();
        }));
        constrained = constrained.max(chip::peak_stack(&mut || {
            json.sample(&row.f32[..]).unwrap();
            json.accept(token, true).unwrap();
        }));
    }
    let (size, stack) = (size_of::<Json>() - size_of::<Sampler>(), constrained - plain);
    println!("json {} 1 matcher {size} + stack {stack}: {name}", size + stack);
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
