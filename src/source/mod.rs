//! Where logits come from: a row in memory or a callback, in one of several number formats.

mod any;
mod format;
mod row;
mod second_row;
mod stream;
mod tiles;
mod try_stream;

use core::ops::Range;

pub use any::AnyLogits;
pub use format::{Bf16, F16, F32, Format, Scaled};
pub use row::Row;
pub use second_row::SecondRow;
pub(crate) use second_row::SecondSource;
pub use stream::Stream;
pub(crate) use tiles::Tile;
pub use tiles::Tiles;
pub use try_stream::{TryLogits, TryStream};

use crate::error::Problem;
use crate::kernel::{Batch, Gate, Kernel, Peaks, Sieve};

/// One step's logits: a reference to a slice, array or vector of `f32`, a [`Row`] or a [`Stream`].
///
/// This trait is sealed, and its supertrait's methods are not part of the API.
#[diagnostic::on_unimplemented(
    note = "pass `&logits` for a row of `f32`, and `Row::new(&logits, format)` for other numbers"
)]
pub trait Logits: Source {}

impl<T: AsRef<[f32]> + ?Sized> Logits for &T {}
impl<F: Format> Logits for Row<'_, F> {}
impl<F: Format, Fill: FnMut(usize, &mut [F::Raw])> Logits for Stream<'_, F, Fill> {}
impl Logits for TryLogits<'_> {}

/// What a scan needs of logits. It is used through `dyn`, so firmware links only its own formats.
#[doc(hidden)]
pub trait Source {
    /// How many logits there are, or why they cannot be read, or could not be so far.
    fn checked_len(&self) -> Result<usize, Problem>;

    /// Whether reading a logit again means computing it again.
    fn is_streamed(&self) -> bool {
        false
    }

    /// The whole row, if it lies in memory as `f32`.
    fn as_scores(&self) -> Option<&[f32]> {
        None
    }

    /// See [`crate::kernel::Encoding::gate`].
    fn gate(&self, floor: f32) -> Gate;

    /// See [`Sieve::sift`]. Always gets on by at least one token if `batch` has room.
    fn sift(&mut self, sieve: &Sieve<'_>, range: Range<usize>, batch: &mut Batch) -> usize;

    /// Fills `peaks` from the first `len` logits, if that is worth a pass.
    fn find_peaks(&self, _kernel: Kernel, _len: usize, _peaks: &mut Peaks) -> bool {
        false
    }
}
