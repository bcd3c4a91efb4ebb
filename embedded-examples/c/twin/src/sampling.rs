//! `story.c` and `tool_call.c`, as a Rust program would have them.
#![allow(static_mut_refs)]

use core::mem::MaybeUninit;
use core::slice::from_raw_parts;

use picosampler::Chain;
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;

type Sampler = picosampler::Sampler<64, 64, 0>;

#[repr(C)]
struct Setup {
    seed: u64,
    temperature: f32,
    top_p: f32,
    vocabulary: *const u8,
    grammar: *const u8,
    vocabulary_size: usize,
    grammar_size: usize,
}

#[repr(C)]
struct Piece {
    token: u32,
    is_end: bool,
    bytes: *const u8,
    length: usize,
}

// Not `Option`s, whose `None` need not be zeros and would then take flash.
static mut STORY: MaybeUninit<Sampler> = MaybeUninit::uninit();
static mut CALL: MaybeUninit<Constrained<&mut [u16], [u32; 0], 64, 64, 0>> = MaybeUninit::uninit();
static mut STORAGE: [u16; 2048] = [0; _];

#[unsafe(no_mangle)]
unsafe extern "C" fn start_text(setup: &Setup) -> bool {
    let story = || unsafe {
        let chain = Chain::new().temperature(setup.temperature).top_p(setup.top_p).dist();
        STORY.write(Sampler::new(chain, setup.seed).ok()?);
        Some(())
    };
    let call = || unsafe {
        let chain = Chain::new().top_k(40).temperature(setup.temperature).dist();
        let sampler = Sampler::new(chain, setup.seed).ok()?;
        let table = from_raw_parts(setup.vocabulary, setup.vocabulary_size);
        let vocabulary = Vocabulary::from_trusted_bytes(table).ok()?;
        let grammar =
            Grammar::from_bytes(from_raw_parts(setup.grammar, setup.grammar_size)).ok()?;
        let mut matcher = Matcher::new(grammar, vocabulary, STORAGE.as_mut_slice()).ok()?;
        matcher.set_limit(Some(48)).ok()?;
        CALL.write(Constrained::new(sampler, matcher));
        Some(())
    };
    if cfg!(feature = "story") { story() } else { call() }.is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn next_piece(logits: *const f32, count: usize, piece: &mut Piece) -> bool {
    let logits = unsafe { from_raw_parts(logits, count) };
    let story = |piece: &mut Piece| {
        let sampler = unsafe { STORY.assume_init_mut() };
        piece.token = sampler.sample(logits).ok()?;
        sampler.accept(piece.token).ok()
    };
    let call = |piece: &mut Piece| {
        let sampler = unsafe { CALL.assume_init_mut() };
        let token = sampler.sample(logits).ok()?;
        sampler.accept(token, true).ok()?;
        let vocabulary = sampler.matcher()?.vocabulary();
        let (bytes, is_end) = (vocabulary.bytes(token)?, vocabulary.is_end(token));
        *piece = Piece { token, is_end, bytes: bytes.as_ptr(), length: bytes.len() };
        Some(())
    };
    if cfg!(feature = "story") { story(piece) } else { call(piece) }.is_some()
}
