//! DRY's breakers, from text to tokens.

use tiny_model::{VOCABULARY, token_bytes};

pub const MAX_BREAKERS: usize = 32;

pub type Breakers = heapless::Vec<&'static [u32], MAX_BREAKERS>;

/// Each token as a sequence of one. The sampler borrows breakers, and these stay in flash.
static SEQUENCES: [[u32; 1]; VOCABULARY] = {
    let (mut sequences, mut token) = ([[0]; VOCABULARY], 0);
    while token < VOCABULARY {
        sequences[token] = [token as u32];
        token += 1;
    }
    sequences
};

/// Adds each token that contains one of `texts`, none of which is empty. False if they do not fit.
#[must_use]
pub fn find<'a>(texts: impl Iterator<Item = &'a str> + Clone, breakers: &mut Breakers) -> bool {
    let breaks = |&&[token]: &&[u32; 1]| {
        let bytes = token_bytes(token);
        texts.clone().any(|text| bytes.windows(text.len()).any(|part| part == text.as_bytes()))
    };
    SEQUENCES.iter().filter(breaks).all(|sequence| breakers.push(sequence).is_ok())
}
