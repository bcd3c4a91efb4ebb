//! The full mask: ready bit sets where a group can be decided at once, and a walk elsewhere.

use super::arena::{DEAD, Full, Parse, State};
use super::automaton::Automaton;
use crate::grammar::node::Node;
use crate::vocabulary::group::{self, LENGTH_BITS, LONGEST_SHAPED, SHAPED, SHAPES};
use crate::vocabulary::layout::MAX_SHARED;

/// A group with fewer bytes of records than this is quicker to walk than to reason about.
const SMALL_GROUP: usize = 256;
/// Words of the mask that are compared by length at a time.
const TILE: usize = 32;

fn set_bit(mask: &mut [u32], token: u32, value: bool) {
    if let Some(word) = mask.get_mut(token as usize / 32) {
        *word = *word & !(1 << (token % 32)) | u32::from(value) << (token % 32);
    }
}

impl Automaton<'_> {
    /// Sets the bits of the allowed tokens in a cleared mask of the vocabulary's size.
    pub fn fill_mask(&mut self, mask: &mut [u32]) -> Result<(), Full> {
        self.allow_whole_tokens(mask);
        for (group, shape) in SHAPES.iter().enumerate() {
            let is_small = self.vocabulary.span(group).len() < SMALL_GROUP;
            match if is_small { None } else { self.allowed_length(shape) } {
                Some(0) => {}
                Some(length) => self.allow_up_to(group, length, mask),
                None => self.walk(group, mask)?,
            }
        }
        self.walk(group::IRREGULAR, mask)
    }

    /// Allows what is matched by id: token items, and end tokens.
    fn allow_whole_tokens(&self, mask: &mut [u32]) {
        let count = self.vocabulary.token_count();
        let mut is_complete = false;
        for parse in self.arena.parses(self.position()) {
            is_complete |= parse == Parse::COMPLETE;
            match self.grammar.node(parse.node) {
                Node::Token { id, negated: false, .. } => set_bit(mask, id, true),
                Node::Token { id, negated: true, .. } => {
                    let before = mask.get(id as usize / 32).copied().unwrap_or(0);
                    mask.fill(!0);
                    set_bit(mask, id, before >> (id % 32) & 1 == 1);
                }
                _ => {}
            }
        }
        if let Some(last) = mask.last_mut() {
            *last &= !0 >> (count.wrapping_neg() % 32);
        }
        for (group, allowed) in [(group::BARRED, false), (group::END, is_complete)] {
            for record in self.vocabulary.records(self.vocabulary.span(group)) {
                set_bit(mask, record.id, allowed);
            }
        }
    }

    /// Allows the tokens of a shaped group that have at most `limit` characters.
    fn allow_up_to(&self, group: usize, limit: u32, mask: &mut [u32]) {
        let plane_from = |plane, start: usize| {
            let words = self.vocabulary.plane(plane).get(start..).unwrap_or_default();
            words.iter().map(|word| u32::from_le_bytes(*word))
        };
        if limit == LONGEST_SHAPED {
            mask.iter_mut().zip(plane_from(group, 0)).for_each(|(word, members)| *word |= members);
            return;
        }
        // Compares 32 lengths to a word with the limit, from the lowest bit up.
        for (tile, words) in mask.chunks_mut(TILE).enumerate() {
            let mut longer = [0; TILE];
            for bit in 0..LENGTH_BITS {
                let pairs = longer.iter_mut().zip(plane_from(SHAPED + bit, tile * TILE));
                match limit >> bit & 1 {
                    0 => pairs.for_each(|(longer, has_bit)| *longer |= has_bit),
                    _ => pairs.for_each(|(longer, has_bit)| *longer &= has_bit),
                }
            }
            let members = plane_from(group, tile * TILE);
            for ((word, members), longer) in words.iter_mut().zip(members).zip(&longer) {
                *word |= members & !longer;
            }
        }
    }

    /// Tries a group's tokens in sorted order, so that a common prefix is matched or refused once.
    fn walk(&mut self, group: usize, mask: &mut [u32]) -> Result<(), Full> {
        let vocabulary = *self.vocabulary;
        let mut span = vocabulary.span(group);
        // `path[n]` is the state after n bytes of the token last tried, for n up to `known`.
        let (mut path, mut known) = ([self.position(); MAX_SHARED + 1], 0);
        let mut refused_at = usize::MAX;
        while !span.is_empty() {
            let Some(record) = vocabulary.record(span.start) else {
                break;
            };
            if record.shared > refused_at {
                span.start = record.skip;
                continue;
            }
            let taken = match self.follow(record.bytes, known.min(record.shared), &mut path) {
                Ok(taken) => {
                    known = taken;
                    taken
                }
                Err(Full) => {
                    let (_, taken) = self.read(record.bytes)?;
                    (path[0], known) = (self.position(), 0);
                    taken
                }
            };
            if taken == record.bytes.len() {
                set_bit(mask, record.id, true);
                (span.start, refused_at) = (record.next, usize::MAX);
            } else {
                span.start = if taken == record.shared { record.skip } else { record.next };
                refused_at = taken;
            }
        }
        Ok(())
    }

    /// How many of `bytes` can be taken, going on from `path[taken]`.
    #[inline]
    fn follow(
        &mut self,
        bytes: &[u8],
        mut taken: usize,
        path: &mut [State],
    ) -> Result<usize, Full> {
        let mut state = path.get(taken).copied().ok_or(Full)?;
        while let Some(&byte) = bytes.get(taken) {
            state = self.step(state, byte)?;
            if state == DEAD {
                break;
            }
            taken += 1;
            if let Some(place) = path.get_mut(taken) {
                *place = state;
            }
        }
        Ok(taken)
    }
}
