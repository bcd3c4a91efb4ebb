//! The operations that a step has recorded so far.

use core::ops::Range;

use heapless::Vec;

use super::{Context, Op};
use crate::MAX_STAGES;

/// One for each stage; the mask, the bans and two biases, which need no stage; and a report's.
const MAX_OPS: usize = MAX_STAGES + 5;

/// The next run of tokens in a range that is worth reading.
pub(crate) type NextRun = fn(&Context<'_>, Range<usize>) -> Range<usize>;

pub(crate) struct Log {
    ops: Vec<Op, MAX_OPS>,
    /// Who recorded each, to name it if it leaves no candidates.
    origins: Vec<u8, MAX_OPS, u8>,
    /// The operations before this one are hidden.
    first: u8,
    /// Set with a bit mask's operation, so that scans jump over its empty words.
    pub next_run: Option<NextRun>,
}

/// What [`Log::hide`] changed.
pub(crate) struct Hidden {
    shown: Range<u8>,
    next_run: Option<NextRun>,
}

impl Log {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ops: Vec::new(), origins: Vec::new(), first: 0, next_run: None }
    }

    pub fn ops(&self) -> &[Op] {
        self.ops.get(self.first.into()..).unwrap_or_default()
    }

    pub fn push(&mut self, op: Op, origin: u8) {
        // `MAX_OPS` covers the longest chain.
        let _ = (self.ops.push(op), self.origins.push(origin));
    }

    /// Undoes the last operation, and returns its origin.
    pub fn pop(&mut self) -> Option<u8> {
        self.next_run = None;
        self.ops.pop().and(self.origins.pop())
    }

    /// Hides the operations so far, until [`Self::restore`].
    pub fn hide(&mut self) -> Hidden {
        let shown = self.first..self.ops.len() as u8;
        self.first = shown.end;
        Hidden { shown, next_run: self.next_run.take() }
    }

    pub fn restore(&mut self, hidden: Hidden) {
        self.ops.truncate(hidden.shown.end.into());
        self.origins.truncate(hidden.shown.end.into());
        (self.first, self.next_run) = (hidden.shown.start, hidden.next_run);
    }
}
