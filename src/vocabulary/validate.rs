//! Checks that every shortcut in a table agrees with its tokens' bytes.

use super::Vocabulary;
use super::group::{self, GROUPS};
use super::layout::{self, PLANES, Record};

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Vocabulary<'_> {
    pub(super) fn validate(&self) -> Option<()> {
        require((1..=Self::MAX_TOKENS).contains(&self.count))?;
        let mut at = layout::records_at(self.count as usize);
        let mut seen = 0;
        for group in 0..GROUPS {
            let span = self.span(group);
            require(span.start == at)?;
            let mut previous: Option<Record<'_>> = None;
            while at < span.end {
                let record = self.record(at)?;
                require(self.locate(record.id) == Some(at))?;
                require(previous.is_none_or(|it| (it.bytes, it.id) < (record.bytes, record.id)))?;
                let before = previous.map_or(&[][..], |it| it.bytes);
                require(record.shared == layout::shared_prefix(before, record.bytes))?;
                self.validate_skip(&record, span.end)?;
                self.validate_group(&record, group)?;
                (at, previous, seen) = (record.next, Some(record), seen + 1);
            }
            require(at == span.end)?;
        }
        require(seen == self.count && at == self.table.len())
    }

    /// Relies on the skips of later records, which are checked in their turn.
    fn validate_skip(&self, record: &Record<'_>, end: usize) -> Option<()> {
        let mut at = record.next;
        while at < end {
            let later = self.record(at)?;
            if later.shared <= record.shared {
                break;
            }
            require(later.skip > at)?;
            at = later.skip;
        }
        require(at == record.skip)
    }

    fn validate_group(&self, record: &Record<'_>, group: usize) -> Option<()> {
        let (found, length) = group::classify(record.bytes, group == group::END);
        let mut bits = 0;
        for plane in 0..PLANES {
            let word = u32::from_le_bytes(*self.plane(plane).get(record.id as usize / 32)?);
            let from_here = word >> (record.id % 32);
            require(record.id + 1 < self.count || from_here <= 1)?;
            bits |= (from_here & 1) << plane;
        }
        require(found == group && bits == layout::plane_bits(group, length))
    }
}
