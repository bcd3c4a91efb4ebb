//! Mean instructions a step under a tool call's grammar, with 2.5 KB and no mask buffer.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{chip, is_asked_for, rows::ROWS};
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, const_sampler};
use semihosting::println;

static GRAMMAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tool-call.bin"));
static GPT2: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary.bin"));
/// Empty without the shared data.
static LLAMA2: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tok32000.table"));

const CHAIN: Chain = Chain::new().top_k(40).temperature(0.8).dist();
const TEXT: &str = r#"{"name":"set_light","level":75,"note":"a little dimmer, please"}"#;

#[chip::entry]
fn main() -> ! {
    chip::check_counter();
    for (name, table) in [("tool-call-gpt2", GPT2), ("tool-call-tok32000", LLAMA2)] {
        if is_asked_for(name) {
            report(name, Vocabulary::from_trusted_bytes(table).unwrap());
        }
    }
    semihosting::process::exit(0)
}

/// Each step samples from the start of one of GPT-2's rows, and then accepts the text's next token.
fn report(name: &str, vocabulary: Vocabulary<'_>) {
    let matcher = Matcher::new(Grammar::from_bytes(GRAMMAR).unwrap(), vocabulary, [0; 1280]);
    let sampler: measure::Sampler = const_sampler!(CHAIN, 42);
    let mut sampler = Constrained::new(sampler, matcher.unwrap());
    let mut buffer = [0; TEXT.len()];
    let tokens = vocabulary.encode(TEXT, &mut buffer).unwrap();
    let (mut total, mut worst) = (0, 0);
    for (&token, row) in tokens.iter().zip(ROWS.iter().cycle()) {
        let logits = &row.f32[..vocabulary.token_count() as usize];
        let count = chip::instructions(&mut || {
            black_box(sampler.sample(black_box(logits)).unwrap());
            sampler.accept(token, true).unwrap();
        });
        (total, worst) = (total + u64::from(count), worst.max(count));
    }
    assert!(sampler.is_complete());
    println!("{name} {total} {0} the mean of {0}; the worst step takes {worst}", tokens.len());
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
