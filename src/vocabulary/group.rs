//! The groups that tokens are filed under.
//!
//! Most tokens are plain words or numbers. When a grammar treats all the text of some shape alike,
//! a ready bit mask settles that whole group and none of its tokens is read.

/// One kind of character: an inclusive range for each of its bytes.
pub(crate) type Pattern = &'static [(u8, u8)];
pub(crate) type Alphabet = &'static [Pattern];

/// The tokens that are a character of `first`, then any number of `rest`.
pub(crate) struct Shape {
    pub first: Alphabet,
    pub rest: Alphabet,
}

const TAIL: (u8, u8) = (0x80, 0xBF);
const SPACE: Alphabet = &[&[(b' ', b' ')]];
const DIGIT: Alphabet = &[&[(b'0', b'9')]];
const LOWER: Alphabet = &[&[(b'a', b'z')]];
const LETTER: Alphabet = &[&[(b'a', b'z')], &[(b'A', b'Z')]];
/// What a quoted string holds without escapes. The rows past ASCII are Unicode's table 3-7.
const TEXT: Alphabet = &[
    &[(b']', b'~')],
    &[(b'#', b'[')],
    &[(b' ', b'!')],
    &[(0xC2, 0xDF), TAIL],
    &[(0xE0, 0xE0), (0xA0, 0xBF), TAIL],
    &[(0xE1, 0xEC), TAIL, TAIL],
    &[(0xED, 0xED), (0x80, 0x9F), TAIL],
    &[(0xEE, 0xEF), TAIL, TAIL],
    &[(0xF0, 0xF0), (0x90, 0xBF), TAIL, TAIL],
    &[(0xF1, 0xF3), TAIL, TAIL, TAIL],
    &[(0xF4, 0xF4), (0x80, 0x8F), TAIL, TAIL],
];
pub(crate) const ASCII_TEXT: Alphabet = TEXT.split_at(3).0;

/// Groups 0 to 7. A token belongs to the first that fits. These are part of the table's format.
#[rustfmt::skip]
pub(crate) const SHAPES: &[Shape; SHAPED] = &[
    Shape { first: DIGIT, rest: DIGIT },
    Shape { first: SPACE, rest: DIGIT },
    Shape { first: LOWER, rest: LOWER },
    Shape { first: SPACE, rest: LOWER },
    Shape { first: LETTER, rest: LETTER },
    Shape { first: SPACE, rest: LETTER },
    Shape { first: ASCII_TEXT, rest: ASCII_TEXT },
    Shape { first: TEXT, rest: TEXT },
];
/// In this many of the shapes, each character is one byte.
pub(crate) const ONE_BYTE_SHAPES: usize = SHAPED - 1;
/// The last shape, which holds all the others, and the code points in it.
pub(crate) const PLAIN: &Shape = &SHAPES[SHAPED - 1];
pub(crate) const PLAIN_CODES: [(u32, u32); 5] =
    [(0x20, 0x21), (0x23, 0x5B), (0x5D, 0x7E), (0x80, 0xD7FF), (0xE000, 0x10_FFFF)];
pub(crate) const SHAPED: usize = 8;
/// Tokens with bytes that fit no shape.
pub(crate) const IRREGULAR: usize = 8;
/// Tokens without bytes.
pub(crate) const CONTROL: usize = 9;
/// Tokens that hold a zero byte, which no grammar allows.
pub(crate) const BARRED: usize = 10;
/// End-of-sequence tokens.
pub(crate) const END: usize = 11;
pub(crate) const GROUPS: usize = 12;

pub(crate) const LENGTH_BITS: usize = 5;
/// The most characters in a token that has a shape.
pub(crate) const LONGEST_SHAPED: u32 = (1 << LENGTH_BITS) - 1;

/// A token's group and, if it has a shape, its length in characters.
pub(super) fn classify(bytes: &[u8], is_end: bool) -> (usize, u32) {
    if is_end {
        return (END, 0);
    }
    if bytes.is_empty() {
        return (CONTROL, 0);
    }
    for (group, shape) in SHAPES.iter().enumerate() {
        if let Some(length) = shape.measure(bytes) {
            return (group, length);
        }
    }
    let has_zero = bytes.iter().fold(false, |found, &byte| found | (byte == 0));
    (if has_zero { BARRED } else { IRREGULAR }, 0)
}

impl Shape {
    fn measure(&self, mut bytes: &[u8]) -> Option<u32> {
        let mut alphabet = self.first;
        for length in 1..=LONGEST_SHAPED {
            bytes = alphabet.iter().find_map(|pattern| {
                let (character, rest) = bytes.split_at_checked(pattern.len())?;
                let mut pairs = character.iter().zip(*pattern);
                pairs.all(|(byte, (low, high))| (low..=high).contains(&byte)).then_some(rest)
            })?;
            if bytes.is_empty() {
                return Some(length);
            }
            alphabet = self.rest;
        }
        None
    }
}
