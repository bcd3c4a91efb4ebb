//! The full mask: ready bit sets where a group can be decided at once, and a walk elsewhere.

use core::ops::RangeInclusive;

use super::HAS_FLASH_TO_SPARE;
use super::arena::{Full, Parse};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::vocabulary::group::{self, LONGEST_SHAPED, ONE_BYTE_SHAPES, SHAPED, SHAPES};

/// A group with fewer tokens than this is quicker to walk than to reason about.
const SMALL_GROUP: usize = 16;

fn set_bit(mask: &mut [u32], token: u32, value: bool) {
    if let Some(word) = mask.get_mut(token as usize / 32) {
        *word = *word & !(1 << (token % 32)) | u32::from(value) << (token % 32);
    }
}

/// Sets the bits of those `tokens` that the mask has a place for.
pub(super) fn set_bits(mask: &mut [u32], tokens: RangeInclusive<u32>) {
    let (low, high) = tokens.into_inner();
    for (word, index) in mask.iter_mut().zip(0..high / 32 + 1).skip(low as usize / 32) {
        let from = if index == low / 32 { low % 32 } else { 0 };
        let to = if index == high / 32 { high % 32 } else { 31 };
        *word |= !0 << from & !0 >> (31 - to);
    }
}

impl Automaton<'_> {
    /// Sets the bits of the allowed tokens in a cleared mask of the vocabulary's size.
    pub fn fill_mask(&mut self, mask: &mut [u32]) -> Result<(), Full> {
        self.each_token_item(&mut |tokens| set_bits(mask, tokens))?;
        if let Some(last) = mask.last_mut() {
            *last &= !0 >> (self.vocabulary.token_count().wrapping_neg() % 32);
        }
        for (group, allowed) in [(group::BARRED, false), (group::END, self.is_complete())] {
            self.vocabulary.ids(group).for_each(|id| set_bit(mask, id, allowed));
        }
        let limits = self.each_text(&mut |_, token| {
            set_bit(mask, token, true);
            true
        })?;
        self.vocabulary.allow_shaped(&limits, 0, mask);
        Ok(())
    }

    /// Shows the ids that the token items at the position name. States may move.
    pub fn each_token_item(
        &mut self,
        show: &mut dyn FnMut(RangeInclusive<u32>),
    ) -> Result<(), Full> {
        let parses =
            if self.grammar.has_token_items { self.arena.parse_count(self.position()) } else { 0 };
        for index in 0..parses {
            let node = self.arena.parse(self.position(), index).node;
            let fits = |this: &mut Self, position| {
                let parent = this.arena.parse(position, index).parent;
                this.fits(Cursor::lone(Parse::new(this.grammar.next(node), parent)))
            };
            if self.grammar.node(node).is_token_item() && self.with_room(self.position(), fits)? {
                self.grammar.each_token_of(node, self.vocabulary, show);
            }
        }
        Ok(())
    }

    /// Finds the tokens that are allowed as text. Returns the most characters allowed for each group
    /// that can be decided at once, and shows `allow` each token of the others, with its group. It
    /// returns whether it wants the rest of that group.
    pub fn each_text(
        &mut self,
        allow: &mut dyn FnMut(usize, u32) -> bool,
    ) -> Result<[u32; SHAPED], Full> {
        // Inside a string, one answer serves every shape. A chip seldom comes here from there.
        let for_all = if HAS_FLASH_TO_SPARE { self.allowed_plain_length() } else { None };
        let takes_ascii = HAS_FLASH_TO_SPARE && for_all.is_none() && self.allows_all_ascii();
        let mut limits = [0; SHAPED];
        for ((group, shape), limit) in SHAPES.iter().enumerate().zip(&mut limits) {
            let length = match for_all {
                None if takes_ascii && group < ONE_BYTE_SHAPES => Some(LONGEST_SHAPED),
                None if self.vocabulary.group_size(group) >= SMALL_GROUP => {
                    self.allowed_length(self.position(), shape)
                }
                _ => for_all,
            };
            match length {
                Some(length) => *limit = length,
                None => self.walk(group, false, allow)?,
            }
        }
        self.walk(group::IRREGULAR, for_all > Some(0), allow)?;
        Ok(limits)
    }
}
