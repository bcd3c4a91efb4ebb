//! A model writes commands under a JSON Schema, and the firmware parses and obeys them. There is no
//! allocator: `build.rs` has compiled the schema. It runs in QEMU, on a Cortex-M0.
//!
//! The tiny model has never seen JSON, so its commands are valid but not wise.
#![no_std]
#![no_main]

use picosampler::grammar::{Constrained, ConstrainedError, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Sampler, Scaled, Stream};
use semihosting::{println, process};
use serde::Deserialize;
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode};

static GRAMMAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/commands.bin"));
static TOKENS: &[u8] = include_bytes!("../../story/vocabulary.bin");

const MATCHER_WORDS: usize = 640 + include!(concat!(env!("OUT_DIR"), "/limit_words.rs"));
const CHAIN: Chain = Chain::new().top_k(40).temperature(4.0).dist();
const PROMPT: &[u8] = b"She said";
/// Every command is complete within this many tokens, the end token included.
const LIMIT: u32 = 31;
/// The schema's longest text has 90 bytes.
const LONGEST_TEXT: usize = 96;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command<'t> {
    Light { room: Room, level: u8 },
    Heat(u8),
    Say(&'t str),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Room {
    Hall,
    Library,
    Parlour,
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let vocabulary = Vocabulary::from_trusted_bytes(TOKENS).unwrap();
    let grammar = Grammar::from_bytes(GRAMMAR).unwrap();
    let (mut words, mut buffer) = ([0; MATCHER_WORDS], [0; LONGEST_TEXT]);
    for seed in 1..=12 {
        let mut matcher = Matcher::new(grammar, vocabulary, &mut words[..]).unwrap();
        matcher.set_limit(Some(LIMIT)).unwrap();
        let length = write(matcher, vocabulary, seed, &mut buffer).unwrap();
        let text = str::from_utf8(&buffer[..length]).unwrap();
        match serde_json_core::from_str(text).unwrap().0 {
            Command::Light { room, level } => println!("{text} => light: {room:?} at {level}%"),
            Command::Heat(celsius) => println!("{text} => heat: {celsius} degrees"),
            Command::Say(words) => println!("{text} => say: {words}"),
        }
    }
    process::exit(0)
}

/// Has the model write one command into `text`, and returns its length.
fn write(
    matcher: Matcher<'_, &mut [u16]>,
    vocabulary: Vocabulary<'_>,
    seed: u64,
    text: &mut [u8],
) -> Result<usize, ConstrainedError> {
    let mut sampler = Constrained::new(Sampler::<64, 0, 0>::new(CHAIN, seed)?, matcher);
    let (mut model, mut tile, mut length) = (Model::new(), [0; 32], 0);
    encode(PROMPT).for_each(|token| model.push(token));
    loop {
        let output_layer = |first, tile: &mut [i32]| model.logits(first, tile);
        let logits = Stream::new(VOCABULARY, Scaled::new(LOGIT_SCALE), &mut tile, output_layer);
        let token = sampler.sample(logits)?;
        if token == END {
            return Ok(length);
        }
        sampler.accept(token, true)?;
        model.push(token);
        let bytes = vocabulary.bytes(token).unwrap_or_default();
        text[length..][..bytes.len()].copy_from_slice(bytes);
        length += bytes.len();
    }
}
