//! A group's tokens in sorted order, which can be walked like a trie.

use super::{Version, Vocabulary, v1, v2};

/// Longer common prefixes are given as this long, which bounds the memory of a walk.
pub(crate) const MAX_SHARED: usize = 15;

/// One token of a walk.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub id: u32,
    /// How many bytes it has in common with the entry that the walk gave before it.
    pub shared: usize,
    /// For a special token, its name.
    pub bytes: &'a [u8],
}

/// The tokens of a group, by their bytes and then their ids.
#[derive(Clone)]
pub(crate) struct Walk<'a>(Cursor<'a>);

#[derive(Clone)]
enum Cursor<'a> {
    One(v1::Walk<'a>),
    Two(v2::Walk<'a>),
}

impl<'a> Iterator for Walk<'a> {
    type Item = Entry<'a>;

    // Left to itself, the benchmark's build made two calls for each entry.
    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        match &mut self.0 {
            Cursor::One(walk) => walk.next(),
            Cursor::Two(walk) => walk.next(),
        }
    }
}

impl Walk<'_> {
    /// Passes over the tokens that have more than `taken` bytes in common with the last entry.
    /// From [`MAX_SHARED`] on, it may leave them.
    #[inline]
    pub fn skip_past(&mut self, taken: usize) {
        match &mut self.0 {
            Cursor::One(walk) => walk.skip_past(taken),
            Cursor::Two(walk) => walk.skip_past(taken),
        }
    }

    /// How many tokens are left, if the table numbers them.
    #[inline]
    pub fn remaining(&self) -> Option<usize> {
        if let Cursor::Two(walk) = &self.0 { Some(walk.remaining()) } else { None }
    }

    /// The id of one of the [remaining](Self::remaining) tokens.
    #[inline]
    pub fn id_ahead(&self, places: usize) -> u32 {
        if let Cursor::Two(walk) = &self.0 { walk.id_ahead(places) } else { u32::MAX }
    }

    /// The next token, if it has at least `length` bytes in common with the one before. Its text
    /// is not read.
    #[inline]
    pub fn next_under(&mut self, length: usize) -> Option<u32> {
        match &mut self.0 {
            Cursor::One(walk) => walk.next_under(length),
            Cursor::Two(walk) => walk.next_under(length),
        }
    }
}

impl<'a> Vocabulary<'a> {
    pub(crate) fn walk(&self, group: usize) -> Walk<'a> {
        Walk(match self.version() {
            Version::One(table) => Cursor::One(table.walk(group)),
            Version::Two(table) => Cursor::Two(table.walk(group)),
        })
    }

    /// A group's tokens, from the first that does not sort before `bytes`. The first entry's
    /// `shared` means nothing.
    pub(crate) fn walk_from(&self, group: usize, bytes: &[u8]) -> Walk<'a> {
        Walk(match self.version() {
            Version::One(table) => Cursor::One(table.walk_from(group, bytes)),
            Version::Two(table) => Cursor::Two(table.walk_from(group, bytes)),
        })
    }

    pub(crate) fn ids(&self, group: usize) -> impl Iterator<Item = u32> + Clone + use<'a> {
        self.walk(group).map(|entry| entry.id)
    }

    /// About how many tokens a group has; 0 only if it has none.
    pub(crate) fn group_size(&self, group: usize) -> usize {
        match self.version() {
            Version::One(table) => table.group_size(group),
            Version::Two(table) => table.ranks(group).len(),
        }
    }
}

pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
