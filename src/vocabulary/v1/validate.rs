//! Checks that every shortcut in a table agrees with its tokens' bytes.

use super::{MAX_RECORDED, PLANES, Record, Table};
use crate::vocabulary::group::{self, GROUPS, SHAPED};
use crate::vocabulary::require;
use crate::vocabulary::walk::common_prefix;

impl Table<'_> {
    pub fn validate(&self) -> Option<()> {
        let (mut at, mut seen) = (self.least_size(), 0);
        for group in 0..GROUPS {
            let span = self.span(group);
            require(span.start == at)?;
            let mut previous: Option<Record<'_>> = None;
            while at < span.end {
                let record = Record::read(self.bytes, at)?;
                require(self.locate(record.id as usize) == Some(at))?;
                require(previous.is_none_or(|it| (it.bytes, it.id) < (record.bytes, record.id)))?;
                let before = previous.map_or(&[][..], |it| it.bytes);
                require(record.shared == common_prefix(before, record.bytes).min(MAX_RECORDED))?;
                self.validate_skip(&record, span.end)?;
                self.validate_group(&record, group)?;
                (at, previous, seen) = (record.next, Some(record), seen + 1);
            }
            require(at == span.end)?;
        }
        require(seen == self.count && at == self.bytes.len())
    }

    /// Relies on the skips of later records, which are checked in their turn.
    fn validate_skip(&self, record: &Record<'_>, end: usize) -> Option<()> {
        let mut at = record.next;
        while at < end {
            let later = Record::read(self.bytes, at)?;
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
        let (id, mut bits) = (record.id as usize, 0);
        for plane in 0..PLANES {
            let from_here = self.plane(plane).word(id / 32) >> (id % 32);
            require(id + 1 < self.count || from_here <= 1)?;
            bits |= (from_here & 1) << plane;
        }
        let expected = if group < SHAPED { 1 << group | length << SHAPED } else { 0 };
        require(found == group && bits == expected)
    }
}
