//! Logits that are fetched a tile at a time, by a callback that can fail.

use core::fmt;
use core::ops::Range;

use super::stream::Tiling;
use super::{Format, Source};
use crate::error::Problem;
use crate::kernel::{Batch, Gate, Sieve};

/// A [`Stream`](crate::Stream) whose callback can fail, with an error of your own.
///
/// After its first error the callback is not called again, and the step fails and changes nothing.
///
/// ```
/// use picosampler::{Chain, F32, Sampler, TryStream};
///
/// #[derive(Debug, PartialEq)]
/// struct BusFault;
///
/// let fetch = |first: usize, tile: &mut [f32]| {
///     tile.fill(0.5);
///     if first < 64 { Ok(()) } else { Err(BusFault) }
/// };
/// let mut sampler: Sampler = Sampler::new(Chain::new().greedy(), 7)?;
/// let mut tile = [0.0; 32];
/// let outcome = TryStream::new(512, F32, &mut tile, fetch).run(|logits| sampler.sample(logits));
/// assert_eq!(outcome, Err(BusFault));
/// # Ok::<(), picosampler::Error>(())
/// ```
#[must_use]
pub struct TryStream<'a, F: Format, Fill> {
    tiling: Tiling<'a, F>,
    fill: Fill,
}

impl<'a, F: Format, Fill> TryStream<'a, F, Fill> {
    /// A row of `len` logits in `format`, which `fill` writes into the scratch space `tile`.
    pub const fn new<E>(len: usize, format: F, tile: &'a mut [F::Raw], fill: Fill) -> Self
    where
        Fill: FnMut(usize, &mut [F::Raw]) -> Result<(), E>,
    {
        Self { tiling: Tiling::new(len, format, tile), fill }
    }

    /// Lends the logits to `step`, which samples from them in any way, and returns its result.
    ///
    /// # Errors
    ///
    /// The callback's error, in place of the [`StreamFailed`](crate::ErrorKind::StreamFailed) that
    /// `step` got.
    pub fn run<T, E>(self, step: impl FnOnce(TryLogits<'_>) -> T) -> Result<T, E>
    where
        Fill: FnMut(usize, &mut [F::Raw]) -> Result<(), E>,
    {
        let mut running = Running { stream: self, outcome: Ok(()) };
        let result = step(TryLogits(&mut running));
        running.outcome.map(|()| result)
    }
}

impl<F: Format, Fill> fmt::Debug for TryStream<'_, F, Fill> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tiling.debug("TryStream", f)
    }
}

struct Running<'a, F: Format, Fill, E> {
    stream: TryStream<'a, F, Fill>,
    outcome: Result<(), E>,
}

impl<F: Format, Fill, E> Source for Running<'_, F, Fill, E>
where
    Fill: FnMut(usize, &mut [F::Raw]) -> Result<(), E>,
{
    fn checked_len(&self) -> Result<usize, Problem> {
        if self.outcome.is_ok() {
            self.stream.tiling.checked_len()
        } else {
            Err(Problem::StreamFailed)
        }
    }

    fn gate(&self, floor: f32) -> Gate {
        self.stream.tiling.format.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        let Self { stream: TryStream { tiling, fill }, outcome } = self;
        tiling.sift(sieve, range, batch, |first, tile| {
            if outcome.is_ok() {
                *outcome = fill(first, tile);
            }
            outcome.is_ok()
        })
    }
}

/// The [`Logits`](crate::Logits) that [`TryStream::run`] lends.
pub struct TryLogits<'s>(&'s mut dyn Source);

impl Source for TryLogits<'_> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.0.checked_len()
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn gate(&self, floor: f32) -> Gate {
        self.0.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        self.0.sift(sieve, range, batch)
    }
}

impl fmt::Debug for TryLogits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TryLogits").finish_non_exhaustive()
    }
}
