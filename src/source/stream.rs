//! Logits that are computed a tile at a time.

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
/// the sampler, and `gumbel` ask for each tile once; other stages take several passes.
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
    len: usize,
    format: F,
    tile: &'a mut [F::Raw],
    /// The tokens whose logits are in `tile`.
    held: Range<usize>,
    fill: Fill,
}

impl<'a, F: Format, Fill: FnMut(usize, &mut [F::Raw])> Stream<'a, F, Fill> {
    /// A row of `len` logits in `format`, which `fill` writes into the scratch space `tile`.
    pub const fn new(len: usize, format: F, tile: &'a mut [F::Raw], fill: Fill) -> Self {
        Self { len, format, tile, held: 0..0, fill }
    }

    fn hold(&mut self, token: usize) {
        let Some(tile_len) = NonZeroUsize::new(self.tile.len()) else { return };
        // Reading on needs no division, which some chips lack.
        let first = if token == self.held.end { token } else { token - token % tile_len };
        let len = tile_len.get().min(self.len.saturating_sub(first));
        (self.fill)(first, self.tile.get_mut(..len).unwrap_or_default());
        self.held = first..first + len;
    }
}

impl<F: Format, Fill: FnMut(usize, &mut [F::Raw])> Source for Stream<'_, F, Fill> {
    fn checked_len(&self) -> Result<usize, Problem> {
        if self.tile.is_empty() {
            return Err(Problem::EmptyTile);
        }
        self.format.is_valid().then_some(self.len).ok_or(Problem::BadScale)
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn gate(&self, floor: f32) -> Gate {
        self.format.gate(floor)
    }

    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize {
        let mut next = range.start;
        while next < range.end && batch.has_room() {
            if !self.held.contains(&next) {
                self.hold(next);
            }
            let wanted = next..self.held.end.min(range.end);
            next = sieve.sift(&self.format, self.tile, self.held.start, wanted, batch);
        }
        next
    }
}
