//! The rows of `tests/data/logits/gpt2.npy`, in flash.

use bytemuck::must_cast;
use picosampler::Scaled;

pub const VOCABULARY: usize = 50_257;

pub struct Gpt2Row {
    pub f32: [f32; VOCABULARY],
    pub f16: [u16; VOCABULARY],
    pub i8: [i8; VOCABULARY],
    /// What the values of `i8` stand for.
    pub scaled: Scaled<i8>,
    /// The tokens before this row. Where they are too few, another row's prose comes first.
    pub history: [u32; 64],
}

pub static ROWS: [Gpt2Row; 4] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));
