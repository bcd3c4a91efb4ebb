//! A set of token ids, in far less code than a tree takes.

use alloc::vec::Vec;

/// A bit for each token up to the highest, and so at most 2 MiB.
#[derive(Default)]
pub(super) struct TokenSet(Vec<u8>);

impl TokenSet {
    pub fn new(tokens: &[u32]) -> Self {
        let mut set = Self::default();
        tokens.iter().for_each(|&token| _ = set.insert(token));
        set
    }

    pub fn contains(&self, token: u32) -> bool {
        self.0.get(token as usize / 8).is_some_and(|byte| byte >> (token % 8) & 1 == 1)
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, token: u32) -> bool {
        let (is_new, place) = (!self.contains(token), token as usize / 8);
        self.0.resize(self.0.len().max(place + 1), 0);
        if let Some(byte) = self.0.get_mut(place) {
            *byte |= 1 << (token % 8);
        }
        is_new
    }
}
