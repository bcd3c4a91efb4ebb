//! For each node, the shortest text that finishes its sequence.

use crate::grammar::node::{self, Node, RETURN};
use crate::grammar::{Grammar, utf8};
use crate::vocabulary::Vocabulary;

/// The count where no way to finish is known, or only one that is as long as this.
pub(super) const NEVER: u16 = u16::MAX;
/// What a byte counts for if it is no token by itself, so that shortest texts avoid it.
const UNSPELLED: u16 = 256;

/// Where any of several bytes will do, `0` comes first: runs of it make long tokens.
fn by_preference() -> impl Iterator<Item = u8> {
    (0..=u8::MAX).map(|offset| b'0'.wrapping_add(offset))
}

/// The top of a parse or a frame.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: u16,
    pub count: u16,
}

impl Place {
    pub const fn at(node: u16) -> Self {
        Self { node, count: 0 }
    }
}

/// The words of storage that a limit takes.
pub(super) struct Costs<'c> {
    pub grammar: &'c Grammar<'c>,
    pub vocabulary: &'c Vocabulary<'c>,
    /// A bit for each byte that is a token.
    spelled: &'c mut [u16; 16],
    /// Not zero if some count may include a byte that is not.
    has_gaps: &'c mut u16,
    /// For each node, its count in bytes and its count in tokens.
    pub counts: &'c mut [[u16; 2]],
}

impl<'c> Costs<'c> {
    pub fn words(grammar: &Grammar<'_>) -> usize {
        16 + 1 + 2 * grammar.nodes.len()
    }

    #[inline]
    pub fn over(
        grammar: &'c Grammar<'c>,
        vocabulary: &'c Vocabulary<'c>,
        words: &'c mut [u16],
    ) -> Option<Self> {
        let (spelled, rest) = words.split_first_chunk_mut()?;
        let (has_gaps, rest) = rest.split_first_mut()?;
        Some(Self { grammar, vocabulary, spelled, has_gaps, counts: rest.as_chunks_mut().0 })
    }

    /// Whether a text with this count can surely be written a byte to a token.
    pub fn are_all_tokens(&self, bytes: u16) -> bool {
        bytes < if *self.has_gaps == 0 { NEVER } else { UNSPELLED }
    }

    /// Counts the bytes for every node, and leaves its tokens to be counted when they are needed.
    pub fn work_out(&mut self) {
        self.find_spelled_bytes();
        // Meanwhile, a node's second word is what it adds itself.
        let nodes = self.counts.len() as u16;
        for index in 0..nodes {
            let own = self.weight_of_item(index);
            *self.has_gaps |= u16::from((UNSPELLED..NEVER).contains(&own));
            self.set(index, [NEVER, own]);
        }
        // Links mostly lead forwards within a rule, and either way between rules. So sweeps go both
        // ways, and the forward one carries each change back along its rule.
        loop {
            let mut has_changed = (0..nodes).rfold(false, |any, index| self.lower(index) | any);
            for last in 0..nodes {
                let grammar = self.grammar;
                let rule = (0..last + 1).rev().filter(|&it| it == last || grammar.is_link(it));
                has_changed |= rule.take_while(|&index| self.lower(index)).count() > 0;
            }
            if !has_changed {
                break;
            }
        }
        self.counts.iter_mut().for_each(|counts| counts[1] = 0);
    }

    fn find_spelled_bytes(&mut self) {
        for (word, first) in self.spelled.iter_mut().zip((0..=u8::MAX).step_by(16)) {
            let is_token = |bit| self.vocabulary.begins(&[first | bit]) == Some(true);
            *word = (0..16).rfold(0, |word, bit| word << 1 | u16::from(is_token(bit)));
        }
        // The bytes that continue a character count alike, so that it never matters which are left.
        let continuations = &mut self.spelled[0x80 / 16..0xC0 / 16];
        *self.has_gaps = continuations.iter().any(|&word| word != !0).into();
        if *self.has_gaps != 0 {
            continuations.fill(0);
        }
    }

    pub fn set(&mut self, node: u16, counts: [u16; 2]) {
        if let Some(place) = self.counts.get_mut(usize::from(node)) {
            *place = counts;
        }
    }

    /// Both counts of a node, or of `RETURN`.
    pub fn get(&self, node: u16) -> [u16; 2] {
        self.counts.get(usize::from(node)).copied().unwrap_or_default()
    }

    pub fn bytes(&self, node: u16) -> u16 {
        self.get(node)[0]
    }

    /// Returns whether the node's links now give it a lower count.
    fn lower(&mut self, index: u16) -> bool {
        let [before, own] = self.get(index);
        let then = |next| own.saturating_add(self.bytes(next));
        let bytes = match self.grammar.node(index) {
            Node::Fork { body, next } => self.bytes(body).min(self.bytes(next)),
            Node::Call { body, next } => self.bytes(body).saturating_add(self.bytes(next)),
            Node::Repeat { .. } => self.bytes_from(Place::at(index)),
            Node::Byte { otherwise, next, .. } | Node::Text { otherwise, next, .. } => {
                then(next).min(if otherwise == RETURN { NEVER } else { self.bytes(otherwise) })
            }
            Node::OtherKey { .. } => self.way_out(index).map_or(NEVER, |(_, it)| then(it.node)),
            Node::Range { .. } | Node::Invalid => NEVER,
            _ => then(self.grammar.next(index)),
        };
        self.set(index, [bytes.min(before), own]);
        bytes < before
    }

    pub fn bytes_from(&self, Place { node: index, count }: Place) -> u16 {
        let (first, next) = match self.grammar.node(index) {
            Node::Repeat { min, body, next, .. } => {
                (min.saturating_sub(count).saturating_mul(self.bytes(body)), next)
            }
            Node::Text { start, length, next, .. } if count > 0 => {
                (self.weight_of_text(start, length, count), next)
            }
            Node::Class { next, .. } if count > 0 => (self.weight_of_character(count), next),
            _ => (0, index),
        };
        first.saturating_add(self.bytes(next))
    }

    fn weight_of_item(&self, index: u16) -> u16 {
        match self.grammar.node(index) {
            Node::Text { start, length, .. } => self.weight_of_text(start, length, 0),
            Node::OtherKey { .. } => 1,
            Node::Byte { .. } | Node::Class { .. } => {
                self.lightest_byte(Place::at(index)).map_or(NEVER, |(weight, ..)| weight)
            }
            _ => {
                let (last, mut is_possible) = (self.vocabulary.token_count() - 1, false);
                self.grammar.each_token_of(index, self.vocabulary, &mut |tokens| {
                    let mut known = *tokens.start()..last.min(*tokens.end()) + 1;
                    is_possible = is_possible || known.any(|it| self.vocabulary.can_be_item(it));
                });
                if is_possible { 1 } else { NEVER }
            }
        }
    }

    /// The byte that starts the lightest way through a byte range or a class. It comes after that
    /// way's weight, and before the progress that it makes.
    pub fn lightest_byte(&self, Place { node: index, count }: Place) -> Option<(u16, u8, u16)> {
        let (node, mut best) = (self.grammar.node(index), (NEVER, 0, 0));
        for byte in by_preference() {
            let progress = match node {
                Node::Byte { low, high, .. } if (low..=high).contains(&byte) => Some(0),
                Node::Class { ranges, .. } => {
                    utf8::advance(node::ranges_of(self.grammar.nodes, index, ranges), count, byte)
                }
                _ => None,
            };
            let Some(progress) = progress else { continue };
            let weight = self.weight(byte).saturating_add(self.weight_of_character(progress));
            if weight < best.0 {
                best = (weight, byte, progress);
            }
            if weight == 1 || matches!(node, Node::Byte { low, high, .. } if low == high) {
                break;
            }
        }
        (best.0 != NEVER).then_some(best)
    }

    /// A byte that is a token and leaves the keys at `index` from anywhere, and where it leads.
    pub fn way_out(&self, index: u16) -> Option<(u8, Place)> {
        let Node::OtherKey { start, length, next } = self.grammar.node(index) else { return None };
        let keys = self.grammar.text(start, length.into());
        let mut ways =
            by_preference().filter(|&byte| self.weight(byte) == 1 && !keys.contains(&byte));
        ways.find_map(|byte| match self.grammar.past_literal(&mut { next }, 0, byte)? {
            (node, 0) => Some((byte, Place::at(node))),
            _ => None,
        })
    }

    fn weight_of_text(&self, start: u32, length: u8, taken: u16) -> u16 {
        let rest = self.grammar.text(start, length.into()).get(taken.into()..).unwrap_or_default();
        rest.iter().fold(0, |sum, &byte| sum.saturating_add(self.weight(byte)))
    }

    /// The weight of what remains of a character.
    fn weight_of_character(&self, progress: u16) -> u16 {
        utf8::remaining(progress) * self.weight(0x80)
    }

    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    fn weight(&self, byte: u8) -> u16 {
        match self.spelled[usize::from(byte / 16)] >> (byte % 16) & 1 {
            _ if byte == 0 => NEVER,
            0 => UNSPELLED,
            _ => 1,
        }
    }
}
