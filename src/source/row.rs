//! Logits that lie in memory.

use core::fmt;
use core::ops::Range;

use super::{F32, Format, Source};
use crate::error::Problem;
use crate::kernel::{Batch, Encoding, Gate, Kernel, Peaks, Sieve};

/// A slice of logits in any [`Format`]. A slice of `f32` needs no wrapper.
///
/// ```
/// use picosampler::{Chain, F16, Row, Sampler, Scaled};
///
/// let mut sampler: Sampler = Sampler::new(Chain::new().greedy(), 0)?;
/// assert_eq!(sampler.sample(Row::new(&[0x3c00, 0x4200, 0xc000], F16))?, 1);
/// assert_eq!(sampler.sample(Row::new(&[-20i8, 3, 90], Scaled::new(0.125)))?, 2);
/// # Ok::<(), picosampler::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Row<'a, F: Format> {
    raw: &'a [F::Raw],
    format: F,
}

impl<'a, F: Format> Row<'a, F> {
    /// The logit of token `i` is `raw[i]`, read as `format`.
    pub const fn new(raw: &'a [F::Raw], format: F) -> Self {
        Self { raw, format }
    }
}

impl<F: Format> fmt::Debug for Row<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row").field("len", &self.raw.len()).finish_non_exhaustive()
    }
}

impl<F: Format> Source for Row<'_, F> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.format.is_valid().then_some(self.raw.len()).ok_or(Problem::BadScale)
    }

    fn as_scores(&self) -> Option<&[f32]> {
        F::as_scores(self.raw)
    }

    fn gate(&self, floor: f32) -> Gate {
        self.format.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        sieve.sift(&self.format, self.raw, 0, range, batch)
    }

    fn find_peaks(&self, kernel: Kernel, len: usize, peaks: &mut Peaks) -> bool {
        self.raw.get(..len).is_some_and(|row| kernel.find_peaks(&self.format, row, peaks))
    }
}

impl<T: AsRef<[f32]> + ?Sized> Source for &T {
    fn checked_len(&self) -> Result<usize, Problem> {
        Ok(T::as_ref(self).len())
    }

    fn as_scores(&self) -> Option<&[f32]> {
        Some(T::as_ref(self))
    }

    fn gate(&self, floor: f32) -> Gate {
        F32.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        Row::new(T::as_ref(self), F32).sift(sieve, range, batch)
    }

    fn find_peaks(&self, kernel: Kernel, len: usize, peaks: &mut Peaks) -> bool {
        Row::new(T::as_ref(self), F32).find_peaks(kernel, len, peaks)
    }
}
