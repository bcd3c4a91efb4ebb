//! Logits whose type is known only at run time.

use core::fmt;
use core::ops::Range;

use super::{Logits, Source};
use crate::error::Problem;
use crate::kernel::{Batch, Gate, Kernel, Peaks, Sieve};

/// Any [`Logits`], for code that is reached through a function pointer and so cannot be generic.
pub struct AnyLogits<'s> {
    pub(crate) source: &'s mut dyn Source,
    /// Kept outside the source, so that a caller with only rows links no code for streams.
    is_streamed: bool,
}

impl<'s> AnyLogits<'s> {
    /// Logits that lie in memory.
    #[inline]
    pub fn row(logits: &'s mut impl Logits) -> Self {
        Self { source: logits, is_streamed: false }
    }

    /// Logits that a callback gives.
    #[inline]
    pub fn stream(logits: &'s mut impl Logits) -> Self {
        Self { source: logits, is_streamed: true }
    }
}

impl Logits for AnyLogits<'_> {}

impl Source for AnyLogits<'_> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.source.checked_len()
    }

    #[inline]
    fn is_streamed(&self) -> bool {
        self.is_streamed
    }

    fn as_scores(&self) -> Option<&[f32]> {
        self.source.as_scores()
    }

    fn gate(&self, floor: f32) -> Gate {
        self.source.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        self.source.sift(sieve, range, batch)
    }

    fn find_peaks(&self, kernel: Kernel, len: usize, peaks: &mut Peaks) -> bool {
        self.source.find_peaks(kernel, len, peaks)
    }
}

impl fmt::Debug for AnyLogits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyLogits").finish_non_exhaustive()
    }
}
