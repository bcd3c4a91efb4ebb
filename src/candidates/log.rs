//! The operations that a step has recorded so far.

use heapless::Vec;

use super::Op;
use super::scan::Edits;
use crate::MAX_STAGES;

/// One for each stage; the mask, the bans and two biases, which need no stage; and a report's.
const MAX_OPS: usize = MAX_STAGES + 5;

pub(super) struct Log {
    ops: Vec<Op, MAX_OPS>,
    /// Who recorded each, to name it if it leaves no candidates.
    origins: Vec<u8, MAX_OPS, u8>,
    /// Who is recording.
    pub origin: u8,
    /// The operations before this one are hidden.
    first: u8,
    /// How many operations some candidate has been seen to reach.
    pub reached: u8,
    /// How scans avoid the tokens that the masks rule out.
    pub skipping: Skipping,
    /// Set once there is an operation other than a cut of the best.
    pub edits: Option<&'static Edits>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Skipping {
    Nothing,
    /// They read the runs of tokens that the operations name.
    Runs,
    /// Within those, they pick just the tokens of the call's bit mask, which allows few.
    Bits,
    /// They pick the tokens in the first lazy mask's candidate words.
    Candidates,
}

/// What [`Log::hide`] changed.
pub(super) struct Hidden {
    first: u8,
    len: u8,
    reached: u8,
    skipping: Skipping,
}

impl Log {
    #[inline]
    pub fn new() -> Self {
        let (ops, origins) = (Vec::new(), Vec::new());
        Self {
            ops,
            origins,
            origin: 0,
            first: 0,
            reached: 0,
            skipping: Skipping::Nothing,
            edits: None,
        }
    }

    pub fn ops(&self) -> &[Op] {
        self.ops.get(self.first.into()..).unwrap_or_default()
    }

    /// `is_reached` says that a candidate is known to be left before `op`.
    pub fn push(&mut self, op: Op, is_reached: bool) {
        let has_room = self.ops.push(op).is_ok() && self.origins.push(self.origin).is_ok();
        debug_assert!(has_room, "a step records at most `MAX_OPS` operations");
        if is_reached {
            self.reached = self.ops().len() as u8;
        }
    }

    /// The origin of the last operation that a candidate reached.
    pub fn culprit(&self) -> Option<u8> {
        self.origins.get(usize::from(self.reached).wrapping_sub(1)).copied()
    }

    /// Hides the operations so far, until [`Self::restore`].
    pub fn hide(&mut self) -> Hidden {
        let Self { first, reached, skipping, .. } = *self;
        let len = self.ops.len() as u8;
        (self.first, self.skipping) = (len, Skipping::Nothing);
        Hidden { first, len, reached, skipping }
    }

    pub fn restore(&mut self, Hidden { first, len, reached, skipping }: Hidden) {
        self.ops.truncate(len.into());
        self.origins.truncate(len.into());
        (self.first, self.reached, self.skipping) = (first, reached, skipping);
    }
}
