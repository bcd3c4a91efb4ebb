//! The tiny model's tokens, from the table that grammars need.
//!
//! The model's own table is not used, because a micro:bit's flash has no room to spare for both.

use picosampler::vocabulary::Vocabulary;

/// The tiny model's tokens, as a table for [`Vocabulary::from_trusted_bytes`].
pub static VOCABULARY_TABLE: &[u8] = include_bytes!("../vocabulary.bin");

/// No token has more bytes.
const LONGEST: usize = 16;

/// The tokens that [`tiny_model::encode`] gives: the longest match each time.
pub fn encode(vocabulary: Vocabulary, mut text: &[u8]) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let mut starts = (1..=text.len().min(LONGEST)).rev().map(|len| text.split_at(len));
        let (token, rest) =
            starts.find_map(|(start, rest)| Some((vocabulary.find(start)?, rest)))?;
        text = rest;
        Some(token)
    })
}
