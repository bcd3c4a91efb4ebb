//! Sets of stacks. A union is a list of frames that holds none twice, and shares its tail.

use core::iter::successors;
use core::ops::Range;

use super::arena::{Arena, Full, Parse};
use crate::grammar::node::RETURN;

impl<W: AsRef<[u16]>> Arena<W> {
    /// `set`, and what is left of it after each of its frames but the last.
    fn tails(&self, set: u16) -> impl Iterator<Item = u16> {
        successors(Some(set), |&tail| Some(self.split_union(tail)?.1))
    }

    fn first_of(&self, set: u16) -> u16 {
        self.split_union(set).map_or(set, |(first, _)| first)
    }

    /// The frames of a union. Any other frame is its own only member.
    pub fn members(&self, set: u16) -> impl Iterator<Item = u16> {
        self.tails(set).map(|tail| self.first_of(tail))
    }
}

impl Arena<&mut [u16]> {
    /// The stacks of both. If one holds all of the other, it is that one, so that a text which goes
    /// round in a loop comes back to the same state.
    pub fn unite(&mut self, a: u16, b: u16) -> Result<u16, Full> {
        let is_longer = self.tails(b).count() > self.tails(a).count();
        let (base, mut more) = if is_longer { (b, a) } else { (a, b) };
        let mut union = base;
        while self.tails(base).all(|tail| tail != more) {
            let first = self.first_of(more);
            if self.members(base).all(|member| member != first) {
                union = self.intern_frame(Parse { node: RETURN, count: first, parent: union })?;
            }
            let Some((_, rest)) = self.split_union(more) else { break };
            more = rest;
        }
        Ok(union)
    }

    /// Adds `parse` to a part of the draft that has one parse for each top, and returns the part's
    /// new end, which may be one further. The tops ascend, so equal sets give equal states.
    pub fn merge(&mut self, part: Range<usize>, parse: Parse) -> Result<usize, Full> {
        let before = part.clone().rfind(|&index| self.drafted(index).top() <= parse.top());
        if let Some(twin) = before.filter(|&index| self.drafted(index).top() == parse.top()) {
            let parent = self.unite(self.drafted(twin).parent, parse.parent)?;
            self.set_drafted(twin, Parse { parent, ..parse });
            return Ok(part.end);
        }
        let place = before.map_or(part.start, |index| index + 1);
        for index in (place..part.end).rev() {
            self.set_drafted(index + 1, self.drafted(index));
        }
        self.set_drafted(place, parse);
        Ok(part.end + 1)
    }
}
