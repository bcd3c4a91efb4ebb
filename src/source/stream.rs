//! Logits that are computed a tile at a time.

use core::fmt;
use core::num::NonZeroUsize;
use core::ops::Range;

use super::{Format, Source};
use crate::error::Problem;
use crate::kernel::{Batch, Gate, Sieve};

/// Logits that a callback computes on demand, so that the row never exists in memory.
///
/// The callback gets a token id and a tile to fill with the logits from that token on. The id is a
/// multiple of the tile's length, and only the last tile is shorter. It must give the same values
/// each time it is asked within a step. Greedy, a leading `top_k` or `min_p` whose survivors fit
/// the sampler, and `gumbel` ask for each tile once, and `top_p` nearly always does if its
/// survivors fit; other stages take several passes. For a callback that can fail, see
/// [`TryStream`](crate::TryStream).
///
/// ```
/// use picosampler::{Chain, Sampler, Scaled, Stream};
///
/// let output_layer = |first: usize, tile: &mut [i32]| {
///     for (token, logit) in (first..).zip(tile) {
///         *logit = -(token.abs_diff(100_000) as i32);
///     }
/// };
/// let mut sampler: Sampler = Sampler::new(Chain::new().top_k(3).dist(), 7)?;
/// let token = sampler.sample(Stream::new(151_936, Scaled::new(0.5), &mut [0; 64], output_layer))?;
/// assert!((99_999..=100_001).contains(&token));
/// # Ok::<(), picosampler::Error>(())
/// ```
pub struct Stream<'a, F: Format, Fill> {
    tiling: Tiling<'a, F>,
    fill: Fill,
}

impl<'a, F: Format, Fill: FnMut(usize, &mut [F::Raw])> Stream<'a, F, Fill> {
    /// A row of `len` logits in `format`, which `fill` writes into the scratch space `tile`.
    pub const fn new(len: usize, format: F, tile: &'a mut [F::Raw], fill: Fill) -> Self {
        Self { tiling: Tiling::new(len, format, tile), fill }
    }
}

impl<F: Format, Fill: FnMut(usize, &mut [F::Raw])> Source for Stream<'_, F, Fill> {
    fn checked_len(&self) -> Result<usize, Problem> {
        self.tiling.checked_len()
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn gate(&self, floor: f32) -> Gate {
        self.tiling.format.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        self.tiling.sift(sieve, range, batch, |first, tile| {
            (self.fill)(first, tile);
            true
        })
    }
}

impl<F: Format, Fill> fmt::Debug for Stream<'_, F, Fill> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tiling.debug("Stream", f)
    }
}

/// A row, of which one tile at a time is in memory.
pub(super) struct Tiling<'a, F: Format> {
    len: usize,
    pub format: F,
    tile: &'a mut [F::Raw],
    /// The tokens whose logits are in `tile`.
    held: Range<usize>,
}

impl<'a, F: Format> Tiling<'a, F> {
    pub const fn new(len: usize, format: F, tile: &'a mut [F::Raw]) -> Self {
        Self { len, format, tile, held: 0..0 }
    }

    pub fn checked_len(&self) -> Result<usize, Problem> {
        if self.tile.is_empty() {
            return Err(Problem::EmptyTile);
        }
        self.format.is_valid().then_some(self.len).ok_or(Problem::BadScale)
    }

    /// As [`Source::sift`]. Where `fill` returns false, the rest of `range` has no candidates.
    pub fn sift(
        &mut self,
        sieve: &Sieve<'_>,
        range: Range<usize>,
        batch: &mut Batch,
        mut fill: impl FnMut(usize, &mut [F::Raw]) -> bool,
    ) -> usize {
        let Some(tile_len) = NonZeroUsize::new(self.tile.len()) else { return range.end };
        let mut next = range.start;
        while next < range.end && batch.has_room() {
            if !self.held.contains(&next) {
                // Reading on needs no division, which some chips lack.
                let first = if next == self.held.end { next } else { next - next % tile_len };
                let len = tile_len.get().min(self.len.saturating_sub(first));
                if !fill(first, self.tile.get_mut(..len).unwrap_or_default()) {
                    self.held = 0..0;
                    return range.end;
                }
                self.held = first..first + len;
            }
            let wanted = next..self.held.end.min(range.end);
            next = sieve.sift(&self.format, self.tile, self.held.start, wanted, batch);
        }
        next
    }

    pub fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("len", &self.len)
            .field("tile", &self.tile.len())
            .finish_non_exhaustive()
    }
}
