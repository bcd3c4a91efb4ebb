//! Text to tokens and back. Ids follow the order of the tokens' bytes, so encoding is a search.

use core::ops::Range;

/// The number of tokens: [`END`], all 256 single bytes and 767 longer pieces.
pub const VOCABULARY: usize = 1024;

/// The end of a chapter, and the only token without bytes.
pub const END: u32 = 0;

/// Little-endian `u16` offsets, one more than there are tokens, then the bytes they delimit.
static TABLE: (&[u8], &[u8]) =
    include_bytes!("../data/vocabulary.bin").split_at(2 * (VOCABULARY + 1));

/// The text of a token: empty for [`END`] and for an id outside the vocabulary.
#[must_use]
pub fn token_bytes(token: u32) -> &'static [u8] {
    let (offsets, text) = TABLE;
    let Some(&[start, end, ..]) = offsets.as_chunks().0.get(token as usize..) else {
        return &[];
    };
    let span = usize::from(u16::from_le_bytes(start))..usize::from(u16::from_le_bytes(end));
    text.get(span).unwrap_or_default()
}

/// Splits any bytes into tokens, taking the longest match each time, as in training.
pub fn encode(mut text: &[u8]) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let token = longest_match(text)?;
        text = text.get(token_bytes(token).len()..)?;
        Some(token)
    })
}

fn longest_match(text: &[u8]) -> Option<u32> {
    let mut longest = None;
    // The tokens that agree with the text so far. They are adjacent, with the shortest first.
    let mut agreeing = 0..VOCABULARY as u32;
    for (position, byte) in text.iter().enumerate() {
        let byte_of = |token| token_bytes(token).get(position);
        agreeing.start = partition_point(agreeing.clone(), |token| byte_of(token) < Some(byte));
        agreeing.end = partition_point(agreeing.clone(), |token| byte_of(token) == Some(byte));
        if agreeing.is_empty() {
            break;
        }
        if token_bytes(agreeing.start).len() == position + 1 {
            longest = Some(agreeing.start);
        }
    }
    longest
}

/// The first of `tokens` that is not `before`, by bisection.
fn partition_point(mut tokens: Range<u32>, before: impl Fn(u32) -> bool) -> u32 {
    while !tokens.is_empty() {
        let middle = tokens.start.midpoint(tokens.end);
        if before(middle) {
            tokens.start = middle + 1;
        } else {
            tokens.end = middle;
        }
    }
    tokens.start
}
