//! The row of a pushed step: absent between calls, and one tile during a push.

use core::ops::Range;

use super::Source;
use crate::error::Problem;
use crate::kernel::{Batch, Gate, Sieve};

/// Stands for the logits that a [pushed step](crate::Pushed) is yet to be given.
#[derive(Clone, Copy, Debug)]
pub struct Tiles {
    len: usize,
    /// Whether something that cannot wait for a pass has tried to read them.
    was_read: bool,
}

impl Tiles {
    pub(crate) const fn new(len: usize) -> Self {
        Self { len, was_read: false }
    }

    pub(crate) const fn len(self) -> usize {
        self.len
    }
}

impl Source for Tiles {
    fn checked_len(&self) -> Result<usize, Problem> {
        if self.was_read { Err(Problem::NotPushable) } else { Ok(self.len) }
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn gate(&self, _: f32) -> Gate {
        Gate::OPEN
    }

    fn sift(&mut self, _: &Sieve<'_>, range: Range<usize>, _: &mut Batch) -> usize {
        self.was_read = true;
        range.end
    }
}

/// The logits from token `first` on.
pub(crate) struct Tile<'a> {
    pub first: usize,
    pub logits: &'a mut dyn Source,
}

impl Source for Tile<'_> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.logits.checked_len().map(|len| len.saturating_add(self.first))
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn gate(&self, floor: f32) -> Gate {
        self.logits.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        let (first, old) = (self.first, batch.len);
        let next = self.logits.sift(sieve, range.start - first..range.end - first, batch);
        batch.entries().ids.iter_mut().skip(old).for_each(|id| *id += first as u32);
        next + first
    }
}
