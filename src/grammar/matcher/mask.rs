//! The full mask: ready bit sets where a group can be decided at once, and a walk elsewhere.

use super::arena::{DEAD, Full, Parse, State};
use super::automaton::Automaton;
use crate::grammar::node::Node;
use crate::vocabulary::MAX_SHARED;
use crate::vocabulary::group::{self, SHAPED, SHAPES};

/// A group with fewer tokens than this is quicker to walk than to reason about.
const SMALL_GROUP: usize = 16;

fn set_bit(mask: &mut [u32], token: u32, value: bool) {
    if let Some(word) = mask.get_mut(token as usize / 32) {
        *word = *word & !(1 << (token % 32)) | u32::from(value) << (token % 32);
    }
}

impl Automaton<'_> {
    /// Sets the bits of the allowed tokens in a cleared mask of the vocabulary's size.
    pub fn fill_mask(&mut self, mask: &mut [u32]) -> Result<(), Full> {
        self.allow_whole_tokens(mask);
        let mut limits = [0; SHAPED];
        for ((group, shape), limit) in SHAPES.iter().enumerate().zip(&mut limits) {
            let is_small = self.vocabulary.group_size(group) < SMALL_GROUP;
            match if is_small { None } else { self.allowed_length(shape) } {
                Some(length) => *limit = length,
                None => self.walk(group, mask)?,
            }
        }
        self.vocabulary.allow_shaped(&limits, 0, mask);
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
            self.vocabulary.ids(group).for_each(|id| set_bit(mask, id, allowed));
        }
    }

    /// Tries a group's tokens in sorted order, so that a common prefix is matched or refused once.
    fn walk(&mut self, group: usize, mask: &mut [u32]) -> Result<(), Full> {
        let mut walk = self.vocabulary.walk(group);
        // `path[n]` is the state after n bytes of the token last tried, for n up to `known`.
        let (mut path, mut known) = ([self.position(); MAX_SHARED + 1], 0);
        while let Some(entry) = walk.next() {
            let taken = match self.follow(entry.bytes, known.min(entry.shared), &mut path) {
                Ok(taken) => {
                    known = taken;
                    taken
                }
                Err(Full) => {
                    let (_, taken) = self.read(entry.bytes)?;
                    (path[0], known) = (self.position(), 0);
                    taken
                }
            };
            if taken == entry.bytes.len() {
                set_bit(mask, entry.id, true);
            } else {
                walk.skip_past(taken);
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
