//! Turns a character class, as written, into ascending ranges of Unicode scalar values.

use super::error::Cause;
use super::output::Output;
use crate::grammar::node::{Node, RETURN, bounds};
use crate::grammar::utf8::{LAST_CODE, SURROGATES};
use crate::heapsort::heapsort;

/// A class whose ranges are the newest nodes of the output.
pub(super) struct OpenClass {
    index: u16,
    negated: bool,
}

impl OpenClass {
    pub fn open(output: &mut Output<'_>, negated: bool) -> Result<Self, Cause> {
        let class = Self { index: output.push(Node::Invalid)?, negated };
        if negated {
            push_range(output, SURROGATES.0, SURROGATES.1)?;
        }
        Ok(class)
    }

    pub fn add(&self, output: &mut Output<'_>, low: u32, high: u32) -> Result<(), Cause> {
        push_range(output, low, high.min(SURROGATES.0 - 1))?;
        push_range(output, low.max(SURROGATES.1 + 1), high.min(LAST_CODE))
    }

    /// Returns the class's node.
    pub fn close(self, output: &mut Output<'_>) -> Result<u16, Cause> {
        let first = usize::from(self.index) + 1;
        let written = output.split().0.get_mut(first..).unwrap_or_default();
        heapsort(written, |a, b| bounds(&a).0 < bounds(&b).0);

        // Results overwrite the written ranges, and never catch up with the one being read.
        let (mut read, mut kept, mut gap_start) = (first, first, 0);
        let range_at = |output: &Output<'_>, at: usize| output.nodes().get(at).map(bounds);
        while let Some((low, mut high)) = range_at(output, read) {
            while let Some(more) = range_at(output, read).filter(|more| more.0 <= high + 1) {
                (high, read) = (high.max(more.1), read + 1);
            }
            let (from, until) = if self.negated { (gap_start, low) } else { (low, high + 1) };
            if from < until {
                output.replace(kept as u16, Node::Range { low: from, high: until - 1 });
                kept += 1;
            }
            gap_start = high + 1;
        }
        output.truncate(kept);
        if self.negated {
            push_range(output, gap_start, LAST_CODE)?;
        }
        let ranges = (output.nodes().len() - first) as u16;
        output.replace(self.index, Node::Class { ranges, next: RETURN });
        Ok(self.index)
    }
}

fn push_range(output: &mut Output<'_>, low: u32, high: u32) -> Result<(), Cause> {
    if low <= high {
        output.push(Node::Range { low, high })?;
    }
    Ok(())
}
