//! The threshold search in a third of the flash, for candidates that are all in the buffer. It is
//! right on any others too, but takes a pass for each halving.

use core::slice;

use super::search::{Boundary, FindBoundary, Guess};
use super::{Candidates, Next, Run, Scan, Visit};
use crate::kernel::{Key, Softmax};

pub(crate) const BISECTION: FindBoundary = bisect;

/// Splits the keys from `low` to `high` at `pivot`.
struct Halves<'s> {
    softmax: Option<&'s Softmax>,
    low: Key,
    pivot: Key,
    high: Key,
    /// The count or the mass from the pivot up, and the lowest key there.
    upper: u64,
    last_upper: Key,
    /// The highest and the lowest key below the pivot.
    first_lower: Key,
    last_lower: Key,
}

impl Visit for Halves<'_> {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        for (&id, score) in run.ids.iter().zip(run.scores) {
            let key = Key::new(*score, id);
            if key < self.low || key > self.high {
                continue;
            }
            if key < self.pivot {
                self.first_lower = self.first_lower.max(key);
                self.last_lower = self.last_lower.min(key);
            } else {
                let weigh = |softmax| run.context.kernel.mass(softmax, slice::from_ref(score));
                self.upper += self.softmax.map_or(1, weigh);
                self.last_upper = self.last_upper.min(key);
            }
        }
        Next::Continue
    }
}

fn bisect(
    view: &mut Candidates<'_>,
    softmax: Option<&Softmax>,
    need: u64,
    _: &Guess,
) -> Option<Boundary> {
    let (mut need, mut high) = (need.max(1), view.best_key().ok()?);
    let (mut low, mut pivot) = (Key::LOWEST, high);
    let is_in_head = softmax.is_none() && need <= view.buffer.len() as u64;
    let scan = if is_in_head { Scan::OF_BUFFER } else { view.scan_from(f32::MIN) };
    // The first round finds the lowest key, and each later one at least halves the range.
    for _ in 0..u64::BITS + 2 {
        let (upper, last_upper, first_lower, last_lower) = (0, high, Key(0), high);
        let mut halves =
            Halves { softmax, low, pivot, high, upper, last_upper, first_lower, last_lower };
        view.show(scan, &mut halves);
        match halves.upper.checked_sub(need) {
            Some(spare) if halves.last_upper == high => return Some(Boundary { key: high, spare }),
            Some(_) => low = halves.last_upper,
            None if halves.last_lower == high => return None,
            None => {
                (need, low, high) = (need - halves.upper, halves.last_lower, halves.first_lower)
            }
        }
        pivot = Key(high.0 - (high.0 - low.0) / 2);
    }
    None
}
