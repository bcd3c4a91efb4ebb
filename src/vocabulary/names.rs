//! Finds special tokens by their names.

use super::walk::common_prefix;
use super::{Vocabulary, group};

/// A special token's name in a text.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub token: u32,
    pub start: usize,
    pub end: usize,
}

impl Vocabulary<'_> {
    /// The lowest special token with this name.
    pub(super) fn find_by_name(&self, name: &[u8]) -> Option<u32> {
        self.name_at(name, 0).filter(|found| found.end == name.len()).map(|found| found.token)
    }

    /// The name that starts first in `text`, and of those the longest.
    pub(super) fn first_name(&self, text: &[u8]) -> Option<Mention> {
        (0..text.len()).find_map(|start| self.name_at(text, start))
    }

    fn name_at(&self, text: &[u8], start: usize) -> Option<Mention> {
        let rest = text.get(start..)?;
        let mut best: Option<Mention> = None;
        let mut offer = |token: u32, name: &[u8]| {
            let end = start + name.len();
            let is_better = |it: Mention| end > it.end || (end == it.end && token < it.token);
            if !name.is_empty() && rest.starts_with(name) && best.is_none_or(is_better) {
                best = Some(Mention { token, start, end });
            }
        };
        let mut walk = self.walk_from(group::CONTROL, rest.get(..1)?);
        while let Some(entry) = walk.next().filter(|entry| entry.bytes <= rest) {
            offer(entry.id, entry.bytes);
            walk.skip_past(common_prefix(entry.bytes, rest));
        }
        self.end_tokens().for_each(|token| offer(token, self.name(token).unwrap_or_default()));
        best
    }
}
