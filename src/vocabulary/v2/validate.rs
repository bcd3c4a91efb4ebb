//! Checks that every shortcut in a table agrees with its tokens' bytes.

use super::layout::{self, NIBBLES, PLANES};
use super::texts::Texts;
use super::walk::Sorted;
use super::{NO_TOKEN, Table, describe};
use crate::vocabulary::group::{self, GROUPS};
use crate::vocabulary::walk::{MAX_SHARED, common_prefix};
use crate::vocabulary::{Vocabulary, require};

impl Table<'_> {
    pub fn validate(&self) -> Option<()> {
        self.validate_texts()?;
        let mut rank = 0;
        for group in 0..GROUPS {
            let ranks = self.ranks(group);
            require(ranks.start == rank && ranks.start <= ranks.end)?;
            rank = ranks.end;
            self.validate_group(group)?;
        }
        let Sorted { shared, minima, .. } = Sorted::of(self);
        let mut words = 0..self.count.div_ceil(NIBBLES);
        require(words.all(|word| minima.get(word) == shared.least_of_word(word)))?;
        let mut filling = self.count..32 * self.count.div_ceil(32);
        require(filling.all(|id| self.bits(PLANES, id) == NO_TOKEN))
    }

    /// They lie end to end, and fill their part of the table.
    fn validate_texts(&self) -> Option<()> {
        let texts = Texts::of(self);
        let start = texts.place(0)?.start;
        let end = (0..self.count).try_fold(start, |at, id| {
            let place = texts.place(id)?;
            let length = place.end.checked_sub(place.start)?;
            (place.start == at && length <= Vocabulary::MAX_TOKEN_BYTES).then_some(place.end)
        })?;
        require(start == layout::texts_at(self.count, end - start))?;
        require(self.bytes.len() == layout::table_size(self.count, end - start))
    }

    /// Each token is of this group and above the one before it, so none comes twice.
    fn validate_group(&self, group: usize) -> Option<()> {
        let (sorted, key_of, mut previous) = (Sorted::of(self), self.sort_keys(group), None);
        for rank in self.ranks(group) {
            let id = sorted.id(rank);
            let key = key_of(id)?;
            let described = describe(self.token(id)?, group == group::END);
            require(described == (group, self.bits(PLANES, id)))?;
            require(previous.is_none_or(|previous| previous < (key, id)))?;
            let shared = previous.map_or(0, |(before, _)| common_prefix(before, key));
            require(sorted.shared.get(rank) == shared.min(MAX_SHARED))?;
            previous = Some((key, id));
        }
        Some(())
    }
}
