//! The second row of a guided step.

use core::cell::RefCell;
use core::fmt;
use core::ops::Range;

use super::Logits;
use crate::error::Problem;
use crate::kernel::{Batch, Hint, Kernel, Sieve};

/// The logits that [`Chain::guidance`](crate::Chain::guidance) moves away from: the model's, after
/// a negative prompt and the same new tokens. Like the first row it may be a stream, and is never
/// stored or written.
///
/// ```
/// use picosampler::{Chain, Request, Sampler, SecondRow};
///
/// let mut sampler: Sampler = Sampler::new(Chain::new().guidance(3.0).greedy(), 0)?;
/// let unprompted = SecondRow::new(&[2.0, 0.0]);
/// assert_eq!(sampler.sample_with(Request::new(&[2.0, 1.5]).second_row(&unprompted))?, 1);
/// # Ok::<(), picosampler::Error>(())
/// ```
pub struct SecondRow<L>(RefCell<L>);

impl<L: Logits> SecondRow<L> {
    /// These logits, to be [lent](crate::Request::second_row) for one step.
    pub const fn new(logits: L) -> Self {
        Self(RefCell::new(logits))
    }
}

impl<L> fmt::Debug for SecondRow<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SecondRow").finish_non_exhaustive()
    }
}

/// A source that operations can read, though they have only a shared reference.
pub(crate) trait SecondSource {
    /// As [`Source::checked_len`](super::Source::checked_len).
    fn checked_len(&self) -> Result<usize, Problem>;

    /// Fills `batch` anew from the start of `tokens`, and returns the first token not looked at.
    fn read(&self, kernel: Kernel, tokens: Range<usize>, batch: &mut Batch) -> usize;
}

impl<L: Logits> SecondSource for SecondRow<L> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.0.try_borrow().or(Err(Problem::Interrupted))?.checked_len()
    }

    fn read(&self, kernel: Kernel, tokens: Range<usize>, batch: &mut Batch) -> usize {
        batch.len = 0;
        let Ok(mut source) = self.0.try_borrow_mut() else { return tokens.end };
        let (floor, peaks, only) = (f32::MIN, Hint::new(None), Hint::new(None));
        let sieve = Sieve { kernel, floor, gate: source.gate(floor), peaks, only };
        source.sift(&sieve, tokens, batch)
    }
}
