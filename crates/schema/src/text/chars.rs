//! Sets of code points.

use alloc::vec::Vec;

/// One past the last code point.
pub const END: u32 = 0x11_0000;

/// The ascending code points at which membership changes, starting from "out".
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Chars(Vec<u32>);

impl Chars {
    pub fn all() -> Self {
        Self::range(0, END - 1)
    }

    pub fn range(first: u32, last: u32) -> Self {
        Self(alloc::vec![first, last + 1])
    }

    /// From ranges that ascend.
    pub fn of(ranges: &[(char, char)]) -> Self {
        let mut set = Self::default();
        ranges.iter().for_each(|&(first, last)| set.push(first.into(), u32::from(last) + 1));
        set
    }

    /// Adds `start..end`, which lies above all that the set has.
    pub fn push(&mut self, start: u32, end: u32) {
        if self.0.pop_if(|last| *last == start).is_none() {
            self.0.push(start);
        }
        self.0.push(end);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, code: u32) -> bool {
        self.0.partition_point(|&edge| edge <= code) % 2 == 1
    }

    pub fn edges(&self) -> &[u32] {
        &self.0
    }

    /// Each range's first and last code point.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self.0.chunks_exact(2).map(|pair| (pair[0], pair[1] - 1))
    }

    pub fn only_member(&self) -> Option<char> {
        let &[start, end] = &self.0[..] else { return None };
        char::from_u32(start).filter(|_| end == start + 1)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours || theirs)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours && theirs)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours && !theirs)
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::all().minus(&self) } else { self }
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Self {
        let (mut ours, mut theirs, mut edges) = (0, 0, Vec::new());
        while let Some(&edge) = self.0.get(ours).into_iter().chain(other.0.get(theirs)).min() {
            ours += usize::from(self.0.get(ours) == Some(&edge));
            theirs += usize::from(other.0.get(theirs) == Some(&edge));
            if keeps(ours % 2 == 1, theirs % 2 == 1) != (edges.len() % 2 == 1) {
                edges.push(edge);
            }
        }
        Self(edges)
    }
}
