//! Which tokens a token item matches.

use core::ops::RangeInclusive;

use super::Grammar;
use super::node::{self, Node};
use crate::vocabulary::{Vocabulary, group};

impl Grammar<'_> {
    /// The node after the token item at `index`, if there is one and it matches.
    pub(super) fn past_token(
        &self,
        index: u16,
        vocabulary: &Vocabulary<'_>,
        token: u32,
    ) -> Option<u16> {
        match self.node(index) {
            Node::Token { id, negated, next } => ((id == token) != negated).then_some(next),
            Node::TokenSet { ranges, next } => {
                let (low, _) = node::range_from(node::ranges_of(self.nodes, index, ranges), token)?;
                (low <= token).then_some(next)
            }
            Node::Special { entries, negated, next } if vocabulary.is_in(token, group::CONTROL) => {
                let name = vocabulary.name(token);
                let mut entries = node::ranges_of(self.nodes, index, entries).iter();
                let is_listed = entries.any(|entry| match node::bounds(entry) {
                    (id, 0) => id == token,
                    (start, length) => name == Some(self.text(start, length as usize)),
                });
                (is_listed != negated).then_some(next)
            }
            _ => None,
        }
    }

    /// Shows the ids that the node at `index` matches, if it is a token item.
    pub(super) fn each_token_of(
        &self,
        index: u16,
        vocabulary: &Vocabulary<'_>,
        show: &mut dyn FnMut(RangeInclusive<u32>),
    ) {
        match self.node(index) {
            Node::Token { id, negated: false, .. } => show(id..=id),
            Node::Token { id, negated: true, .. } => {
                id.checked_sub(1).into_iter().for_each(|before| show(0..=before));
                show(id + 1..=u32::MAX);
            }
            Node::TokenSet { ranges, .. } => {
                let ranges = node::ranges_of(self.nodes, index, ranges);
                ranges.iter().map(node::bounds).for_each(|(low, high)| show(low..=high));
            }
            Node::Special { .. } => {
                let matches = |&id: &u32| self.past_token(index, vocabulary, id).is_some();
                vocabulary.ids(group::CONTROL).filter(matches).for_each(|id| show(id..=id));
            }
            _ => {}
        }
    }
}
