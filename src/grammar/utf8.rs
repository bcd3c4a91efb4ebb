//! Matches a character class a byte at a time, as strict UTF-8.
//!
//! The progress through a character is one `u16`:
//!
//! | Value | Meaning |
//! |---|---|
//! | 0 | between characters |
//! | 1 to 3 | this many continuation bytes remain, and any will do |
//! | `0x10000 >> n` plus the bits so far | `n` bytes remain, and they matter |
//!
//! Forgetting the bits as soon as they stop mattering keeps the matcher's states few.

use super::node::{RawNode, range_from};

pub(super) const LAST_CODE: u32 = 0x10_FFFF;
pub(super) const SURROGATES: (u32, u32) = (0xD800, 0xDFFF);

/// The progress after `byte`, or `None` if no way to finish the character is in `ranges`.
pub(super) fn advance(ranges: &[RawNode], progress: u16, byte: u8) -> Option<u16> {
    let byte = u32::from(byte);
    // `length` is the number of continuation bytes, wherever an overlong form is still possible.
    let (bits, remaining, length) = match (progress, byte) {
        (0, 0..=0x7F) => (byte, 0, 0),
        (0, 0xC0..=0xDF) => (byte & 0x1F, 1, 1),
        (0, 0xE0..=0xEF) => (byte & 0x0F, 2, 2),
        (0, 0xF0..=0xF7) => (byte & 0x07, 3, 3),
        (1..=3, 0x80..=0xBF) => return Some(progress - 1),
        (0x2000.., 0x80..=0xBF) => {
            let before = progress.leading_zeros() + 1;
            let bits = u32::from(progress) ^ (0x10000 >> before);
            (bits << 6 | byte & 0x3F, before - 1, before)
        }
        _ => return None,
    };
    let first = bits << (6 * remaining);
    let last = first | ((1 << (6 * remaining)) - 1);
    let shortest_form = first.max(match length {
        0 => 0,
        1 => 0x80,
        2 => 0x800,
        _ => 0x10000,
    });
    let (low, high) = range_from(ranges, shortest_form)?;
    if low.max(shortest_form) > last {
        None
    } else if low <= first && last <= high && first == shortest_form {
        Some(remaining as u16)
    } else {
        Some((0x10000 >> remaining | bits) as u16)
    }
}

/// How many bytes of the character remain.
pub(super) fn remaining(progress: u16) -> u16 {
    if progress <= 3 { progress } else { progress.leading_zeros() as u16 + 1 }
}

/// Whether `advance` could have returned `progress`, for some class.
pub(super) fn is_progress(progress: u16) -> bool {
    matches!(progress, 0..=3 | 0x2000..=0x2004 | 0x4000..=0x410F | 0x8002..=0xC3FF)
}

/// The bytes of any code up to 21 bits, surrogates included, last byte first.
pub(super) fn bytes_backwards(code: u32) -> impl DoubleEndedIterator<Item = u8> {
    let (continuations, lead) = match code {
        0..0x80 => (0, 0),
        0x80..0x800 => (1, 0xC0),
        0x800..0x10000 => (2, 0xE0),
        _ => (3, 0xF0),
    };
    (0..continuations + 1).map(move |place| {
        let bits = (code >> (6 * place)) as u8;
        if place == continuations { lead | bits } else { 0x80 | bits & 0x3F }
    })
}
