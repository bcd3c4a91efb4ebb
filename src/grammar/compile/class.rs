//! Turns a class of characters or a set of tokens, as written, into ascending ranges.

use super::error::Cause;
use super::output::Output;
use crate::grammar::node::{NO_TOKEN, Node, RETURN, bounds};
use crate::grammar::utf8::{LAST_CODE, SURROGATES};
use crate::heapsort::heapsort;

/// What a class holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Members {
    /// Unicode scalar values.
    Characters,
    Tokens,
}

/// A class whose ranges are the newest nodes of the output.
pub(super) struct OpenClass {
    index: u16,
    members: Members,
    negated: bool,
}

impl OpenClass {
    pub fn open(output: &mut Output<'_>, members: Members, negated: bool) -> Result<Self, Cause> {
        let class = Self { index: output.push(Node::Invalid)?, members, negated };
        if negated && members == Members::Characters {
            push_range(output, SURROGATES.0, SURROGATES.1)?;
        }
        Ok(class)
    }

    pub fn add(&self, output: &mut Output<'_>, low: u32, high: u32) -> Result<(), Cause> {
        if self.members == Members::Tokens {
            return push_range(output, low, high.min(self.last()));
        }
        push_range(output, low, high.min(SURROGATES.0 - 1))?;
        push_range(output, low.max(SURROGATES.1 + 1), high.min(self.last()))
    }

    fn last(&self) -> u32 {
        match self.members {
            Members::Characters => LAST_CODE,
            Members::Tokens => NO_TOKEN - 1,
        }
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
            push_range(output, gap_start, self.last())?;
        }
        let ranges = (output.nodes().len() - first) as u16;
        let node = match self.members {
            Members::Characters => Node::Class { ranges, next: RETURN },
            Members::Tokens => Node::TokenSet { ranges, next: RETURN },
        };
        output.replace(self.index, node);
        Ok(self.index)
    }
}

fn push_range(output: &mut Output<'_>, low: u32, high: u32) -> Result<(), Cause> {
    if low <= high {
        output.push(Node::Range { low, high })?;
    }
    Ok(())
}
