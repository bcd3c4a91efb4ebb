//! Version 2 of the table, which is the one written. `docs/vocabulary.md` describes it.
//!
//! The tokens' texts lie end to end in id order. Beside them, a token costs under five bytes: ten
//! bits to find its text, nine to class it, its id in the sorted order, and four bits by which that
//! order is walked.

mod layout;
mod texts;
mod validate;
mod walk;
mod write;

use core::ops::Range;

pub(super) use layout::{COUNT_AT, FORMAT, table_size};
pub(super) use walk::Walk;
pub(super) use write::{Listing, write};

use super::Token;
use super::group::{self, SHAPED};
use super::planes::Plane;
use crate::table::read_u32;
use layout::{CODE_BITS, STARTS_AT};
use texts::Texts;

/// A token's code is its group, plus this if the group has no shape and the text is a name.
const NAMED: usize = 4;
/// The code of the ids that fill up the planes' last word. No token has it.
const NO_TOKEN: usize = group::BARRED | NAMED;
/// The planes of the code's bits that are worth [`NAMED`] and [`SHAPED`].
const NAMED_PLANE: usize = NAMED.ilog2() as usize;
const UNSHAPED_PLANE: usize = SHAPED.ilog2() as usize;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
}

/// A token's group, and its bit in each plane with the first plane lowest.
fn describe(token: Token<'_>, is_end: bool) -> (usize, usize) {
    let (bytes, named) = match token {
        Token::Text(bytes) => (bytes, 0),
        Token::Special(name) => (&[][..], if name.is_empty() { 0 } else { NAMED }),
    };
    let (group, length) = group::classify(bytes, is_end);
    (group, group | named | (length as usize) << CODE_BITS)
}

impl<'a> Table<'a> {
    /// The size of all but the texts.
    pub fn least_size(&self) -> usize {
        table_size(self.count, 0)
    }

    fn plane(&self, plane: usize) -> Plane<'a> {
        let start = |plane| layout::plane_at(self.count, plane);
        Plane::at(self.bytes, start(plane)..start(plane + 1))
    }

    pub fn length_plane(&self, bit: usize) -> Plane<'a> {
        self.plane(CODE_BITS + bit)
    }

    fn has_bit(&self, plane: usize, id: usize) -> bool {
        let byte = self.bytes.get(layout::plane_at(self.count, plane) + id / 8);
        byte.is_some_and(|byte| byte >> (id % 8) & 1 == 1)
    }

    /// A token's bit in each of the first planes.
    fn bits(&self, planes: usize, id: usize) -> usize {
        (0..planes).rfold(0, |bits, plane| bits << 1 | usize::from(self.has_bit(plane, id)))
    }

    fn group_of(&self, id: usize) -> usize {
        let code = self.bits(CODE_BITS, id);
        if code < SHAPED { code } else { code & !NAMED }
    }

    pub fn is_in(&self, id: usize, group: usize) -> bool {
        // One plane tells most tokens from the groups that are asked about at every step.
        id < self.count
            && self.has_bit(UNSHAPED_PLANE, id) == (group >= SHAPED)
            && self.group_of(id) == group
    }

    pub fn token(&self, id: usize) -> Option<Token<'a>> {
        let text = Texts::of(self).get(id)?;
        let is_named = self.has_bit(UNSHAPED_PLANE, id) && self.has_bit(NAMED_PLANE, id);
        Some(if is_named { Token::Special(text) } else { Token::Text(text) })
    }

    /// What a group's tokens are sorted by. Names do not move end tokens, whose order shows.
    fn sort_keys(self, group: usize) -> impl Fn(usize) -> Option<&'a [u8]> {
        let texts = Texts::of(&self);
        move |id| if group == group::END { self.token(id).map(Token::bytes) } else { texts.get(id) }
    }

    /// The places of a group's tokens in the sorted order.
    pub fn ranks(&self, group: usize) -> Range<usize> {
        let start = |group| read_u32(self.bytes, STARTS_AT + 4 * group) as usize;
        start(group)..start(group + 1).min(self.count)
    }

    /// The tokens of one word of a mask that have no shape.
    pub fn unshaped(&self, word: usize) -> u32 {
        self.plane(UNSHAPED_PLANE).word(word)
    }

    /// Sets the bits of the tokens that are in one of these shaped `groups`, and not `refused`.
    pub fn allow(&self, groups: u8, first_word: usize, refused: &mut [u32], mask: &mut [u32]) {
        let plane = |plane| self.plane(plane).words_from(first_word);
        if groups != u8::MAX {
            // Looks the three low bits of 32 codes up in `groups`, halving it with each bit.
            let is_out = |group: u8| u32::from(groups >> group & 1).wrapping_sub(1);
            let pick = |bit: u32, clear: u32, set: u32| clear ^ (clear ^ set) & bit;
            for (refused, (one, (two, four))) in
                refused.iter_mut().zip(plane(0).zip(plane(1).zip(plane(2))))
            {
                let pair = |first| pick(one, is_out(first), is_out(first + 1));
                *refused |= pick(four, pick(two, pair(0), pair(2)), pick(two, pair(4), pair(6)));
            }
        }
        for ((word, unshaped), refused) in mask.iter_mut().zip(plane(UNSHAPED_PLANE)).zip(refused) {
            *word |= !(unshaped | *refused);
        }
    }
}
